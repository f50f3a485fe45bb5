# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Reading timed calls that are made up, and so have exact answers.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# Makes ./app, and notes an address in each of its functions.
prepare() {
	needs_reader
	functions app main handle scan flush
	touch -d @0 app
	read -r main handle scan flush < <("${CROSS}nm" -n -t d app | awk '$2 == "t" { print $1 + 8 }' | xargs)
}

# timed PID ITEM... prints the file of a process, with a scheduler log if $has_log is 1.  Its frames
# 1 to 4 are main, handle, and two that handle calls: scan and flush.
timed() {
	printf '%s\n' "1 $1 1 0 0 9000000000 1000 0 1 0 1000000 1000000 0 0 ${has_log:-0} 0 0 0 0 0 0 0 0 0 1|app|host" \
		"2|$PWD/app" "3 1 $1 0 9000000000 1000000|worker" \
		"4 0 1 $main" "4 1 1 $handle" "4 2 1 $scan" "4 2 1 $flush" \
		"5 1 2 0 1" "${@:2}" | detail_file
}

# handle TOTAL LONGEST [QUICK QUICK_BLOCKED] is the item for that function.
handle() { echo "14 1 $handle 0 $1 $2 0 ${3:-1000} ${4:-0}"; }

# slow START LENGTH RUNNING RUNQUEUE [FAULTS], with times in milliseconds.
slow() { echo "16 1 ${1}000000 ${2}000000 1 $main 0 ${3}000000 ${4}000000 0 ${5:-0} 0 1"; }

test_percentiles_of_merged_processes() {
	prepare
	timed 7 "$(handle 1400000 10000)" '15 1000 1 500' '15 2000 1 400' '15 10000 1 10' >a.gmon
	timed 8 "$(handle 1600000 900000)" '15 4000 1 80' '15 20000 1 9' '15 899000 2000 1' >b.gmon
	exits_with 0 latency --json .
	expect_json figures '.functions[] | [.name, .calls, (.mean_seconds, .p50_seconds, .p90_seconds, .p99_seconds, .p999_seconds, .max_seconds | . * 1e9 | round)]' \
		'["handle",1000,3000,1000,2000,10000,20000,900000]'
	expect_json histogram '[.functions[0].histogram[].calls]' '[500,480,0,10,9,0,0,0,1]'
	exits_with 0 latency --process 8 -f handle .
	expect_text out '^ +90 .* 900 us +handle$'
	refused "nothing that was timed matches 'scan'; the profile has handle" latency -f scan .
	timed 7 >a.gmon
	refused 'no calls were timed' latency a.gmon
}

five_causes() {
	timed 7 "$(handle 500000000 90000000)" '15 1000 1 1000' \
		"$(slow 100 90 88 2)" '17 3 0 80000000 1' '17 2 0 8000000 1' \
		"$(slow 200 80 1 0)" '17 3 0 1000000 1' '17 4 1 10000000' \
		"$(slow 300 70 70 0 9000)" '17 3 0 60000000 3' '17 3 0 10000000 1' \
		"$(slow 400 60 1 59)" \
		"$(slow 500 50 20 30)" "$@"
}

test_causes() {
	prepare
	five_causes "16 1 600000000 40000000 1 $main 1" >a.gmon
	exits_with 0 latency --json a.gmon
	expect_json causes '.functions[0].slowest[] | [.cause, .inside]' \
		'["more work","scan"] ["blocked","flush"] ["page faults","scan"] ["waiting for a CPU",null] ["more work",null] [null,null]'
	expect_json parts '.functions[0].slowest[1] | [.start_seconds, .tid, .caller, .running_seconds, .blocked_seconds]' '[0.2,7,"main",0.001,0.079]'
	exits_with 0 latency -n 2 a.gmon
	expect_text out '^    --from 0.200000 --to 0.280000$'
	expect_text out '79.0 ms blocked: handle > flush$'
	expect_no_text out '^ 3\.'
	tr '\n' ' ' <out >line
	expect_text line '2 of the 6 slowest calls did more work, mostly in scan; 1 blocked in flush; .* 1 moved between threads\. $'
}

