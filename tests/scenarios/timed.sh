# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon run --latency: which functions are timed, and that the program works as before.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

build_timed() {
	needs_planner
	build timed "${1:-plain}" "$tests/programs/timed.S" -ldl "${@:2}"
}

# timed [--count] FUNCTIONS [ARGUMENT...] runs ./app, which should succeed.
timed() {
	local flags=()
	[[ $1 != --count ]] || { flags=("$1") && shift; }
	status=0
	$GUEST gmon run -q --no-names "${flags[@]}" --latency "$1" -- ./app "${@:2}" >out 2>err || status=$?
	expect_status 0
}

# expect_timed FUNCTION 'CALLS UNFINISHED'...
expect_timed() {
	gmon latency --json >rows 2>/dev/null
	while (($#)); do
		expect_equal "$1" "$(jq -r --arg name "$1" '.functions[] | select(.name == $name) | "\(.calls) \(.unfinished)"' rows)" "$2"
		shift 2
	done
}

check_ways() {
	timed "$@" target,jumps_to_target,recurses,ping,pong,on_signal,in_thread ways
	expect_equal "standard error" "$(cat err)" ""
	expect_timed target '4400 0' jumps_to_target '100 0' recurses '50 0' ping '20001 0' pong '20000 0' \
		on_signal '5 0' in_thread '4 0'
}

test_every_way_of_calling() {
	build_timed
	check_ways
	check_ways --count
	expect_marks target '4400 exact' ping '20001 exact'
}

# From the callers' lines alone, since _start has an entry with callees only if it has time.
arcs() {
	"${CROSS}gprof" -b -q app gmon.out | awk '
		/^---/ { count = is_past = 0 }
		/^\[/ { for (is_past = 1; count; count--) print callers[count], $(NF - 1) }
		!is_past && $3 ~ /\// { callers[++count] = $3 " " $4 }' | sort
}

slow_pg_keeps_its_counts_and_callers() {
	local kind before
	for kind in pie fentry; do
		build_timed $kind
		run_quietly ways
		before=$(arcs)
		expect_text <(echo "$before") '4000/4400 in_thread target'
		check_ways
		expect_equal callers "$(arcs)" "$before"
	done
	check_ways --count
}

test_arguments_and_results() {
	build_timed
	timed 'gives_*,sets_state' results
	expect_timed gives_x87 '1 0' gives_two_words '1 0' gives_pair '2 0' gives_vector '1 0' gives_sum '1 0' \
		gives_errno '1 0' sets_state '63 0'
}

slow_hard_entries_and_unwinding_from_every_instruction() {
	local names=see_state,kills_flags,kills_register,plain,calls_first,loops_early,loops_to_start,is_short,has_no_room
	needs_planner
	build entries plain "$tests/programs/entries.S" -pie
	timed $names shapes
	expect_text err 'cannot time has_no_room in app safely: too short'
	expect_timed calls_first '2000 0' loops_early '2000 0' loops_to_start '2000 0' is_short '2000 0' has_no_room ''
	timed $names state
	expect_timed see_state '315 0'
	# The record of a slow call blocks signals, which a step cannot survive.
	timed $names steps 0
	expect_between "steps in stubs" "$(cat out)" 200 5000
}

test_exceptions_cancellation_and_longjmp() {
	needs_planner
	needs g++
	compile app g++ "$tests/programs/departures.cc"
	timed thrower,guarded,square::sides,jumper,sleeper,cancelled
	expect_equal "caught and destroyed" "$(cat out)" "500 1020"
	expect_timed thrower '500 500' guarded '500 500' 'square::sides() const' '1000 0' jumper '0 1000' sleeper '0 10'
}

# libunwind and libgcc make different demands of a trampoline's unwind rules.
slow_other_unwinders() {
	local flags
	needs_planner
	needs g++ /usr/lib/x86_64-linux-gnu/libunwind.so.8
	for flags in '-static-libgcc -static-libstdc++' '-Wl,--no-as-needed -l:libunwind.so.8'; do
		# shellcheck disable=SC2086 # several words
		compile app g++ "$tests/programs/departures.cc" -DCANCELLATIONS=0 $flags
		timed thrower,guarded
		expect_equal "caught and destroyed" "$(cat out)" "500 1000"
		expect_no_text err libgmon
		expect_timed guarded '500 500'
	done
}

test_backtraces_and_return_addresses() {
	build_timed
	$GUEST gmon run -q --no-names -- ./app stacks >before
	expect_between lines "$(wc -l <before)" 12 40
	timed prints_stack,jumps_to_printer,calls_printer,gives_caller,looks_up stacks
	diff before out
	expect_text err 'cannot time (gives_caller, looks_up|looks_up, gives_caller) in app safely: it reads its return address'
	expect_timed prints_stack '1 0' calls_printer '1 0' gives_caller ''
}

test_samples_have_their_callers() {
	build_timed
	GMON_CLOCK=wall timed naps,work waits
	gmon export --format folded gmon.data >stacks 2>/dev/null
	expect_text stacks ';main;(waits;)?naps;'
	expect_text stacks ';main;(waits;)?work[; ]'
	expect_no_text stacks gmon_timed
}

test_coroutines_and_forks() {
	build_timed
	timed yields,on_own_stack coroutines
	expect_timed yields '20 0' on_own_stack '1 0'
	timed splits,target forks
	expect_timed splits '1 0' target '23 0'
}

# The first overlap, or a library, shows that stacks are copied.  Four calls have the same registers.
test_coroutines_that_copy_their_stacks() {
	build_timed
	timed suspends copied_stacks
	expect_timed suspends '2 6'
	expect_between "the shorter call" "$(jq '.functions[0].p50_seconds' rows)" 0.02 60
	compile _greenlet.so gcc -shared -fPIC "$tests/programs/plugin.c"
	LD_PRELOAD=$PWD/_greenlet.so timed suspends copied_stacks
	expect_timed suspends '4 4'
}

test_too_many_call_sites() {
	local lost
	build_timed
	timed crowded crowd
	lost=$(sed -n 's/^gmon: .*: \([0-9]*\) call(s) were not timed.*/\1/p' err)
	expect_between "calls lost" "$lost" 1808 2500
	expect_timed crowded "$((10000 - lost)) 0"
}

test_names() {
	build_timed
	timed ' chosen,,cloned , getppid,fopen64,always_inlined,tagret,recurs' names
	expect_text err 'cannot time always_inlined: it is only inlined in app'
	expect_text err "no function in the program or its libraries matches 'tagret'.*did you mean .*'target'"
	expect_text err 'no function is named recurs, so timing recurses in app'
	expect_timed chosen '10 0' getppid '10 0' fopen '0 0'
	expect_equal clone "$(jq '.functions[] | select(.name | startswith("cloned.")) | .calls' rows)" 10
}

test_no_descriptor_is_left_open() {
	needs_planner
	expect_equal descriptors "$($GUEST gmon run -q --no-names --latency malloc -- ls /proc/self/fd | wc -l)" \
		"$($GUEST gmon run -q --no-names -- ls /proc/self/fd | wc -l)"
}

test_nothing_to_time() {
	needs_planner
	needs g++
	compile app g++ "$tests/programs/departures.cc"
	status=0
	gmon run --latency throwre -- ./app >out 2>err || status=$?
	expect_status 1
	expect_text err "did you mean 'thrower'"
	expect_equal output "$(cat out)" ""
}

slow_later_libraries_and_programs() {
	local kind
	needs_planner
	compile libplugin.so gcc -shared -fPIC "$tests/programs/plugin.c"
	for kind in plain pie; do
		build_timed $kind
		timed entry,nowhere plugin
		expect_timed entry '2 0'
		expect_text err "no function in the whole run matches 'nowhere'"
		expect_no_text err "whole run matches 'entry'"
	done
	printf '#!/bin/sh\n./app ways; ./app forks\n' >script
	chmod +x script
	$GUEST gmon run -q --no-names --latency target -- ./script 2>err
	expect_equal "standard error" "$(cat err)" ""
	expect_timed target '4423 0'
}

test_the_profilers_own_calls_are_left_out() {
	build_timed
	timed pthread_create,pthread_attr_init,pthread_setspecific,getauxval,clock_nanosleep uses_libc
	expect_timed pthread_create '3 0' pthread_attr_init '1 0' pthread_setspecific '0 0' getauxval '0 0' \
		clock_nanosleep '2 0'
	expect_equal "callers, past libgmon's wrappers" "$(jq -r '[.functions[].slowest[].caller] | unique[]' rows)" uses_libc
}

# Each level returns as the slowest so far, and explaining it would lengthen all the levels above.
test_few_levels_of_a_recursion_are_explained() {
	build_timed
	timed recurses descends
	expect_timed recurses '20001 0'
	expect_between "levels within 0.1 ms of the outermost" \
		"$(jq '.functions[0] | .max_seconds as $max | [.slowest[] | select(.seconds > $max - 1e-4)] | length' rows)" 1 2
	expect_equal "the outermost is listed" "$(jq '.functions[0] | .slowest[0].seconds == .max_seconds' rows)" true
}

# A reading takes a microsecond.
test_an_inner_call_leaves_an_outer_one_short() {
	build_timed
	timed outer,inner nests
	expect_timed outer '2000 0' inner '2000 0'
	expect_between "the outer's median, in inner ones" \
		"$(jq '[.functions[] | {(.name): .p50_seconds}] | add | .outer / .inner' rows)" 1 15
}

test_names_as_they_are_mistyped() {
	build_timed
	timed 'target  recurses' ways
	expect_timed target '4400 0' recurses '50 0'
	status=0
	gmon run --latency -- ./app ways 2>err || status=$?
	expect_text err "needs the names of functions, not '--'"
}
