# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Every thread's CPU time is sampled, and nothing else.

expect_split() {
	expect_seconds large 0.6
	expect_seconds small 0.2
}

test_threads() {
	for mode in "${usual_modes[@]}"; do
		build sampling "$mode"
		run_quietly split 8 200
		expect_split
	done
}

test_blocked_signals() {
	build sampling
	run_quietly masked 4 200
	expect_split
}

slow_short_threads() {
	needs_native "short threads, as it has only 32 timers"
	build sampling
	run_quietly brief
	expect_calls large 3200
	# The loop overruns so short a share by up to a round.
	expect_between "seconds" "$(flat seconds 'large|small')" 1.2 2.4
}

slow_threads_found_before_they_have_run() {
	needs_native "many threads, as it has only 32 timers"
	build sampling
	run_quietly GMON_MAX_OVERHEAD=100 queued
	expect_calls after_a_wait 384
}

slow_threads_that_never_call_the_hook() {
	for mode in pie static; do
		build sampling $mode
		run_quietly silent
		for function in in_c11 in_posix; do expect_seconds $function 0.3; done
		expect_seconds in_notification 0.9
	done
}

test_openmp() {
	build sampling pie -fopenmp
	run_quietly OMP_WAIT_POLICY=passive openmp
	expect_seconds '.*' 0.6
}

test_sleep_is_free() {
	build sampling
	run_quietly sleeper
	expect_seconds work 0.4
	expect_seconds doze 0
}

test_sleeps_are_not_cut_short() {
	needs_native "when signals arrive"
	build sampling
	run bursty
	expect_status 0
	expect_scattered "seconds in burst" "$(flat seconds burst)" "$(cat out)"
}

test_loop_in_step_with_the_tick() {
	needs_perf
	build sampling
	run periodic
	expect_status 0
	expect_between "seconds in large" "$(flat seconds large)" 0.6 1.3
	expect_between "seconds in small" "$(flat seconds small)" 0.12 0.6
}

test_small_coroutine_stacks() {
	for mode in pie static; do
		build coroutines $mode -Wl,-z,now
		run_quietly 4 16 2048 100 100000
		expect_calls step 6400
		expect_between "step's share" "$(flat seconds step) / $(flat seconds '.*')" 0.85 1
	done
}

test_main_calls_pthread_exit() {
	for mode in "${usual_modes[@]}"; do
		build sampling "$mode"
		run_quietly main_leaves
		expect_equal output "$(cat out)" "left in the buffer"
		expect_seconds work 0.2
	done
}

test_gprof_by_line() {
	build sampling
	run_quietly split 1 30
	"${CROSS}gprof" -b -p -l app >lines
	expect_text lines 'subject\.h:[0-9]+'
	"${CROSS}gprof" -b -q app >graph
	expect_text graph 'both'
}

slow_high_rate() {
	needs_perf
	build sampling
	run_quietly GMON_HZ=10000 GMON_MAX_OVERHEAD=100 split 32 200
	expect_between "large's share" "$(flat seconds large) / $(flat seconds 'large|small')" 0.72 0.78
	gprof -b -p app >listing
	expect_text listing 'counts as 0.0001 seconds'
	run GMON_HZ=5000 bursty
	expect_status 0
}

test_low_rate() {
	build sampling
	run_quietly GMON_HZ=50 split 1 200
	expect_split
}

test_perf_refused() {
	needs_native "seccomp"
	build sampling
	wrapper=("$(helper refuse)" perf)
	run GMON_HZ=5000 split 4 200
	expect_status 0
	expect_equal "lines" "$(wc -l <err)" 1
	expect_text err 'sampled by timer.*perf events were refused'
	expect_split
}

test_locked_memory_runs_out() {
	needs_perf
	build "$tests/../bench/work/threads.c"
	wrapper=(prlimit --memlock=0)
	[[ $EUID != 0 ]] || wrapper+=(setpriv --bounding-set=-all --inh-caps=-all)
	# The kernel allows about 64 rings for each CPU beyond the limit.
	local threads=$((200 * $(getconf _NPROCESSORS_ONLN)))
	run GMON_HZ=1000 idle $threads 1
	expect_status 0
	expect_equal "lines" "$(wc -l <err)" 1
	expect_text err 'sampled by timer'
	expect_calls stay_idle $threads
}

# The runtime allows each of the two threads 1.4 standard deviations, and one more look.
test_waiting_on_a_shared_cpu_is_not_overstated() {
	local blocked waiting
	needs_tool
	build clocks plain
	taskset -c "$(cut -d' ' -f39 /proc/self/stat)" gmon run -q --hz 250 --clock wall -- ./app switch_often 0 >out 2>err
	blocked=$(gmon threads --json 2>err | jq '[.threads[].blocked_seconds] | add')
	waiting=$(gmon report --json 2>err | jq '([.functions[].self_seconds] | add) - .balance.sampled_seconds')
	expect_between "waiting" "$waiting" "0.55 * $blocked" "$blocked + 2 * sqrt(0.004 * $blocked) + 0.1"
}

test_wall_clock() {
	needs_native "/proc's view of a blocked thread"
	build sampling
	run_quietly GMON_CLOCK=wall sleeper
	expect_seconds doze 0.6
	expect_seconds work 0.4
}
