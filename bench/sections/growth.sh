# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# The optional modes' costs, at one size and at ten times that.  None should outgrow its job.

few_rounds=$((rounds / 5 + 1))

# sizes LABEL FORMAT EXPRESSION prints a figure for both sizes.  In EXPRESSION, S stands for the
# profiled command and P for the plain one; measure_sizes has measured them.
sizes() {
	local small=${3//S/1} large=${3//S/2}
	row "$1" "$(median "$2" "${small//P/3}"), then $(median "$2" "${large//P/4}")"
}

# measure_sizes SETTINGS PROGRAM MODE SMALL LARGE
measure_sizes() {
	measure "$few_rounds" "$1 ./$2.linked $3 "{"$4","$5"} "./$2.plain $3 "{"$4","$5"}
}

bench_dead_threads() {
	printf '\nDetail of threads that have ended: 20,000, then 200,000\n'
	build threads
	measure_sizes GMON_DETAIL=dead threads churn 20000 200000
	sizes "resident MiB added" %.1f '(kib(S) - kib(P)) / 1024'
	sizes "CPU time over unprofiled" %.2fx 'cpu(S) / cpu(P)'
	row "MB of detail file" "$(stat -c %s dead/* | sort -n | sed -n '1p;$p' | xargs | awk '{ printf "%.1f, then %.1f", $1 / 1e6, $2 / 1e6 }')"
	rm -rf dead
}

# A process's count of bytes written includes those of the children that it has waited for.
bytes_written_by() (
	env "$@" >/dev/null
	io=/proc/$BASHPID/io
	awk '$1 == "wchar:" { print $2 }' "$io"
)

bench_snapshots() {
	local switches written
	printf '\nThe scheduler log with a snapshot every 50 ms\n'
	build threads
	for switches in 500000 5000000; do
		written=$(bytes_written_by GMON_SCHED=1 GMON_INTERVAL=0.05 GMON_DETAIL=log ./threads.linked switch $switches)
		row "$switches switches" "$(du -sb log | awk -v written="$written" '{
			printf "%.1f MB written for a log of %.1f MB: %.1fx", written / 1e6, $1 / 1e6, written / $1 }')"
		rm -rf log
	done
}

bench_unloading() {
	local job how few many
	printf '\nLoading, calling and unloading libraries, with detail\n'
	build_variant libraries libraries
	mkdir -p plugins
	gcc -O2 -pg -shared -fPIC -s -x c - -o plugin.so <<<'void entry(void) {}'
	# shellcheck disable=SC2016 # for the inner shell
	seq -f plugins/%.0f.so 20000 | xargs -n 500 sh -c 'tee "$@" <plugin.so >/dev/null' -
	# Each takes five mappings, so 20,000 cannot be loaded together.
	for job in together:200:2000 in-turn:2000:20000; do
		IFS=: read -r how few many <<<"$job"
		measure_sizes GMON_DETAIL=unloaded libraries "$how" "$few" "$many"
		sizes "$how, $few then $many: CPU time over unprofiled" %.2fx 'cpu(S) / cpu(P)'
		sizes "  us added for each" %.0f "(cpu(S) - cpu(P)) * 1e6 / (S == 1 ? $few : $many)"
	done
	rm -rf plugins unloaded
}

bench_idle_wall() {
	local threads
	printf '\nThe wall clock, with idle threads\n'
	build threads
	for threads in 1000 10000; do
		GMON_CLOCK=wall ./threads.linked idle $threads 5 >rounds
		row "$threads threads, % of a core" "$(median %.2f '100 * cpu(1)')"
	done
}
