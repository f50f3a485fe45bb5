# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The exports, loaded by the viewers' own importers.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

modules=$tests/browser/node_modules

record_with_log() {
	needs_perf
	needs_tool
	build scheduling
	gmon run -q --sched -- ./app rivals >out
}

# The Firefox Profiler's command line shares its importers.  It keeps a profile in a daemon.
profiler() { PROFILER_CLI_SESSION_DIR=$scratch "$modules/.bin/profiler-cli" "$@"; }

# It waits only half a second for that daemon, so its status says little.
load_in_profiler() {
	needs node "$modules/.bin/profiler-cli"
	profiler load "$1" --session test >err 2>&1 || true
	for _ in {1..100}; do
		profiler thread list --session test --json >threads 2>>err && break
		sleep 0.2
	done
	jq -e .threads threads >/dev/null || fail "$(tail -n 5 err)"
}

# ask_profiler THREAD WHAT
ask_profiler() {
	profiler thread "$2" --session test --json --thread "$(jq -r --arg name "$1" '.threads[] | select(.name == $name).threadHandle' threads)"
}

stress_firefox_profiler() {
	record_with_log
	gmon export --format firefox -o profile.json 2>err
	load_in_profiler profile.json
	ask_profiler bully functions >functions.json
	ask_profiler victim markers >markers.json
	profiler stop test >out
	expect_between "the viewer's seconds less the report's" \
		"$(jq '.functions[] | select(.name == "work").totalSamples / 1000' functions.json) - $(reported total_seconds work --thread bully)" -1e-6 1e-6
	expect_equal marks "$(jq '.byType[] | select(.markerName == "frame").count' markers.json)" 20
	expect_equal states "$(jq -c '[.byType[] | select(.isInterval).markerName] | sort' markers.json)" '["Blocked","Running","Waiting for a CPU"]'
}

stress_trace_in_firefox_profiler() {
	record_with_log
	gmon export --format trace -o trace.json 2>err
	load_in_profiler trace.json
	ask_profiler victim markers >markers.json
	profiler stop test >out
	expect_equal marks "$(jq '.byType[] | select(.markerName == "frame").count' markers.json)" 20
	expect_equal events "$(jq '[.threads[].markerCount] | add' threads)" "$(jq '[.traceEvents[] | select(.ph != "M")] | length' trace.json)"
}

stress_speedscope() {
	needs chromium node "$modules/speedscope"
	record_with_log
	gmon export --format folded -o stacks.txt 2>err
	HOME=$scratch node "$tests/browser/speedscope.js" stacks.txt >out
	expect_text out "$(awk '/;work[; ]/ { sum += $NF } END { print sum }' stacks.txt) \([^)]+\) [0-9]+ \([^)]+\) work"
	gmon export --format trace -o trace.json 2>err
	HOME=$scratch node "$tests/browser/speedscope.js" trace.json >out
	expect_text out 'app \(pid [0-9]+\).* on CPU [0-9]+'
}