# A call that always sleeps for 50 ms is not slow because of that.
test_cause_is_what_grew() {
	prepare
	timed 7 "$(handle 500000000 70000000 50000000 50000000)" '15 50000000 1 100' "$(slow 100 70 20 0)" >a.gmon
	exits_with 0 latency --json a.gmon
	expect_json cause '.functions[0].slowest[0].cause' '"more work"'
}

# slice START END CALLS: handle calls scan so often in a slice of the thread, which runs throughout.
slice() { printf '10 1 %d000000 %d000000 %d000000|\002%b\n' "$1" "$2" $(($2 - $1)) "\\$(printf %03o "$3")"; }

# The second slow call only waited, so the calls in its slice are not its own.
test_callees() {
	prepare
	timed 7 "9 2 1 $handle 1 $scan" "$(slice 0 100 20)" "$(slice 100 200 120)" "$(slice 200 300 40)" \
		"$(handle 500000000 100000000)" '15 1000000 1 100' "$(slow 100 100 100 0)" "$(slow 250 50 0 50)" >a.gmon
	exits_with 0 latency --json a.gmon
	expect_json callees '.functions[0].slowest[] | [.callees[] | .name, .calls]' '["scan",120] []'
}

test_rival_and_exports() {
	prepare
	has_log=1 five_causes '8 0 1 0 0' '8 1 1 400500000 0' '8 6 0 400500000 0 812|backup' '8 0 1 459500000 0' >a.gmon
	exits_with 0 latency --json a.gmon
	expect_json rival '.functions[0].slowest[3].rival' '"backup (pid 812)"'
	expect_text out '1 waited for a CPU behind backup \(pid 812\)'
	five_causes >a.gmon
	exits_with 0 export --format trace a.gmon
	expect_json spans '[.traceEvents[] | select(.name == "handle")] | length, (.[1] | [.ph, .tid, .ts, .dur, .args.cause])' '5 ["X",7,200000,80000,"blocked"]'
	exits_with 0 export --format firefox a.gmon
	expect_json markers '.threads[0].markers | [.length, .startTime[1], .endTime[1], .data[1].inside]' '[5,200,280,"flush"]'
	exits_with 0 report a.gmon
	expect_text out 'gmon latency'
	exits_with 0 pack -o packed a.gmon
	rm app
	exits_with 0 latency --json packed
	expect_json "after packing" '.functions[0] | [.name, .slowest[1].caller, .slowest[1].inside]' '["handle","main","flush"]'
}

test_impossible_items() {
	prepare
	timed 7 '15 1000 1 500' >a.gmon
	refused 'timed calls of no function' latency a.gmon
	timed 7 "$(handle 1 1)" "$(slow 1 5 4 2)" >a.gmon
	refused "a slow call's times are impossible" latency a.gmon
	timed 7 "$(handle 1 1)" "$(slow 1 5 4 1)" '17 9 0 1' >a.gmon
	refused "a slow call's stack is not there" latency a.gmon
}

# tail_of FILE NS [CALLS]: one in twenty of the calls takes so long.
tail_of() { timed 7 "$(handle 1 "$2")" "15 1000 1 $((${3:-2000} * 19 / 20))" "15 $2 1 $((${3:-2000} / 20))" >"$1"; }

