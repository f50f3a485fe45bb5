# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Workloads that the kernel's tick misjudges.  Each measures its own true times; see bench/work.

# measure WORKLOAD SCALE [NAME=VALUE...] sets $first, $second and $third.  However crowded the CPU
# is, a loop goes on until each has 0.4 s, or 100 samples.
measure() {
	needs_native "where ticks land"
	build "$tests/../bench/work/accuracy.c" "${link:-pie}"
	run "${@:3}" "$1" "$2" "${least:-0.4}"
	expect_status 0
	read -r first second third <out
}

# slack SECONDS is five standard deviations, which from 100 samples is under half of them.  Longer
# runs can afford twice the variance, for perf periods that nearly divide a loop's turn.
slack() {
	expect_between "true seconds" "$1" 0.4 1000
	awk -v t="$1" 'BEGIN { print t < 0.64 ? 5 * sqrt(t / 250) : t < 1.25 ? 0.4 * t : 5 * sqrt(t / 125) }'
}

# expect_true_seconds [FUNCTION...]
expect_true_seconds() {
	local function off
	(($#)) || set -- first second third
	for function; do
		off=$(slack "${!function}")
		expect_between "seconds in $function" "$(flat seconds "$function")" "${!function} - $off" "${!function} + $off"
	done
}

test_time_missed_in_naps_is_not_passed_on() {
	measure after_naps 0.6
	expect_seconds second "$second"
}

test_polling_is_not_overcharged() {
	measure polling 0.6
	expect_seconds second "$second"
	expect_true_seconds first
}

test_long_system_calls() {
	measure long_calls 0.6
	expect_seconds first "$first"
	expect_seconds second "$second"
}

slow_long_calls_do_not_take_the_time_of_what_follows() {
	needs_perf
	measure after_long_calls 3 GMON_SOURCE=timer
	expect_true_seconds
}

slow_variant_of_long_calls_with_perf() {
	needs_perf
	measure after_long_calls 3 GMON_SOURCE=perf
	expect_true_seconds
}

stress_short_threads_keep_their_shares() {
	measure short_threads 6
	expect_true_seconds
}

# A signal can take a tenth of such a life to arrive.
stress_tiny_threads_keep_their_shares() {
	measure tiny_threads 8
	expect_true_seconds
}

# Ticks get its total nearly right, and still find it only in first.
slow_loop_in_step_that_sleeps_briefly() {
	needs_perf
	measure briefly_asleep 3
	expect_true_seconds
}

slow_loop_in_step_that_never_sleeps() {
	needs_perf
	measure tick_long_loop 4
	expect_true_seconds
}

# A loop that skips its sleep when it is late, one that spins instead, and three that no wrapper sees.
slow_variants_of_loops_in_step() {
	local workload
	needs_perf
	for workload in hardly_asleep:3 busy_waiting:3 paced_by_cycles:3 paced_by_thread:4; do
		measure "${workload%:*}" "${workload#*:}"
		mode=$workload expect_true_seconds
	done
	link=static measure tick_long_loop 3
	expect_true_seconds
}

slow_loop_that_no_tick_hits() {
	needs_perf
	build clocks
	run between_ticks
	expect_status 0
	expect_scattered "seconds in the loop" "$(flat seconds between_ticks)" 1.05 125
}

# The runtime draws the weights of the two places anew every 64 ticks, until they differ enough.
slow_loop_that_never_sleeps_is_named_without_perf() {
	needs_native "where ticks land"
	build clocks
	run GMON_SOURCE=timer even_halves 3000
	expect_text err 'ran in step with the kernel'
}

test_a_coarse_clock_is_no_sign_of_a_loop() {
	build clocks
	run_quietly GMON_SOURCE=timer stamp_coarsely
}

# Where the loop starts, and how crowded the CPU is, decide whether ticks ever hit its calls.  They
# may lack only as much time as is marked unreliable, and no other function may have it.
slow_system_calls_in_step_are_right_or_named() {
	local marked off
	needs_perf
	needs_reader
	for workload in calls_at_ticks calls_off_ticks; do
		measure $workload 1.5 GMON_DETAIL=$workload
		expect_true_seconds first third
		marked=$(gmon report --json $workload 2>/dev/null | jq .unreliable_seconds) off=$(slack "$second")
		[[ $marked == 0 ]] || expect_text err 'made system calls in step'
		expect_between "seconds in second" "$(flat seconds second)" "$second - $off - $marked" "$second + $off"
	done
}

stress_threads_that_time_themselves_on_a_crowded_cpu() {
	needs_perf
	measure oversubscribed 16
	expect_true_seconds
}

# On a crowded CPU, ticks fall short by chance in about one run in ten, which rightly brings an event
# at any cost.  A runtime that ignored the cost would keep an event in every run.
slow_a_thread_has_a_perf_event_while_that_is_cheap() {
	needs_perf
	build clocks
	for _ in {1..8}; do
		run GMON_VERBOSE=1 switch_often 0
		grep -q ' Hz by timer and perf, ' err || break
	done
	expect_text err ' Hz by timer, '
	for _ in {1..8}; do
		run GMON_VERBOSE=1 switch_often 400
		expect_text err ' Hz by timer and perf, '
		[[ $(cat out) != "0 events" ]] || break
	done
	expect_equal "at the end" "$(cat out)" "0 events"
}

slow_an_event_that_falls_silent_is_replaced() {
	needs_perf
	build clocks
	run GMON_VERBOSE=1 lose_event
	expect_status 0
	expect_text err ' Hz by timer and perf, '
	expect_seconds work 1.5
}

slow_steady_work_is_not_marked_without_perf() {
	needs_native "where ticks land"
	build clocks
	wrapper=("$(helper refuse)" perf)
	run_quietly watch 0 1200
	build sampling
	run_quietly split 4 300
}

slow_skew_is_marked_wherever_times_appear() {
	needs_native "where ticks land"
	needs_reader
	build clocks
	wrapper=("$(helper refuse)" perf)
	run GMON_DETAIL=gmon.data halves 1500
	expect_text err '^libgmon: 1 thread.* unreliable times.* in step with the kernel'
	gmon report --all >text 2>said
	expect_text said 'times in thread app .* are unreliable'
	gmon report --json >report.json 2>/dev/null
	for function in dense_half sparse_half; do
		expect_text text "$function \\[unreliable\\]"
		expect_equal "$function in JSON" "$(jq ".functions[] | select(.name == \"$function\").unreliable" report.json)" true
	done
	expect_between "unreliable seconds" "$(jq .unreliable_seconds report.json)" 0.3 1.6
	expect_equal "the thread's" "$(gmon threads --json 2>/dev/null | jq '.threads[0].unreliable_seconds')" "$(jq .unreliable_seconds report.json)"
	gmon annotate dense_half >listing 2>/dev/null
	expect_text listing 'in total \[unreliable\]'
	gmon export --format html -o page.html 2>/dev/null
	expect_text page.html '"isUnreliable": ?true'

	status=0
	gmon diff --fail-over time=10% gmon.data gmon.data >out 2>err || status=$?
	expect_status 1
	expect_text out '^Not judged: the limit on time'
	# That run has never heard of this one's functions.
	build sampling
	run GMON_DETAIL=other split 1 50
	status=0
	gmon diff --fail-over time=10% -f large other gmon.data >out 2>err || status=$?
	expect_status 1
	expect_text out 'large \[unreliable\]'
	gmon diff --fail-over calls=1% gmon.data gmon.data >out 2>err
	expect_text out '^Passed'
}

slow_marks_start_again_at_a_reset() {
	needs_native "signals that are blocked"
	build clocks
	run GMON_SOURCE=timer blocked_around_reset 0 170
	expect_text err '1 thread.* unreliable times: no sample reached them'
	run_quietly GMON_SOURCE=timer blocked_around_reset 1000 0
}

slow_a_low_rate_does_not_count_user_time_twice() {
	needs_perf
	measure in_library 3 GMON_HZ=1
	expect_equal "standard error" "$(cat err)" ""
	least=0 measure after_long_calls 2 GMON_HZ=5
	expect_between "all seconds" "$(flat seconds 'first|second|third')" "$first + $second + $third - 0.6" "$first + $second + $third + 0.4"
}

# What stands still while an interrupt is delivered is no function's time.
test_the_cost_of_a_high_rate_is_the_profilers() {
	needs_perf
	needs_reader
	build sampling
	run GMON_HZ=20000 GMON_MAX_OVERHEAD=1 GMON_DETAIL=gmon.data split 1 250
	expect_text err 'sampled less often than asked'
	gmon report --json >report.json 2>/dev/null
	expect_between "the rate achieved" "$(jq .achieved_rate report.json)" 20 16000
	gmon report >text 2>/dev/null
	expect_text text "sampled at $(jq .achieved_rate report.json) Hz in effect \\(set to 20000\\)"
	expect_near "samples and the profiler's time" "$(jq '.balance | .sampled_seconds + .profiler_seconds' report.json)" 1
}

test_reading_the_clock_is_the_programs_time() {
	needs_native "the cost of a call"
	needs_reader
	build clocks
	run_quietly GMON_DETAIL=gmon.data watch 0 600
	expect_near "seconds under watch" "$(reported total_seconds watch)" 0.6
	expect_equal "seconds in libgmon" "$(reported total_seconds clock_gettime --module libgmon)" 0
}

# A loop whose turn matches the period is found in only one place for as long as that period lasts.
slow_no_perf_period_lasts() {
	needs_perf
	needs strace
	wrapper=(strace -fqq -v -e signal=none -e trace=perf_event_open -o "$scratch/calls")
	measure steady 3 GMON_SOURCE=perf GMON_MAX_OVERHEAD=100
	# The first two come at once.  Rounds that strace slows make the others as rare as one a second.
	expect_between "periods" "$(grep -o 'sample_period=[0-9]*' "$scratch/calls" | sort -u | wc -l)" 4 100
}

# Among so many, the threads that stay blocked are not looked at in every period.
test_many_idle_threads_keep_their_waiting_time() {
	needs_native "/proc's view of a blocked thread"
	build sampling
	run_quietly GMON_CLOCK=wall crowd 120
	read -r doze idle <out
	expect_within "seconds in doze" "$(flat seconds doze)" "$doze" "0.08 * $doze"
	expect_within "seconds in idle" "$(flat seconds idle)" "$idle" "0.08 * $idle"
}
