# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What sampling and threads cost.

bench_sampling() {
	local work="./duktape.plain 1 1200" commands=() labels=() index gperftools
	printf '\nSampling alone, with stacks, at 250 Hz: CPU time added to Duktape, in %%\n'
	available duktape || return 0
	build duktape
	gperftools=$(gcc -print-file-name=libprofiler.so.0)
	commands+=("$work" "$preload GMON_DETAIL=detail $work") labels+=("nothing, which shows the noise" libgmon)
	if has perf; then
		commands+=("perf record -q -F 250 --call-graph dwarf -o perf.data $work") labels+=("perf record")
	else
		skip "perf record" linux-perf
	fi
	if [[ -e $gperftools ]]; then
		commands+=("LD_PRELOAD=$gperftools CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=250 $work") labels+=(gperftools)
	else
		skip gperftools libgoogle-perftools-dev
	fi
	for index in "${!labels[@]}"; do
		measure_together "$rounds" 1 "$work" "${commands[index]}"
		row "${labels[index]}" "$(median %.1f '100 * (cpu(2) / cpu(1) - 1)')"
	done
}

bench_clock() {
	local reads=10000000
	printf '\nA thread that does nothing but read the clock\n'
	build clock
	measure_together "$rounds" 1 "./clock.plain 1 $reads" "$preload ./clock.plain 1 $reads"
	row "a read, unprofiled, in ns" "$(median %.1f "1e9 * cpu(1) / $reads")"
	row "ns more with libgmon.so.0 loaded" "$(median %.1f "1e9 * (cpu(2) - cpu(1)) / $reads")"
	measure_together "$rounds" 1 "GMON_SOURCE=timer ./clock.linked 1 $reads" "./clock.linked 1 $reads"
	row "CPU time that its perf event adds, in %" "$(median %.1f '100 * (cpu(2) / cpu(1) - 1)')"
}

bench_threads() {
	printf '\nThreads and start-up\n'
	build threads
	./threads.linked idle 2000 10 >rounds
	row "sampler with 2,000 idle threads, % of a core" "$(median %.2f '100 * cpu(1)')"
	measure 5 "./threads.plain idle 2000" "./threads.linked idle 2000"
	row "resident KiB for each idle thread" "$(median %.1f '(kib(2) - kib(1)) / 2000')"
	measure "$rounds" "./threads.plain churn 5000" "./threads.linked churn 5000"
	row "creating, profiling and joining a thread, over unprofiled" "$(median %.2fx 'cpu(2) / cpu(1)')"
	measure $((rounds * 10)) ./threads.plain ./threads.linked ./threads.glibc
	row "start and exit, ms more" "$(median %.2f '1000 * (elapsed(2) - elapsed(1))')"
	row "the same with glibc's runtime" "$(median %.2f '1000 * (elapsed(3) - elapsed(1))')"
}
