# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # variables are shared with lib.sh, or jq's
# Recording a part of a run, and controlling or watching a process while it runs.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# start COMMAND... runs a server of programs/phases.c, which ends when its input does.
start() {
	rm -f "$scratch/orders" "$scratch/answers"
	mkfifo "$scratch/orders" "$scratch/answers"
	"$@" <"$scratch/orders" >"$scratch/answers" 2>"$scratch/server" &
	server=$!
	exec {orders}>"$scratch/orders" {answers}<"$scratch/answers"
	read -r -t 20 -u "$answers" || fail "the server did not start: $(cat "$scratch/server")"
}

order() {
	echo "$1" >&"$orders"
	read -r -t 20 -u "$answers" || fail "the server did not answer: $(cat "$scratch/server")"
}

finish() {
	exec {orders}>&- {answers}<&-
	wait "$server" || fail "the server ended with status $?: $(cat "$scratch/server")"
}

needs_to_wake() {
	needs_tool
	[[ $EUID == 0 || $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [1-9] ]] || skip "needs the right to trace"
}

test_pause_and_resume_are_exact() {
	needs_to_wake
	build phases
	for how in read poll thread; do
		start gmon run -q --paused -- ./app server $how
		order 1
		gmon ctl resume >out
		expect_text out '^app \(pid [0-9]+\): recording$'
		order 20
		gmon ctl PAUSE >out
		order 300
		gmon ctl resume -p app >out
		order 4000
		finish
		expect_calls leaf 4020
		expect_equal "between" "$(reported calls leaf --between resume,pause)" 20
	done
}

test_dump_and_reset() {
	needs_to_wake
	build phases
	start env GMON_DETAIL=elsewhere/ ./app server poll
	expect_files
	order w
	order 5
	gmon ctl dump elsewhere >out
	expect_calls leaf 5
	expect_near "in the dump" "$(reported self_seconds work elsewhere)" 0.2
	expect_equal descriptors "$(find "/proc/$server/fd" -lname '*control*' -o -lname 'socket:*')" ""
	expect_equal threads "$(awk '$1 == "Threads:" { print $2 }' "/proc/$server/status")" 1
	gmon ctl reset -p "$server" elsewhere >out
	order 70
	finish
	expect_calls leaf 70
	expect_equal "after the reset" "$(reported self_seconds work elsewhere)" 0
	expect_text "$scratch/said" 'was reset|no profile'
	expect_files "elsewhere/app.$server.gmon" elsewhere/.control gmon.out
}

test_later_programs_follow_the_run() {
	needs_to_wake
	build phases
	start gmon run -q --paused -- ./app server read
	order "./app frames 1"
	gmon ctl resume >out
	order "./app frames 2"
	gmon ctl pause >out
	order "./app frames 4"
	finish
	expect_equal "one of the three" "$(reported calls leaf)" $((2 * 103 + 223))
	gmon run -q -- ./app frames 1
	expect_equal "the next run" "$(reported calls leaf)" $((103 + 223))
}

slow_no_wait_is_cut_short() {
	needs_to_wake
	build phases
	start gmon run -q -- ./app server raw
	refused 'will pause when it next runs: .*would cut its wait short' ctl pause
	order w
	order 50
	finish
	expect_calls leaf 0
	start gmon run -q -- ./app socket_with_limit
	refused 'would cut its wait short' ctl dump
	finish
}

# A reset must end no wait.  A dump brings the program a signal of its own, which must.
slow_every_wrapped_wait_can_be_woken() {
	needs_to_wake
	build wrappers pie -ldl
	: >out
	start gmon run -q -- ./app every_wait
	for _ in {1..21}; do
		gmon ctl reset >out
		gmon ctl dump >out
		read -r -t 20 -u "$answers" || fail "no next wait: $(cat "$scratch/server")"
	done
	finish
}

test_only_for_the_owner() {
	needs_tool
	needs setpriv
	[[ $EUID == 0 ]] || skip "needs root"
	local other=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	build phases
	mkdir -m 777 gmon.data
	"${other[@]}" sh -c 'gmon --version && test -w "$PWD/gmon.data"' >out 2>err || skip "needs folders that others can enter"
	start gmon run -q -- ./app server thread
	status=0
	"${other[@]}" gmon ctl pause >out 2>err || status=$?
	expect_status 1
	expect_text err 'no process of yours'
	# The very request that the owner would make, in a file of the other user's.
	gmon ctl pause >out
	cp gmon.data/.control "$scratch/pause"
	gmon ctl resume >out
	"${other[@]}" sh -c 'cat >gmon.data/new && mv -f gmon.data/new gmon.data/.control' <"$scratch/pause"
	sleep 0.3
	order 7
	gmon ctl dump >out
	expect_calls leaf 7
	finish
}