test_limit_on_p99() {
	prepare
	tail_of old.gmon 100000
	tail_of slower.gmon 300000
	tail_of near.gmon 125000
	tail_of few.gmon 300000 80
	timed 7 >none.gmon
	exits_with 0 diff --json old.gmon slower.gmon
	expect_json verdicts '[.latency[0].percentiles[].verdict]' '["same","same","slower","slower"]'
	exits_with 3 diff --fail-over p99=20% old.gmon slower.gmon
	expect_text out '^handle: p99 went from 100 us to 300 us \(\+200%\), over the limit of 20%'
	exits_with 0 diff --fail-over 'P99 = 20%' slower.gmon old.gmon
	exits_with 4 diff --fail-over p99=20% old.gmon near.gmon
	refused 'handle has under 100 calls' diff --fail-over p99=20% old.gmon few.gmon
	refused 'handle was not timed in every run' diff --fail-over p99=20% old.gmon none.gmon
	refused 'no chosen function was timed' diff --fail-over p99=20% none.gmon none.gmon
	refused 'of whole processes' diff --fail-over p99=20% --thread worker old.gmon old.gmon
}

# The tail grows from 0.9% of the calls to 1.1%, which takes p99 up a hundredfold.
test_p99_on_a_cliff_is_undecided() {
	prepare
	timed 7 "$(handle 1 100000)" '15 1000 1 9910' '15 100000 1 90' >old.gmon
	timed 7 "$(handle 1 100000)" '15 1000 1 9890' '15 100000 1 110' >new.gmon
	exits_with 4 diff --fail-over p99=20% old.gmon new.gmon
}

test_options_that_do_not_apply() {
	prepare
	five_causes >a.gmon
	for option in --thread -t --from --to --between; do
		exits_with 2 latency $option 1 a.gmon
		expect_text err "percentiles are kept for .* 'gmon report'"
	done
	refused 'to choose a function, use -f handle' latency handle
}

test_finding_claims_no_more_than_is_known() {
	prepare
	timed 7 "$(handle 3000000 1000000)" '15 1000000 1 3' "$(slow 1 1 1 0)" "$(slow 3 1 1 0)" >a.gmon
	exits_with 0 latency a.gmon
	expect_text out '^No call took much longer than the median'
	expect_no_text out 'more work'
	timed 7 "$(handle 3000000 1000000)" '15 1000 1 3' "16 1 0 1000000 1 $main 0 0 1000000 900000" >a.gmon
	exits_with 0 latency a.gmon
	expect_text out '^The slowest call perhaps waited for a CPU'
}

test_gate_passes_over_what_is_never_called() {
	prepare
	timed 7 "$(handle 1000000 1000)" '15 1000 1 1000' "14 1 $scan 0 0 0" >a.gmon
	exits_with 0 diff --fail-over p99=20% a.gmon a.gmon
	exits_with 0 latency a.gmon
	expect_text out '^Never called: scan\.$'
	expect_no_text out '^ +0 .*scan'
}

# Neither a label nor a brief function need be in any sample.
test_gate_on_what_was_only_timed() {
	prepare
	timed 7 "14 0 0 0 1000000 1000|request" '15 1000 1 1000' "14 1 $scan 0 1000000 1000" '15 1000 1 1000' >a.gmon
	timed 7 "14 0 0 0 3000000 3000|request" '15 3000 1 1000' "14 1 $scan 0 1000000 1000" '15 1000 1 1000' >b.gmon
	exits_with 3 diff --fail-over p99=20% -f request a.gmon b.gmon
	exits_with 0 diff --fail-over p99=20% -f scan a.gmon b.gmon
	refused 'nosuch' diff --fail-over p99=20% -f scan,nosuch a.gmon b.gmon
	refused 'matches' diff --fail-over p99=20%,time=10% -f scan a.gmon b.gmon
}

test_trace_without_a_log() {
	local spans='[.traceEvents[] | select(.ph == "X") | [.tid, .ts, .dur, .name, .args.sampled_seconds]]'
	prepare
	timed 7 "9 2 1 $handle 1 $scan" "$(slice 0 100 1)" "$(slice 90 200 1)" >a.gmon
	exits_with 0 export --format trace a.gmon
	expect_json slices "$spans | .[]" \
		'[7,0,100000,"no samples",0] [7,100000,100000,"no samples",0] [7,200000,8800000,"mostly handle",0.001]'
}
