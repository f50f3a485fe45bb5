# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Time and calls go to the right function, once, however the code came to be there.

build_plugin() { compile libone.so gcc -pg -shared -fPIC -DNAME=in_one -DCALLS=100 "$tests/programs/plugin.c" "$@"; }

test_last_instruction_keeps_its_time() {
	[[ $("${CROSS}gcc" -dumpmachine) == x86_64* ]] || skip "emulation cannot check instructions that share a bin"
	compile libone.so gcc -shared -fPIC "$tests/programs/plugin.c"
	for padding in '""' '"nop;"'; do
		build last_call pie "-DPADDING=$padding" "$PWD/libone.so"
		run_quietly
		expect_seconds ends_with_a_call 0.3
		expect_seconds never_called 0
	done
}

test_started_through_the_loader() {
	needs_tool
	build loaders pie -ldl -lutil
	gmon run -q -- "$(readelf -l app | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./app works
	expect_near "seconds in work" "$(reported self_seconds work --module app)" 0.3
	expect_equal calls "$(reported calls leaf --module app)" 1000
	expect_calls leaf 1000
}

test_library_constructors() {
	needs_tool
	build_plugin -DCONSTRUCTS
	build loaders plain -ldl -lutil -Wl,--no-as-needed "$PWD/libone.so"
	gmon run -q -- ./app works
	expect_near "seconds in the constructor" "$(reported total_seconds in_one)" 0.3
	expect_equal calls "$(reported calls leaf --module libone)" 100
}

test_plugins_that_bind_to_libc_first() {
	needs_tool
	build_plugin
	build loaders pie -ldl -lutil
	for how in deep_bind new_namespace; do
		run_quietly GMON_DETAIL=$how $how ./libone.so
		expect_equal "calls with $how" "$(reported calls leaf --module libone $how)" 100
		expect_near "seconds with $how" "$(reported total_seconds in_one $how)" 0.2
	done
}

test_child_of_forkpty_keeps_its_waiting_time() {
	needs_native "/proc's view of a blocked thread"
	build loaders pie -ldl -lutil
	run_quietly GMON_CLOCK=wall on_a_terminal
	expect_between "seconds in doze" "$(flat seconds doze "gmon.out.$(cat out)")" 0.3 2
}

test_two_copies_count_once() {
	needs_tool
	build loaders archive -ldl -lutil
	gmon run -q -- ./app works
	expect_near "seconds in the report" "$(reported self_seconds work)" 0.3
	expect_equal "calls in the report" "$(reported calls leaf)" 1000
	expect_seconds work 0.3
	expect_calls leaf 1000
}

test_static_link_by_mold() {
	needs_native "other linkers"
	needs mold
	build endings static -fuse-ld=mold
	run_quietly return
	expect_calls leaf 1000
}

test_child_does_not_repeat_its_parents_losses() {
	build loaders pie -ldl -lutil
	run GMON_DETAIL=detail loses_then_forks
	expect_status 0
	expect_equal "lines about the loss" "$(grep -c dlmopen err)" 1
}

# gprof has no name for a PLT stub, and would leave its time out.
test_plt_stubs_time_goes_to_the_caller() {
	needs_native "time in one instruction"
	build outside
	run GMON_VERBOSE=1 stubs
	expect_between "seconds elsewhere" "$(grep -oP '[0-9.]+(?= s sampled)' err) - $(flat seconds via_plt)" -0.01 0.03
}