test_delay_and_duration() {
	needs_tool
	build phases
	gmon run -q --delay 300ms --duration 0,9 -- ./app nearly_idle
	expect_calls leaf 10
	gmon run -q --delay 1h -- ./app two_stages >out
	gmon report >out 2>err
	expect_text err 'recording was paused'
}

test_duration_leaves_a_profile_at_once() {
	needs_tool
	build phases
	start gmon run -q --duration 1 -- ./app server read
	order 8
	for _ in {1..200}; do compgen -G 'gmon.data/*.gmon' >/dev/null || sleep 0.05; done
	order 900
	expect_equal "while it runs" "$(reported calls leaf)" 8
	finish
	expect_calls leaf 8
}

test_top() {
	needs_tool
	build phases
	start gmon run -q -- ./app steady read
	gmon top --json -i 0.5 -n 2 >out
	expect_json tables '.seconds' '0.5 0.5'
	expect_json "the past" '[.functions[] | select(.name == "warm_up")] | length' '0 0'
	jq -s last out >table
	expect_equal hottest "$(jq -r '.functions[0].name' table)" keep_time
	expect_between "calls a second" "$(jq '.functions[] | select(.name == "leaf").calls_per_second' table)" 7500 12500
	expect_between "the spinner's time" "$(jq '.threads[] | select(.name == "spinner") | .cpu_seconds + .runqueue_seconds' table)" 0.35 0.65
	expect_between "the other's" "$(jq '.threads[] | select(.name == "app").blocked_seconds' table)" 0.45 0.55
	gmon ctl pause >out
	gmon top -i 0.1 -n 2 >out
	expect_equal tables "$(grep -c 'running  waiting for CPU  blocked  thread' out)" 2
	expect_text out 'is paused'
	expect_no_text out $'\033'
	finish
	expect_equal "files left" "$(find gmon.data -name '.view*')" ""
}

type_keys_once_drawn() {
	for _ in {1..200}; do grep -q keep_time out || sleep 0.05; done
	printf cq
}

slow_top_gives_the_terminal_back() {
	needs_tool
	needs script
	build phases
	start gmon run -q -- ./app steady read
	: >out
	type_keys_once_drawn | TERM=xterm script -qec 'gmon top -i 0.2 && stty -a' /dev/null >out
	finish
	expect_text out 'keep_time'
	expect_text out 'Sorted by calls'
	expect_text out $'\033\\[\\?1049l'
	expect_text out ' icanon .* echo '
}

test_misuse() {
	needs_tool
	local words
	while IFS='|' read -r -u 3 message words; do
		status=0
		# shellcheck disable=SC2086 # split on purpose
		gmon $words >out 2>err || status=$?
		expect_status 2
		expect_text err "$message"
	done 3<<-END
		say what to do|ctl
		'stop' is not pause|ctl stop
		only one directory|ctl dump a b
		not from 0.1 s|top -i 0
		but not both|run --paused --delay 1 -- true
		is not a time|run --delay soon -- true
		is not a time|run --delay -1 -- true
		ambiguous|run --duration 1,000 -- true
		would record nothing|run --duration 0 -- true
	END
	refused 'no process.* is recording into gmon.data' ctl dump
	expect_files
}

test_paused_time_is_accounted_for() {
	needs_to_wake
	build phases
	start gmon run -q --paused -- ./app server read
	order w
	gmon ctl resume >out
	order w
	gmon ctl pause >out
	order w
	finish
	expect_near "recorded" "$(reported total_seconds work)" 0.2
	gmon report --json >out 2>err
	expect_near paused "$(jq .balance.paused_seconds out)" 0.4
	gmon run -q --paused -- ./app churn 3000
	gmon report --json >out 2>err
	expect_between "paused, in short threads" "$(jq '.balance | .paused_seconds / .cpu_seconds' out)" 0.6 1.05
}
