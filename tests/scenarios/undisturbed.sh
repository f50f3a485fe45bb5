# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# A program has the same status and output with libgmon as without it.

# The runtime's modes, each as settings with commas between.
every_setting=(GMON_VERBOSE=0 GMON_HZ=2000 "GMON_CLOCK=wall,GMON_DETAIL=detail" "GMON_SCHED=1,GMON_INTERVAL=0.02")

# What both_ways tries; a scenario may choose others.
links=(pie) settings=("${every_setting[@]}") flags=()

outcome() { echo "status $status: $(cat out)"; }

# both_ways SOURCE ARGUMENT... leaves the outcome in $plain, and the files of the last run.
both_ways() {
	local link setting
	build "$1" plain "${flags[@]}"
	run "${@:2}"
	plain=$(outcome)
	for link in "${links[@]}"; do
		build "$1" "$link" "${flags[@]}"
		for setting in "${settings[@]}"; do
			# shellcheck disable=SC2086 # split on purpose
			run ${setting//,/ } "${@:2}"
			expect_equal "$* with $setting" "$(outcome)" "$plain"
		done
	done
}

# check_ending MODE OUTCOME, with and without an earlier thread.
check_ending() {
	needs_native "the status of a process's last thread"
	links=(pie static)
	for had_thread in 0 1; do
		both_ways last_thread "$1" $had_thread
		expect_equal unprofiled "$plain" "$2"
	done
}

slow_raw_exit() {
	check_ending raw_exit "status 7: "
	expect_calls leaf 10
}

test_exit_that_no_wrapper_sees() { check_ending unseen_exit "status 7: "; }
test_second_thread_is_last() { check_ending second_thread_is_last "status 7: "; }
test_killed_by_a_filter() { check_ending killed_by_filter "status 159: "; }
test_killed_by_strict_mode() { check_ending killed_by_strict_mode "status 137: still here"; }

test_obeys_strict_mode() {
	check_ending obeys_strict_mode "status 7: still here"
	expect_calls leaf 10
}

test_signal_then_exit() {
	settings=(GMON_VERBOSE=0{,,,,,,,})
	for sender in killpg sigqueue; do
		both_ways last_thread ${sender}_then_exit 0
		expect_equal unprofiled "$plain" "status 143: "
		expect_calls leaf 10
	done
}

test_one_thread_stays_one() {
	needs_native "the number of threads"
	links=(pie preloaded) settings=(GMON_DETAIL=detail GMON_VERBOSE=0)
	both_ways resources threads
	expect_seconds work 0.1
}

# The limit counts all of a user's processes, so this gets a user namespace of its own.
limit_queued_signals() {
	needs_native "the limit on queued signals"
	unshare --user --map-root-user true || skip "needs namespaces"
	wrapper=(unshare --user --map-root-user prlimit "--sigpending=$1")
}

test_timers_are_left_for_the_program() {
	limit_queued_signals 200
	settings=(GMON_HZ=2000 GMON_VERBOSE=0)
	both_ways resources own_timers 300 120
	expect_equal unprofiled "$plain" "status 0: 120 timers"
	expect_calls stay 300
}

test_setegid_reaches_every_thread() {
	needs_native "the limit on queued signals"
	wrapper=(prlimit --sigpending=400)
	settings=(GMON_VERBOSE=0)
	both_ways resources change_group 600
	expect_equal unprofiled "$plain" "status 0: 600 of 600 threads changed"
}

test_mlockall_leaves_room_for_threads() {
	needs_native "locked memory"
	wrapper=(prlimit --memlock=$((8 << 20)))
	[[ $EUID != 0 ]] || wrapper+=(setpriv --bounding-set=-all --inh-caps=-all)
	build resources plain
	run locked 2000
	plain=$(cat out)
	expect_between "threads, unprofiled" "$plain" 20 1000
	build resources
	run locked 2000
	expect_between threads "$(cat out)" "0.8 * $plain" "$plain"
	expect_calls stay "$(cat out)"
}

test_few_mappings() {
	needs_native mappings
	build resources plain
	run mappings 1000
	plain=$(cat out)
	build resources
	for setting in GMON_VERBOSE=0 GMON_DETAIL=detail; do
		run_quietly GMON_SOURCE=timer $setting mappings 1000
		expect_between "mappings added" "$(cat out) - $plain" 0 99
	done
}

slow_inherited_filter() {
	needs_native seccomp
	wrapper=("$(helper sandboxed)" start_service "$(command -v env)")
	links=(pie static)
	both_ways sandboxed serve
	expect_equal unprofiled "$plain" "status 0: served"
	expect_calls leaf 100
	expect_seconds work 0.12
}

test_own_filter() {
	needs_native seccomp
	both_ways sandboxed own_filter
	expect_equal unprofiled "$plain" "status 0: served"
	expect_calls leaf 100
	expect_seconds work 0.12
}

test_filter_that_forbids_the_profile() {
	needs_native seccomp
	both_ways sandboxed only_computes
	expect_equal unprofiled "$plain" "status 3: computed"
	expect_text err 'profile was written just before'
	expect_calls leaf 100
	expect_seconds work 0.12
}

# A filter may kill for any call that the program itself would not make.
test_library_with_nothing_to_do_makes_no_system_call() {
	needs_native strace
	needs strace
	build wrapped_calls plain -ldl
	wrapper=(strace -o trace)
	for mode in plain preloaded; do
		run
		expect_status 3
		sed -n '/^syncfs/,$s/(.*//p' trace | uniq -c >$mode
	done
	expect_text plain exit_group
	diff plain preloaded
}

# Redis tests all of its memory in this way when it reports a crash.
test_every_writable_mapping_can_be_read() {
	needs_native mappings
	both_ways resources read_mappings
	expect_equal unprofiled "$plain" "status 0: all read"
}

test_crash_report_that_overwrites_all_memory() {
	needs_native mappings
	flags=(-rdynamic -fno-stack-protector) wrapper=(timeout -s KILL 60)
	both_ways memory_test
	expect_equal unprofiled "$plain" "status 134: tested"
	expect_calls leaf 100
}

check_waits() {
	needs_native "when signals arrive"
	settings=(GMON_SOURCE=timer)
	both_ways waits "$1" "$2"
	expect_equal unprofiled "$plain" "status 0: $3 ended early"
}

test_sleeps_while_stopped_and_continued() { check_waits while_stopped 700 0; }
test_own_signal_still_ends_a_sleep() { check_waits own_signal 10 10; }

test_io_uring() {
	check_waits on_a_ring 700 0
	expect_text err 'only their user time.*GMON_KERNEL_TIME'
}

# Any tick in the kernel would end such a wait.
test_static_waits_without_kernel_time() {
	needs_native "when signals arrive"
	links=(static) settings=(GMON_KERNEL_TIME=0)
	both_ways waits on_a_ring 1400
}

test_exec_while_memory_is_shared() {
	needs_perf
	settings=(GMON_HZ=5000)
	both_ways inheritors exec_while_shared "$(helper inheritors)"
	expect_equal unprofiled "$plain" "status 0: the new program lives"
}

# Linux 6.16 and 6.17 can hang the machine when an event reaches such a limit.
test_no_perf_event_has_a_limit() {
	needs_perf
	needs strace
	build sampling
	wrapper=(strace -fqq -e signal=none -e trace=ioctl -o "$scratch/calls")
	run GMON_SOURCE=perf split 2 50
	expect_status 0
	expect_equal requests "$(grep -o 'PERF_EVENT_IOC_[A-Z]*' "$scratch/calls" | sort -u)" PERF_EVENT_IOC_ENABLE
}

slow_a_full_signal_queue_is_not_fatal() {
	needs_perf
	links=(pie static) settings=(GMON_VERBOSE=0 GMON_SOURCE=perf)
	both_ways resources full_queue
	expect_equal unprofiled "$plain" "status 0: alive"
	expect_seconds work 0.4
	both_ways resources own_sigio
	expect_equal unprofiled "$plain" "status $((128 + $(kill -l IO))): "
}

test_a_full_signal_queue_when_only_a_library_links_it() {
	needs_perf
	compile libone.so gcc -pg -shared -fPIC "$tests/programs/plugin.c" "-L$libdir" "-Wl,-rpath,$libdir" -lgmon
	build resources plain -Wl,--no-as-needed ./libone.so
	run GMON_DETAIL=detail GMON_SOURCE=perf full_queue
	expect_equal outcome "$(outcome)" "status 0: alive"
}

test_queued_samples_do_not_outlive_an_exec() {
	needs_perf
	settings=(GMON_VERBOSE=0 GMON_SOURCE=perf)
	both_ways clocks exec_while_blocked "$(helper clocks)"
	expect_equal unprofiled "$plain" "status 0: "
}

test_clocks_give_the_same_results() {
	both_ways clocks results
	expect_equal unprofiled "$plain" "status 0: 0 0 33 -1 22 0"
}

test_reading_the_clock_before_constructors() {
	both_ways clocks early
	expect_equal unprofiled "$plain" "status 0: "
}

test_new_perf_periods_take_no_new_addresses() {
	needs_perf
	settings=(GMON_SOURCE=perf)
	both_ways clocks map_again
	expect_equal unprofiled "$plain" "status 0: 0 taken"
}

slow_forks_under_thread_sanitizer() {
	needs_native sanitizers
	wrapper=(setarch -R) flags=(-fsanitize=thread)
	both_ways inheritors forks_beside_a_thread
	expect_equal unprofiled "$plain" "status 0: 20 children ended well"
}

slow_forks_with_own_malloc_and_plugin() {
	needs_native "a fork beside a thread"
	compile libone.so gcc -pg -shared -fPIC "$tests/programs/plugin.c"
	flags=(-DOWN_MALLOC -rdynamic)
	both_ways inheritors forks_beside_a_thread ./libone.so
	expect_equal unprofiled "$plain" "status 0: 20 children ended well"
}

test_chaining_when_only_a_library_links_it() {
	compile libone.so gcc -pg -shared -fPIC "$tests/programs/plugin.c" "-L$libdir" "-Wl,-rpath,$libdir" -lgmon
	build inheritors plain
	run_quietly GMON_DETAIL=detail chains_to_previous ./libone.so
	expect_equal output "$(cat out)" survived
}

test_slow_disk_holds_up_no_thread() {
	needs_native strace
	needs strace
	build stalls
	wrapper=(strace -fqq -o "$scratch/calls" -e trace=write -e inject=write:delay_enter=20s)
	run GMON_INTERVAL=0.01 during_a_write
	expect_status 137
}

test_deep_stacks_lower_the_rate() {
	needs_perf
	needs_reader
	build stalls
	run GMON_HZ=10000 GMON_DETAIL=gmon.data deep_stack
	expect_status 0
	expect_text err 'sampled less often than asked.*GMON_MAX_OVERHEAD'
	gmon report --json >report.json 2>/dev/null
	expect_between "the profiler's share" "$(jq '.balance | .profiler_seconds / .cpu_seconds' report.json)" 0 0.2
	expect_between "the interval, over that of as many single samples" \
		"$(jq '.functions[] | select(.name == "main") | .total_error_seconds / (1.96 * (.total_seconds / 10000 | sqrt))' report.json)" 1.5 100
	expect_near "samples and the profiler's time" "$(jq '.balance | .sampled_seconds + .profiler_seconds' report.json)" \
		"$(paste -sd+ out)"
}
