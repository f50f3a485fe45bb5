# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon run --waits and gmon waits.  The programs time their own waits, and mostly sleep.
# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# record ARGUMENT... runs ./app, and leaves what it printed in $first, $second and $third.
record() {
	needs_reader
	rm -rf gmon.data
	if [[ -z $EMULATOR ]]; then
		status=0
		gmon run -q --waits -- ./app "$@" >out 2>err || status=$?
	else
		library=$libdir/gmon/libgmon-waits.so:$library mode=preloaded run GMON_DETAIL=gmon.data "$@"
	fi
	[[ $status != 77 ]] || skip "this machine does not allow it"
	expect_status "${expected_status:-0}"
	read -r first second third <out || true
	gmon waits --json >waits.json 2>said
}

# contend ARGUMENT... builds $subject first.
contend() {
	build "${subject:-contention}" plain
	record "$@"
}

# of OBJECT FILTER applies FILTER to the one row of OBJECT.
of() { jq -r --arg object "$1" "[.waits[] | select(.object == \$object)] | if length == 1 then .[0] | $2 else error end" waits.json; }

held_by() { of "$1" "[.holders[] | select(.name == \"$2\") | .seconds] | add"; }

# A thread may lose its CPU between the program's reading of the clock and the library's.
expect_waited() { expect_within "$1" "$2" "$3" "0.05 * ($3) + 0.03"; }

check_turns() {
	contend turns "$1"
	expect_equal "$1" "$(of gate '"\(.kind) \(.group) \(.threads) \(.waiters[0].name)"')" "$2 contention 3 later_holder"
	expect_waited "$1, first holder" "$(held_by gate first_holder)" "$first"
	expect_waited "$1, later holders" "$(held_by gate later_holder)" "$second"
}

test_a_lock_that_changes_hands() {
	local kind
	for kind in plain recursive robust timed c11; do check_turns $kind mutex; done
	expect_equal waits "$(of gate .count)" 3
	for kind in rwlock semaphore futex; do check_turns $kind $kind; done
}

test_priority_inheritance() { check_turns inheriting mutex; }

test_the_last_reader_is_blamed() {
	contend readers
	expect_waited "slow reader" "$(held_by gate slow_reader)" "$first"
}

test_taking_back_the_mutex_is_contention() {
	contend retake
	expect_waited condition "$(held_by ready signaller)" "$first"
	expect_waited mutex "$(held_by outer signaller)" "$second"
	expect_equal groups "$(of ready .group) $(of outer .group)" "idle contention"
}

test_a_holder_that_ends_with_its_unlock() {
	contend tail_calls
	expect_equal holders "$(of outer '[.holders[].name] | sort | join(" ")')" "called_by_name called_by_pointer"
}

test_chain_and_filters() {
	contend chain
	expect_waited holder "$(held_by outer middleman)" "$first"
	expect_equal cause "$(of outer '.holders[0].waited_for[0] | "\(.object) \(.name)"')" "inner root_cause"
	expect_waited chain "$(of outer '.holders[0].waited_for[0].seconds')" "$second"
	expect_equal line "$(of outer '.holders[0].line')" "$(grep -n -A1 'sleep_ms(100)' "$tests/programs/contention.c" | sed -n 's/-.*unlock(&outer).*//p')"
	gmon waits >text
	expect_text text 'held by .* middleman \(contention.c:[0-9]+\)'
	expect_text text 'of which it waited for inner, kept by root_cause'

	local whole before pid
	whole=$(of outer .seconds)
	gmon waits --json --to 0.1 >waits.json 2>said
	before=$(jq '[.waits[] | select(.object == "outer") | .seconds] | add // 0' waits.json)
	expect_between "before 0.1 s" "$before" 0 0.1
	gmon waits --json --from 0.1 >waits.json 2>said
	expect_between "both parts" "$before + $(of outer .seconds)" "$whole - 1e-4" "$whole + 1e-4"
	pid=$(gmon threads --json | jq '.threads[0].pid')
	expect_equal "main thread" "$(gmon waits --json --thread "$pid" | jq -c '[.waits[] | select(.kind == "mutex") | .object]')" '["outer"]'

	gmon pack -o all.pack 2>said
	rm -r app gmon.data
	gmon waits --json all.pack >waits.json
	expect_equal packed "$(of outer '"\(.seconds) \(.holders[0].name)"')" "$whole middleman"
}

