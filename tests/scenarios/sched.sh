# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh
# The scheduler log.

log() {
	needs_tool
	build scheduling
	{ "${wrapper[@]}" gmon run -q --sched "$@" >out 2>err || status=$?; } 2>/dev/null
	[[ ${status:-0} != 77 ]] || skip "needs two CPUs"
}

# of THREAD FILTER [OPTION...] applies a jq filter to what gmon sched says of a thread.
of() { gmon sched --json "${@:3}" 2>/dev/null | jq -r "[.threads[] | select(.name == \"$1\")][0] | $2"; }

# The log starts a moment after the thread does, and ends a moment after it has printed.
expect_kernels_counts() {
	local cpu preemptions voluntary
	read -r cpu preemptions voluntary <out
	expect_between preemptions "$(of victim .preemptions)" "$preemptions - 6" "$preemptions + 6"
	expect_between "voluntary switches" "$(of victim .voluntary_switches)" "$voluntary - 6" "$voluntary + 6"
	expect_equal CPU "$(of victim '.cpus | max_by(.seconds).cpu')" "$cpu"
}

# The victim works for 0.3 s and its rival gets as much meanwhile, whatever else shares the CPU.
expect_rival() {
	expect_between "seconds lost to $1" \
		"$(of victim "[.preempted_by[] | select(.name | test(\"^($1)$\")).seconds] | add")" 0.15 "$2"
}

test_names_the_rival() {
	needs_perf
	log ./app rivals
	expect_kernels_counts
	expect_rival bully 0.7
	expect_equal marks "$(of victim .marks)" 20
	expect_equal "marks before the worst" "$(of victim '[.worst[].mark] | index("frame") != null')" true
	expect_equal "functions before the worst" "$(of victim '[.worst[].function] | index("work") != null')" true
	expect_equal "after the end" "$(of victim .preemptions --from 500)" 0
	gmon sched --thread victim | tail -n 1 >sentence
	expect_text sentence "^victim was preempted [0-9]+ times and lost .* to $(of victim '.preempted_by | group_by(.name) | max_by(map(.seconds) | add)[0].name' | tr -c '[:alnum:] \n' .)"
}

test_another_process() {
	needs_perf
	cp "$(command -v sha256sum)" outsider
	timeout 20 taskset -c 0 ./outsider /dev/zero &
	log ./app alone_on 0
	local expected="another process"
	# In a container, root may or may not have the privilege to see names.
	[[ $EUID == 0 ]] && expected+="|outsider"
	[[ $EUID == 0 && $(readlink /proc/self/ns/pid) == *4026531836* ]] && expected=outsider
	expect_rival "$expected" 20
	if [[ $EUID == 0 ]]; then
		wrapper=(setpriv --bounding-set=-all --inh-caps=-all)
		log ./app alone_on 0
		expect_rival "another process" 20
	fi
	kill $!
}

test_late_wake_ups() {
	needs_perf
	log ./app wakes_late
	# Another process may have had the CPU for longer than the bully, and is then named instead.
	expect_equal "whom it waited behind" "$(of app '[.worst[] | select(.wakeups > 0).rival] - [null, "app", "gmon-sampler"] | length > 0' --worst 50)" true
	expect_between "share of the kernel's total" \
		"$(of app '.wakeup_wait_seconds + .lost_seconds') / $(gmon threads --json | jq '.threads[0].runqueue_seconds')" 0.7 1.1
}

test_a_thread_that_never_switches() {
	needs_perf
	needs_tool
	build habits
	gmon run -q --sched -- ./app nothing
	expect_between "seconds on CPUs" "$(of app '[.cpus[].seconds] | add')" 0.29 0.6
}

test_migrations() {
	needs_perf
	log ./app wanders
	expect_between migrations "$(of app .migrations)" 29 32
}

expect_no_spool() {
	expect_equal "kinds of file" "$(find gmon.data -type f | sed 's/.*\.//' | sort | xargs)" "gmon lock names run"
}

test_survives_signals_and_snapshots() {
	needs_perf
	log --interval 0.05 ./app rivals 11
	expect_kernels_counts
	expect_no_spool
}

slow_long_log_is_whole_or_says_not() {
	needs_perf
	log ./app yields 200000
	local logged lost
	logged=$(gmon sched --json 2>/dev/null | jq '[.threads[].preemptions] | add')
	lost=$(gmon report --json 2>/dev/null | jq '[.losses[] | select(.kind == "switches").count] | add // 0')
	expect_between "preemptions and losses" "$logged + $lost" "$(awk '{ sum += $2 } END { print sum - 20 }' out)" 500000
	expect_no_spool
}

test_marks_are_kept_or_counted() {
	log ./app many_marks
	local lost
	lost=$(gmon report --json 2>/dev/null | jq '[.losses[] | select(.kind == "marks").count] | add // 0')
	expect_equal "marks and losses" $(($(of app .marks) + lost)) 200000
}

test_sampled_without_perf() {
	needs_native seccomp
	wrapper=("$(helper refuse)" perf)
	log ./app rivals
	expect_kernels_counts
	expect_equal sampled "$(of victim .sampled)" true
	gmon sched >report 2>/dev/null
	expect_text report 'This log is sampled'
	expect_text report 'perf_event_paranoid'
}

test_trace() {
	needs_perf
	log ./app rivals
	gmon export --format trace >trace.json
	jq -r '.traceEvents[] | select(.name == "thread_name").args.name' trace.json >tracks
	expect_text tracks '^victim$'
	expect_text tracks "^CPU $(cut -d' ' -f1 out)$"
	expect_equal marks "$(jq '[.traceEvents[] | select(.name == "frame")] | length' trace.json)" 20
	expect_near "bully's slices" "$(jq '[.traceEvents[] | select(.name == "bully").dur] | add / 1e6' trace.json)" 0.5
}

test_log_leaves_most_of_the_disk() {
	needs_perf
	needs_reader
	unshare --user --map-root-user --mount true || skip "needs namespaces"
	build scheduling
	mkdir small
	wrapper=(unshare --user --map-root-user --mount sh -c 'mount -t tmpfs -o size=6m none small && "$@" && cp -r small kept' -)
	run GMON_SCHED=1 GMON_DETAIL=small yields 300000
	expect_status 0
	expect_text err 'reached its share of the disk'
	expect_between "bytes left behind" "$(du -sb kept | cut -f1)" 1000000 4000000
	gmon sched kept >/dev/null 2>&1
}
