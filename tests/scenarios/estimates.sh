# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Workloads that the kernel's tick misjudges.  Each measures its own true times; see bench/work.

# measure WORKLOAD SCALE [NAME=VALUE...] sets $first, $second and $third.
measure() {
	needs_native "where ticks land"
	build "$tests/../bench/work/accuracy.c"
	run "${@:3}" "$1" "$2"
	expect_status 0
	read -r first second third <out
}

test_time_missed_in_naps_is_not_passed_on() {
	measure after_naps 0.6
	expect_seconds second "$second"
}

test_polling_is_not_overcharged() {
	measure polling 0.6
	expect_seconds second "$second"
	expect_between "seconds in the loop" "$(flat seconds first)" 0 "$first + 5 * sqrt($first / 250)"
}

test_long_system_calls() {
	measure long_calls 0.6
	expect_seconds first "$first"
	expect_seconds second "$second"
}

expect_true_seconds() {
	local function
	for function in first second third; do
		expect_scattered "seconds in $function" "$(flat seconds $function)" "${!function}" 125
	done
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

# Ticks get its total nearly right, and still find it only in first.  Its turns take a tenth less
# than the period, which is outside the range that perf's is drawn from.
test_loop_in_step_that_sleeps_briefly() {
	needs_perf
	measure briefly_asleep 3
	expect_true_seconds
}

# Needs an idle machine: a loop that is often late skips so short a sleep, and is noticed late.
stress_loop_in_step_that_hardly_sleeps() {
	needs_perf
	measure hardly_asleep 1
	expect_true_seconds
}

# A loop whose turn matches the period is found in only one place for as long as that period lasts.
test_no_perf_period_lasts() {
	needs_perf
	needs strace
	wrapper=(strace -fqq -v -e signal=none -e trace=perf_event_open -o "$scratch/calls")
	measure steady 1.5 GMON_SOURCE=perf
	expect_between "periods" "$(grep -o 'sample_period=[0-9]*' "$scratch/calls" | sort -u | wc -l)" 5 100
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
