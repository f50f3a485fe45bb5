# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# All of the time is accounted for, wherever it was spent.

test_goes_to_the_caller() {
	for mode in pie no-pie; do
		build outside $mode
		run_quietly libraries 150
		for function in work via_libc via_plt via_kernel; do expect_seconds $function 0.15; done
	done
}

test_can_be_dropped() {
	build outside
	run_quietly GMON_OUTSIDE=drop libraries 150
	for function in via_libc via_kernel; do expect_function $function; done
	expect_between "seconds in the callers" "$(flat seconds 'via_libc|via_kernel')" 0 0.04
	expect_seconds work 0.15
}

test_generated_code_ends_the_walk() {
	build outside
	run generated
	expect_text err 'lack their callers'
	expect_seconds _start 0.4
}

test_through_a_signal_frame() {
	build outside
	run_quietly in_handler
	expect_seconds via_libc 0.4
}

# The sum of the seconds that stand before WORDS in the verbose balance.
balance() { grep -oE -- "-?[0-9.]+ s $1" err | awk '{ sum += $1 } END { print sum + 0 }'; }

# The kernel time since the last tick that hit the kernel is unexplained: 10 ticks is beyond chance.
slow_balance() {
	needs_native "the balance, as the emulator uses time too"
	build sampling
	for rate in 250 2000; do
		run GMON_VERBOSE=1 "GMON_HZ=$rate" split 1 500
		expect_between "unexplained share" "$(balance '(unexplained|of sampling error)') / $(balance '=')" 0 0.02
		expect_between "gprof's total over the samples'" "$(flat seconds '.*') / $(balance sampled)" 0.98 1.02
	done
}

test_hook_time_is_apart() {
	build "$tests/../bench/work/fib.c"
	run GMON_VERBOSE=1 1 "$([[ -z $EMULATOR ]] && echo 600 || echo 60)"
	expect_seconds '_?mcount' 0
	expect_between "the profiler's share" "$(balance 'in the profiler') / $(balance '=')" 0.1 1
}

test_stacks() {
	needs_reader
	for mode in pie static; do
		build outside $mode
		run_quietly "GMON_DETAIL=$mode" deep
		# So long a walk is slow, and its time is the profiler's and not main's.
		expect_near "main's total and the profiler's" \
			"$(reported total_seconds main $mode) + $(gmon report --json $mode 2>/dev/null | jq .balance.profiler_seconds)" 0.4
		run_quietly "GMON_DETAIL=$mode-handler" in_handler
		expect_near "in_handler's total" "$(reported total_seconds in_handler $mode-handler)" 0.4
	done
}

build_plugins() {
	compile libone.so gcc -pg -shared -fPIC -DNAME=in_one -DCALLS=100 "$tests/programs/plugin.c" "$@"
	compile libtwo.so gcc -pg -shared -fPIC -DNAME=in_two -DCALLS=7 "$tests/programs/plugin.c" "$@"
}

test_unloaded_libraries() {
	needs_reader
	build_plugins
	build host plain
	mode=preloaded run_quietly GMON_DETAIL=gmon.data 10 30 ./libone.so ./libtwo.so
	expect_equal "gmon.out" "$(find . -name 'gmon.out*')" ""
	expect_equal "calls in one" "$(reported calls leaf --module libone)" 1000
	expect_equal "calls in two" "$(reported calls leaf --module libtwo)" 70
	expect_near "time in two" "$(reported total_seconds in_two)" 0.3
	gmon dump --json | jq -r '.records[] | select(.type == "module" and .unloaded_ns > 0 and .build_id != "").path' >unloaded
	expect_equal "unloaded modules" "$(xargs <unloaded)" "$PWD/libone.so $PWD/libtwo.so"
}

test_unloading_while_waits_are_sampled() {
	needs_native "/proc's view of a blocked thread"
	build_plugins
	build unloader
	wrapper=(taskset -c "$(awk '{ print $39 }' /proc/self/stat)")
	run GMON_CLOCK=wall GMON_HZ=1000 ./libone.so
	expect_status 0
	expect_calls leaf "$(cat out)"
}

test_only_a_library_links_it() {
	needs_tool
	build_plugins "-L$libdir" "-Wl,-rpath,$libdir" -lgmon
	build host plain
	run_quietly GMON_DETAIL=gmon.data 1 300 ./libone.so
	expect_equal calls "$(reported calls leaf)" 100
	expect_near time "$(reported total_seconds in_one)" 0.3
}

# Slices of time grow with the run, up to their budget, but they name stacks and arcs by number.
test_detail_holds_each_stack_once() {
	needs_reader
	build_plugins -DWITHOUT_CLOCKS
	build host
	run_quietly GMON_DETAIL=gmon.data 400 2 ./libone.so
	gmon dump gmon.data/*.gmon >out
	expect_equal "records of the library" "$(grep -c '^module .*libone' out)" 1
	# How many there are depends on where in the loader the samples fall.
	sed -nE 's/^(frame|counter) id=[0-9]+/\1/p' out | sort >records
	expect_between "frames and counters" "$(wc -l <records)" 5 1e9
	expect_equal "those that are there twice" "$(uniq -d records)" ""
}

test_waiting_is_kept_apart() {
	needs_tool
	build sampling
	run_quietly GMON_DETAIL=gmon.data GMON_CLOCK=wall sleeper
	expect_near "waiting under doze" "$(reported total_waiting_seconds doze)" 0.6
	expect_near "waiting under its caller" "$(reported total_waiting_seconds doze_or_work)" 0.6
	expect_near "waiting under work" "$(reported total_waiting_seconds work)" 0
}

# Both watch the same run.  The kernel's time is swapcontext's: it is its call of sigprocmask().
stress_swapcontext_agrees_with_perf() {
	needs_tool
	needs_perf
	needs perf
	[[ $EUID == 0 ]] || skip "needs root, for perf to see kernel time"
	build coroutines plain
	perf record -q -e cpu-clock -F 997 -o perf.data gmon run -q -- ./app 8 128 8192 8000 150 >out
	local theirs ours
	theirs=$(perf script -i perf.data --comms app -F ip,sym |
		awk '$2 ~ /swapcontext/ || $1 ~ /^ffff/ { hits++ } END { print 100 * hits / NR }')
	ours=$(gmon report --json 2>/dev/null |
		jq '100 * ([.functions[] | select(.name == "swapcontext").self_seconds] | add) / .balance.sampled_seconds')
	echo "swapcontext: perf $theirs%, libgmon $ours%"
	expect_between "swapcontext's share" "$ours" "$theirs - 5" "$theirs + 5"
}
