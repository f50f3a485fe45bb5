# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What gmon waits says that a cure would gain, on made-up runs whose answers are known.
# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# waited CORES makes ./run, of 2 s, with one mutex.  All times are in ms, in lines of:
#   THREAD FROM TO CPU WAITED [CPU_IN_LOCK CPU_IN_UNLOCK CPU_IN_WORK RUNQUEUE]
# The work is below the call that unlocks, as it seems to be if the unlock is a tail call.
waited() {
	needs_reader
	functions app takes gives work
	functions libc.so.6 futex
	mkdir -p run
	{ echo GMONRUN && echo "1 0 2000000000 0 0 0 $1|host" | detail_file; } >run/.a.run
	printf 'GMONDTL\n\2' >run/7.gmon
	{ "${CROSS}nm" -t d app libc.so.6 && cat; } | LC_ALL=C awk -v here="$PWD" -v holder="${holder:-2}" -v profiler="${profiler_ms:-0}" '
		function ns(ms) { return sprintf(" %.0f", ms * 1e6) }
		function amount(counter, n,   bytes) {
			if (!n) return ""
			for (; n >= 128; n = int(n / 128)) bytes = bytes sprintf("%c", n % 128 + 128)
			return sprintf("%c%s%c", 2 * counter, bytes, n)
		}
		$2 == "t" { at[$3] = $1 + 8 }
		$2 ~ /^[0-9]/ {
			cpu[$1] += $4; queue[$1] += $9; all += $4
			slices = slices "10 " $1 ns($2) ns($3) ns($4) ns($4) ns($9) "|" amount(3, $6) amount(4, $7) amount(6, $8) "\n"
			if ($5) slices = slices "10 " $1 ns($2) ns($3) " 0 0 0|" amount(1, $5 * 1e6) amount(2, 100) "\n"
		}
		END {
			print "1 7 1 0 0" ns(2000) " 1000 0 1 0" ns(all) ns(all) ns(profiler) "|app|host\n2|" here "/app\n2|" here "/libc.so.6"
			for (i = 1; i in cpu; i++) print "3 " i " " 6 + i " 0" ns(2000) ns(cpu[i]) " 0 0" ns(queue[i]) "|thread" i
			print "4 0 1 " at["takes"] "\n4 0 1 " at["gives"] "\n4 1 2 " at["futex"] "\n4 2 2 " at["futex"] "\n4 2 1 " at["work"]
			# The fifth counter is unused, as its byte in a slice would be a newline.
			printf "18\n19 0 0 0 1\n20 1 " holder "\n9 5 1\n9 6 1\n9 0 3\n9 0 4\n9 0 5\n9 0 5\n%s", slices
		}' | detail_file | tail -c +10 >>run/7.gmon
}

# expect_gain WHAT SECONDS [OPTION...]
expect_gain() {
	expect_within "$1" "$(gmon waits --json "${@:3}" run 2>err | jq '.waits[0].gain_seconds')" "$2" 0.02
}

test_the_gain_needs_free_cores() {
	local cores_and_gain
	for cores_and_gain in '1 0' '2 1' '4 1.5' '64 1.5' '0 1.5'; do
		printf '%s 0 2000 500 1500\n' 1 2 3 4 | waited "${cores_and_gain% *}"
		expect_gain "on ${cores_and_gain% *} cores" "${cores_and_gain#* }"
	done
	printf '%s 0 2000 500 1500\n' 1 2 3 4 | waited 2
	gmon waits run 2>err | tr '\n' ' ' >out
	expect_text out 'run of 2.00 s might take about 1.00 s on its 2 cores, which is 50% less'
}

test_a_serial_phase_gains_nothing() {
	{ echo '1 0 1000 1000 0' && printf '%s 1000 2000 500 500\n' 1 2; } | waited 2
	expect_gain "the whole" 0.5
	expect_gain "the second half" 0.5 --from 1
	# The core that is free in the first half is of no use to the second.
	{ echo '1 0 1000 1000 0' && printf '%s 1000 2000 500 500\n' 1 2 3 4; } | waited 2
	expect_gain "with both cores busy" 0
}

test_a_core_that_others_use_is_no_gain() {
	printf '%s 0 2000 400 1000 0 0 0 600\n' 1 2 | waited 1
	expect_gain "on one crowded core" 0
	gmon waits run 2>err | tr '\n' ' ' >out
	expect_text out 'would be no shorter on its 1 core'
	printf '%s 0 2000 400 1000 0 0 0 600\n' 1 2 | waited 2
	expect_gain "on two" 1
}

test_threads_that_do_io_need_no_core() {
	printf '%s 0 2000 0 1000\n' 1 2 3 4 | waited 1
	expect_gain "half of each thread's time" 1
}

test_a_thread_that_never_waits_shares_its_work() {
	printf '1 0 2000 2000 0\n2 0 2000 400 1600\n' | waited 2
	expect_gain "half of the other's waits" 0.8
}

test_a_bystander_does_not_dilute_the_gain() {
	printf '1 0 2000 1000 1000\n2 0 2000 1000 1000\n3 0 2000 0 1\n' | waited 2
	expect_gain "with a thread that hardly waits" 1
}

test_time_in_the_calls_is_saved_too() {
	printf '%s 0 2000 1000 1000 200 300 500\n' 1 2 | waited 1
	expect_gain "on one core" 1
	gmon waits --json run >out 2>err
	expect_json "waking" '.waits[0].waking_seconds * 1000 | round' 600
}

test_a_run_records_its_cores() {
	needs_tool
	needs taskset
	taskset -c "$(awk '{ print $39 }' /proc/self/stat)" "$prefix/bin/gmon" run -q --waits -- sleep 0.01
	gmon waits --json >out
	expect_json cores .cores 1
}

test_elapsed_times_beside_waits() {
	printf '%s 0 2000 1500 500 0 0 1500\n' 1 2 | waited 2
	gmon report --elapsed run >out 2>err
	expect_text out '^Expect less: threads already waited 1\.00 s for locks'
	expect_no_text out 'At best'
	mv run before
	printf '%s 0 2000 1990 10 0 0 1990\n' 1 2 | waited 2
	gmon report --elapsed run >out 2>err
	expect_text out '^At best: 3\.98 s on 1 core'
	gmon diff before run >out 2>err
	expect_text out '^Elapsed time went from 2\.00 s to 2\.00 s'
}

test_what_makes_an_estimate_doubtful() {
	printf '%s 0 2000 500 1500\n' 1 2 | holder=0 profiler_ms=400 waited 2
	gmon waits run >out 2>err
	expect_text out '^Recording took 40% of the CPU time'
	expect_text out 'held by .* not seen: it let go as the wait began'
	printf '%s 0 2000 500 1500\n' 1 2 | profiler_ms=100 waited 2
	gmon waits run >out 2>err
	expect_no_text out Recording
}