test_annotate_and_diff() {
	contend turns plain
	gmon annotate --json later_holder >lines.json 2>said
	expect_waited waited "$(jq '.lines[] | select(.text | test("take")) | .waited_seconds' lines.json)" "$first + $second"
	expect_waited blamed "$(jq '.lines[] | select(.text | test("give")) | .blamed_seconds' lines.json)" "$second"
	expect_equal "the same in both" "$(jq '.lines[] | select(.text | test("take")) | .waited_seconds' lines.json)" "$(of gate '.waiters[0].seconds')"
	expect_equal "on lines that only call" "$(gmon annotate --json 'main,turns' 2>said | jq '[.lines[] | select(.waited_seconds > 0) | .text | test("join")] | all')" true
	gmon annotate later_holder >text 2>said
	if grep 'for longer' said; then fail "waits need no longer run"; fi
	mv gmon.data after
	record tail_calls
	mv gmon.data before
	gmon diff before after >text 2>said
	expect_text text '^Waiting for gate went from 0.000 to [0-9.]+ s'
	expect_equal "changes against itself" "$(gmon diff --json after after 2>said | jq '[.waits[].changed] | any')" false
}

# expect_takers SOURCE OBJECT...: each one's holder is at the line whose comment says that it takes it.
expect_takers() {
	local object
	for object in "${@:2}"; do
		expect_equal "where $object was taken" "$(of "$object" '.holders[0] | .caller // . | .line')" \
			"$(grep -nE "(/\*|//) takes.* $object\b" "$tests/programs/$1" | cut -d: -f1)"
	done
}

test_a_holder_that_never_lets_go() {
	expected_status=142 subject=contention_hangs contend sleeper
	expect_takers contention_hangs.c tried wrapped recursive left waited
	expect_equal cause "$(of waited '.holders[0].waited_for[0] | "\(.object) \(.name)"')" "tried sleep_holding"
	expect_within chain "$(of waited '.holders[0].waited_for[0].seconds')" "$(of tried .seconds)" 1e-5
}

test_holders_in_unoptimised_cxx() {
	build contention_locks.cc plain -std=c++17 -O0
	expected_status=142 record
	expect_takers contention_locks.cc guarded first_scoped second_scoped shared
}

test_deadlock_is_named() {
	expected_status=130 subject=contention_hangs contend deadlock
	expect_equal deadlock "$(jq -c '[.unfinished[] | [.object, .name, .deadlocked]] | sort' waits.json)" \
		'[["inner","take_both",true],["outer","take_both",true]]'
	expect_equal owners "$(jq '.unfinished | .[0].owner_tid == .[1].tid and .[1].owner_tid == .[0].tid' waits.json)" true
	expect_between seconds "$(of inner .seconds)" 0.1 60
	gmon waits >text 2>said
	expect_text text '^Deadlock: .* \(tid [0-9]+\) waits in take_both'
	expect_takers contention_hangs.c inner outer
	expect_text waits.json 'held by tid [0-9]+ since take_both'
}

test_locks_of_one_kind_form_one_row() {
	subject=contention_objects contend many
	expect_equal rows "$(jq -r '[.waits[] | select(.kind == "mutex") | "\(.object | sub(" \\(.*"; "")) \(.count) \(.holders[0].name)"] | sort | join(",")' waits.json)" \
		"mutex in use_cells 70 hold_cells,mutex in use_rows 70 hold_rows,stripes 70 hold_stripes"
}

test_one_lock_is_one_row() {
	subject=contention_objects contend unrelated_users
	expect_equal rows "$(jq -r '[.waits[] | select(.kind == "mutex") | "\(.object | sub(" \\(.*"; "")): \([.waiters[].name] | sort | join(" "))"] | sort | join(", ")' waits.json)" \
		"mutex in open_ledger: want_a want_b, mutex in unrelated_users: want_c, mutex in want_d: want_d want_e"
}

test_a_lock_made_of_a_semaphore() {
	subject=contention_objects contend semaphore_lock
	expect_equal groups "$(jq -r '[.waits[] | select(.kind == "semaphore") | .group] | sort | join(" ")' waits.json)" "contention idle"
}

test_waiting_for_a_worker_to_finish_is_idle() {
	subject=contention_objects contend start_and_finish
	expect_equal group "$(of ready .group)" idle
}

test_a_pool_of_resources_is_contention() {
	subject=contention_objects contend pools
	expect_equal groups "$(of connections .group) $(of jobs .group)" "contention idle"
}

test_a_channel_is_no_lock_for_having_one() {
	subject=contention_objects contend channel
	expect_equal groups "$(jq -c '[.waits[] | select(.kind == "futex").group] | sort' waits.json)" '["contention","idle"]'
}

test_a_stripped_program_shows_callers() {
	build contention_objects plain -s
	record semaphore_lock
	gmon waits >text 2>said
	expect_text text 'waited in .* app\+0x[0-9a-f]+ < app\+0x'
	expect_text text '^app is stripped; for names'
}

test_deadlocks_without_a_circle() {
	expected_status=142 subject=contention_hangs contend hang reader
	expect_text waits.json '"Deadlock: .* for gate, held by tid [0-9]+ since get_stuck'
	expect_equal "waits in a range" "$(gmon waits --json --from -0.02 2>said | jq -c '[.waits[].count]')" '[1,1]'
	expected_status=142 record hang ended
	expect_text waits.json 'Deadlock: .* for inner, held by tid [0-9]+ since get_stuck .*, and that thread has ended'
	expected_status=142 record hang self
	expect_text waits.json 'Deadlock: .* for outer, .*: the thread already holds that lock itself'
	expected_status=142 record hang futex
	expect_text waits.json 'Likely deadlock, as every thread waits.* in get_stuck .* for outer, held by tid'
	expected_status=142 record hang timed
	expect_equal "with a deadline" "$(jq -c '[(.unfinished | length), .deadlocks]' waits.json)" '[2,[]]'
}

test_barrier_and_join() {
	contend barrier
	expect_waited barrier "$(held_by meeting latecomer)" "$first"
	expect_equal barrier "$(of meeting '"\(.group) \(.count)"')" "imbalance 1"
	expect_waited join "$(jq '.waits[] | select(.kind == "join") | .holders[] | select(.name == "latecomer") | .seconds' waits.json)" "$second"
}

test_semantics_stay_the_same() {
	build contention_semantics plain
	run_quietly semantics ${#EMULATOR}
	mv out alone
	record semantics ${#EMULATOR}
	expect_equal "results with a ceiling" "$(<out)" "$(<alone)"
	expect_equal "poster" "$(of posts '.holders[0].name')" on_alarm
	expect_equal "waits left open" "$(jq '.unfinished | length' waits.json)" 0
}

check_openmp() {
	expect_waited critical "$(held_by ledger hold)" "$first"
	expect_waited lock "$(held_by door hold)" "$second"
	expect_waited barriers "$(jq '[.waits[] | select(.kind == "OpenMP barrier") | .seconds] | add' waits.json)" "$third"
}

test_openmp() {
	export OMP_WAIT_POLICY=passive
	build contention_openmp plain -fopenmp
	record
	check_openmp
}

# Needs libomp-dev.  A large team reduces by a tree, with a barrier at the start.
stress_llvm_openmp() {
	local method
	compile app clang -fopenmp "$tests/programs/contention_openmp.c"
	for method in atomic tree; do
		KMP_FORCE_REDUCTION=$method OMP_WAIT_POLICY=passive record
		check_openmp
	done
}

# kept_by KIND FILTER gives the time of the holders that FILTER selects, in all rows of KIND.
kept_by() { jq --arg kind "OpenMP $1" "[.waits[] | select(.kind == \$kind) | .holders[] | select($2) | .seconds] | add // 0" waits.json; }

# A task has the line of its pragma, which clang may round to that of its body.
at_line() { echo "(.line // 0) - $(grep -n "/\* $1 \*/" "$tests/programs/contention_teams.c" | cut -d: -f1) | . == 0 or . == 1"; }

check_teams() {
	local how
	record tasks
	expect_waited "for a task to run" "$(kept_by barrier '.name == "make_slowly"')" "$first"
	expect_waited "for the last task" "$(kept_by barrier ".name != \"make_slowly\" and ($(at_line long))")" "$second"
	for how in taskwait taskgroup taskloop depend; do
		record children $how
		expect_waited $how "$(kept_by tasks "$(at_line "$([[ $how == taskloop ]] && echo loop || echo child)")")" "$first"
	done
	record in_turn
	expect_waited ordered "$(kept_by ordered .line)" "$first"
	expect_equal "its holder" "$(jq -r '[.waits[] | select(.kind == "OpenMP ordered")][0].holders[0].name' waits.json)" write_in_order
	expect_waited copyprivate "$(kept_by barrier '.name == "read_once"')" "$second"
	record nested
	expect_waited "inner barrier" "$(kept_by barrier "$(at_line inner)")" "$first"
	expect_waited "outer barrier" "$(kept_by barrier '.name == "come_late"')" "$second"
	record task_data
	expect_equal "waits left open" "$(jq '.unfinished | length' waits.json)" 0
	OMP_CANCELLATION=true record cancelled
	expect_waited cancelled "$(kept_by barrier .line)" "$first"
}

slow_openmp_teams() {
	build contention_teams plain -fopenmp
	OMP_WAIT_POLICY=passive check_teams
	expect_waited "the line that cancels" "$(kept_by barrier "$(at_line cancel)")" "$first"
	OMP_WAIT_POLICY=passive record atomic
	expect_waited atomic "$(kept_by lock '.name == "combine"')" "$first"
}

check_openmp_deadlock() {
	expected_status=130 record deadlock
	expect_equal deadlock "$(jq -c '[.unfinished[] | select(.deadlocked) | .object] | sort' waits.json)" '["door","ledger"]'
	expect_text waits.json 'Deadlock: .*for door, held by tid [0-9]+ since enter_door'
}

test_openmp_deadlock() {
	build contention_teams plain -fopenmp
	OMP_WAIT_POLICY=passive check_openmp_deadlock
}

test_wrappers_leave_the_callers_stack_alone() {
	build contention_teams plain -fopenmp
	record few_arguments
	build contention_teams pie -fopenmp
	run_quietly few_arguments
}

stress_openmp_teams() {
	local runtime
	for runtime in gcc clang; do
		compile app $runtime -fopenmp "$tests/programs/contention_teams.c"
		OMP_WAIT_POLICY=active check_teams
		OMP_WAIT_POLICY=active check_openmp_deadlock
	done
	OMP_WAIT_POLICY=passive check_teams
}

test_what_a_late_thread_ran() {
	local kind
	needs_native "samples"
	build contention_teams plain -fopenmp
	for kind in posix openmp; do
		OMP_WAIT_POLICY=passive record late $kind
		jq '[.waits[] | select(.group == "imbalance") | .holders[].ran[]?] | group_by(.name) | map({(.[0].name): map(.seconds) | add}) | add' waits.json >ran.json
		expect_between "$kind, first part" "$(jq '.first_part // 0' ran.json)" 0.13 0.28
		expect_between "$kind, second part" "$(jq '.second_part // 0' ran.json)" 0.06 0.15
		expect_between "$kind, before the wait" "$(jq '.early_part // 0' ran.json)" 0 0.02
	done
	gmon waits >text 2>said
	expect_text text 'of which it ran first_part$'
}

test_openmp_in_fortran() {
	build contention.f90 plain -fopenmp
	OMP_WAIT_POLICY=passive record
	expect_waited lock "$(of door .seconds)" "$first"
	expect_waited taskwait "$(kept_by tasks '.line')" "$second"
}

rename_libgomp() { LC_ALL=C sed 's/libgomp\.so\.1/libgomp-x.so/' "$("${CROSS}gcc" -print-file-name=libgomp.so.1)" >libgomp-x.so; }

test_two_openmp_runtimes() {
	rename_libgomp
	compile plugin.o gcc -c -fPIC -fopenmp -DPLUGIN "$tests/programs/contention_runtimes.c"
	compile one.so gcc -shared plugin.o -lgomp
	compile other.so gcc -shared plugin.o ./libgomp-x.so "-Wl,-rpath,$PWD"
	build contention_runtimes plain -ldl
	OMP_WAIT_POLICY=passive record
	expect_equal "unexplained barriers" "$(kept_by barrier '.name | startswith("[")')" 0
}

# As Python's packages have it: under another name, and out of the global scope.
test_openmp_in_a_plugin() {
	export OMP_WAIT_POLICY=passive
	rename_libgomp
	compile plugin.o gcc -c -fPIC -fopenmp "$tests/programs/contention_openmp.c"
	compile plugin.so gcc -shared plugin.o ./libgomp-x.so "-Wl,-rpath,$PWD"
	echo 'int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "main"))(); }' >host.c
	build ./host.c plain -include dlfcn.h -ldl
	record
	check_openmp
}

test_a_run_without_waits_says_so() {
	profile contention plain barrier
	refused 'gmon run --waits' waits
}

test_a_static_program_has_no_waits() {
	needs_tool
	echo 'int main(void) { return 0; }' >empty.c
	build ./empty.c static
	gmon run --waits -- ./app 2>err
	expect_text err 'records nothing in a static program'
	expect_text err 'next: gmon report'
}
