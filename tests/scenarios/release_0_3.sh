# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What release 0.3 added keeps working.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

test_stored_figures() {
	needs_reader
	"$tests/unhex" <"$tests/data/0.3/detail.hex" >stored.gmon
	exits_with 0 latency --json stored.gmon
	expect_json latency '[.functions[] | [.calls, .max_seconds, .slowest[0].cause]]' \
		'[[1,0.02974182,"blocked"],[3,0.029628831,"blocked"]]'
	exits_with 0 waits --json stored.gmon
	expect_json waits '.waits[0] | [.kind, .count, .seconds, .holders[0].seconds]' '["mutex",1,0.029543176,0.029543176]'
}

test_program() {
	needs_tool
	build "$tests/data/0.3/program.c" pie -Werror
	gmon run -q --waits -- ./app
	exits_with 0 latency --json
	expect_json spans '[.functions[] | [.name, .calls]]' '[["fetch",3]]'
}
