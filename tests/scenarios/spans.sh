# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon_span_begin() and gmon_span_end(), and the measurement behind them.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# record MODE CASE leaves what the program printed in ./printed, and gmon latency's JSON in ./out.
record() {
	needs_reader
	if [[ $1 == preloaded ]]; then
		printf '#pragma weak gmon_%s\n' span_begin span_end pause resume reset >weak.h
		build spans plain "-I$libdir/../include" -include weak.h -pthread
		mode=preloaded
	else
		build spans "$1" "-I$libdir/../include" -pthread
	fi
	rm -rf gmon.data
	run GMON_DETAIL=gmon.data "$2"
	expect_status 0
	mv out printed
	exits_with 0 latency --json
}

counts='[.functions[] | [.name[:9], .calls, .unfinished, .unmatched_ends]] | sort[]'

test_misuse_is_counted_and_said() {
	for link in pie static; do
		record $link misuse
		expect_json counts "$counts" '["",1,0,0] ["000000000",6,0,0] ["crossing",1,0,0] ["open",0,5000,0] ["outer",2,0,0] ["paused",1,0,0] ["reused 0",3,0,0] ["reused 1",3,0,0] ["stray",0,0,1]'
		expect_text err 'gmon_span_end\("stray"\) came 1 time'
		expect_text err 'gmon_span_begin\("open"\) came 5000 time'
	done
}

test_nothing_without_a_detail_file() {
	build spans pie "-I$libdir/../include" -pthread
	run_quietly labels
}

test_too_many_labels() {
	record pie labels
	expect_json labels '.functions | length' 1024
	expect_text err '6 span\(s\) were not timed, because there were 1,024 labels'
}

test_reset_and_fork_start_from_zero() {
	needs_native "a sampler in a fork child, which aborts it"
	record pie restart
	expect_json counts "$counts" '["cut",0,0,0] ["forked",1,0,1] ["kept",321,0,0]'
}

test_signal_handlers() {
	record pie signals
	expect_json counts "$counts" "[\"busy\",$(cat printed),0,0]"
}

test_ended_threads() {
	record pie threads
	expect_json counts "$counts" '["job",50000,0,0] ["left",0,1000,0]'
	# A histogram for each thread would take 16 MiB.
	[[ -n $EMULATOR ]] || expect_between "KiB for 800 more threads" "$(cat printed)" 0 6000
}

test_causes() {
	local least_busy most_busy least_idle most_idle steps
	needs_native "the kernel's figures for a thread"
	record pie causes
	read -r least_busy most_busy least_idle most_idle steps <printed
	jq '.functions[0].slowest' out >slowest
	jq '.[] | select(.running_seconds > 0.1)' slowest >out
	expect_between "the busy span" "$(jq .seconds out)" "0.998 * $least_busy" "1.002 * $most_busy"
	expect_between "its running" "$(jq .running_seconds out)" 0.148 0.2
	expect_json "its place" '[.caller, (.stacks[0].functions | index("compute") != null), .callees[0].name]' '["causes",true,"step"]'
	expect_between "its calls of step" "$(jq '.callees[0].calls' out)" "0.9 * $steps" "1.1 * $steps"
	jq '.[] | select(.blocked_seconds > 0.1)' slowest >out
	expect_between "the idle span" "$(jq .seconds out)" "0.998 * $least_idle" "1.002 * $most_idle"
	expect_json "its cause" '[.cause, .inside]' '["blocked","doze"]'
}

test_in_a_program_that_is_not_linked_with_it() {
	record preloaded signals
	expect_json counts "$counts" "[\"busy\",$(cat printed),0,0]"
}
