# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Counting without -pg: gmon run --count, and GMON_COUNT.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

check_threads() {
	expect_calls leaf 2000000
	expect_calls worker 8
	expect_calls compare "$(cat out)"
}

slow_every_kind_of_build() {
	local flags
	needs_planner
	needs ld.lld
	for flags in -O2 -O0 -Os '-fno-pie -no-pie' -fcf-protection -fno-asynchronous-unwind-tables -mcmodel=large \
		-fuse-ld=lld -Wl,-z,pack-relative-relocs -fpatchable-function-entry=5; do
		# shellcheck disable=SC2086 # several words
		build counting plain $flags
		mode=$flags counted threads
		mode=$flags check_threads
	done
}

test_stripped() {
	needs_planner
	build counting plain
	mv app whole
	strip -o app whole
	counted threads
	app=whole check_threads
}

test_a_pg_build_is_not_counted_twice() {
	needs_planner
	for mode in pie glibc; do
		build counting $mode
		counted threads
		check_threads
	done
}

test_signal_handlers_and_ending_threads() {
	needs_planner
	build counting plain
	counted storm
	expect_calls leaf "$(cat out)"
	counted jumps
	expect_calls jump_out "$(cat out)"
	counted destructors
	expect_calls destructor 400
	counted churn 2000
	expect_calls leaf 2000
}

test_hard_entries() {
	local name flags twice=()
	needs_planner
	for name in compares_itself reads_memory_first branches_first calls_first calls_pointer_first loops_early \
		loops_to_start loops_from_afar is_short has_two_entries falls_through holds_data has_early_case after_no_room; do
		twice+=("$name" '2000 exact')
	done
	for flags in -pie -no-pie; do
		build entries plain "$tests/programs/entries.S" $flags
		counted shapes
		expect_marks "${twice[@]}" plain '4000 exact' returns_to '4000 exact' after_short '4000 exact' \
			has_no_room '1000 lower bound' computes_its_jump '1000 lower bound'
		expect_calls has_no_room 0
	done
	gmon report gmon.data --all >out 2>err
	expect_text out '≥1000 +has_no_room'
	expect_text out 'exact for [0-9]+ of the [0-9]+ functions in app, a lower bound for 2'
	gmon export --format callgrind -o exported gmon.data 2>err
	expect_text err 'calls of 2 functions may be too few'
	gmon plan app >out
	expect_text out '^lower bound +too short for a jump +has_no_room$'
}

test_time_in_moved_code() {
	needs_planner
	build entries plain "$tests/programs/entries.S" -pie
	counted spins
	expect_seconds loops_early 0.3
	expect_near "seconds under main" "$(reported total_seconds main)" 0.3
}

slow_pauses_and_forks() {
	needs_planner
	build control plain "-L$libdir" "-Wl,-rpath,$libdir" -lgmon
	counted switched
	expect_calls leaf 30
	counted paused
	expect_calls leaf 504
	build processes plain
	counted forked
	expect_calls leaf 327
}

test_registers_flags_and_red_zone() {
	needs_planner
	build entries plain "$tests/programs/entries.S" -pie
	counted state
	expect_marks see_state '315 exact' kills_flags '63 exact' kills_register '63 exact'
}

test_unwinding_from_every_instruction() {
	needs_planner
	build entries plain "$tests/programs/entries.S" -pie
	counted steps
	expect_between "steps in stubs" "$(cat out)" 500 5000
}

test_exceptions_cancellation_and_longjmp() {
	local compiler
	needs_planner
	needs g++ clang++
	for compiler in g++ clang++; do
		compile app $compiler "$tests/programs/departures.cc"
		app=app mode=$compiler
		counted --count=all
		expect_equal "caught and destroyed" "$(cat out)" "500 1020"
		expect_marks thrower '1000 exact' guarded '1000 exact' 'square::sides() const' '1000 exact' \
			jumper '1000 exact' cancelled '10 exact' sleeper '10 exact' __cxa_throw '500 exact'
	done
}

# expect_as_callgrind LEAST_FUNCTIONS MODULE COMMAND...
expect_as_callgrind() {
	local exact ran
	"$tests/against-callgrind" "${@:2}" >verdicts
	expect_no_text verdicts '^wrong'
	read -r _ exact _ ran < <(tail -n 1 verdicts)
	expect_between "functions that ran" "$ran" "$1" 100000
	expect_between "exact functions" "$exact" "0.99 * $ran" "$ran"
}

slow_sqlite_as_callgrind_counts() {
	needs_planner
	needs valgrind sqlite3
	expect_as_callgrind 400 "$(ldd "$(command -v sqlite3)" | awk '/libsqlite3/ { print $3 }')" sqlite3 :memory: \
		'create table n as with recursive c(i) as (select 1 union all select i + 1 from c where i < 500) select i from c' \
		'create index x on n(i)' 'select i % 7, avg(i) from n group by 1' 'pragma integrity_check'
}

slow_compilers_as_callgrind_counts() {
	needs_planner
	needs valgrind g++ gfortran
	compile app g++ "$tests/programs/departures.cc"
	expect_as_callgrind 8 app ./app
	compile app gfortran "$tests/programs/languages.f90"
	expect_as_callgrind 4 app ./app
}

test_libraries() {
	local typed
	needs_planner
	compile libone.so gcc -shared -fPIC -DNAME=in_one -DCALLS=1000 "$tests/programs/plugin.c"
	compile libtwo.so gcc -shared -fPIC -DNAME=in_two -DCALLS=7 "$tests/programs/plugin.c"
	build host plain
	for typed in one,two 'LibOne.so; ./libtwo.so.1 ' all; do
		counted "--count=$typed" 3 1 ./libone.so ./libtwo.so
		expect_equal "calls for $typed" "$(reported calls leaf) $(reported calls in_one) $(reported calls visit)" "3021 3 6"
	done
	gmon run --count=two,three -- ./app 1 1 ./libone.so ./libtwo.so 2>err
	expect_equal "calls of one library" "$(reported calls leaf)" 7
	expect_text err 'names three, but the run loaded no such library'
	gmon run --count=c -- ./app 1 1 2>err
	expect_text err 'libc.so.6 were not counted: the profiler itself runs on it'
	gmon run --count two -- ./app 2>err || true
	expect_text err 'as in --count=two'
}

test_children_are_summed_in_gmon_out() {
	needs_planner
	build counting plain
	gmon run --count -- sh -c './app threads && ./app threads' >out 2>err
	expect_calls leaf 4000000
	expect_text err 'gmon.out is that of .*/app'
	expect_equal "what gmon report reads" "$(reported calls leaf)" 4000000
}

test_no_page_is_writable_and_executable() {
	needs_planner
	gmon run -q --no-names --count -- cat /proc/self/maps >out
	expect_no_text out ' .wx. '
	gmon report --json 2>err | jq -e '.coverage[0].exact > 50' >/dev/null
}

test_plans_are_kept_and_checked() {
	local plan before
	needs_planner
	export GMON_CACHE=$scratch/plans
	build counting plain
	counted threads
	before=$(stat -c %i,%y "$GMON_CACHE"/*.plan)
	counted threads
	expect_equal "the plans' files" "$(stat -c %i,%y "$GMON_CACHE"/*.plan)" "$before"
	for plan in "$GMON_CACHE"/*.plan; do
		head -c 900 /dev/zero | dd of="$plan" bs=1 seek=300 conv=notrunc status=none
	done
	counted threads
	check_threads
	build counting plain -O0
	counted threads
	check_threads
	GMON_CACHE='' counted threads
	check_threads
}

test_samples_only_where_it_cannot_patch() {
	needs_planner
	echo '.section .changing, "awx"; ret' >changing.s
	build counting plain changing.s -Wa,--noexecstack 2>/dev/null
	refused 'its code is writable' plan app
	echo text >words
	refused 'no plan for words: it is not a program' plan words
	build counting plain
	gmon run --count -- "$(helper refuse)" patches ./app threads >out 2>err
	expect_text err 'calls of .*/app were not counted: .*Operation not permitted'
	gmon report --json >out 2>err
	expect_json leaf '[.functions[] | select(.module | endswith("/app")) | .calls, (.calls_exact | select(.))] | add // 0' 0
	expect_json warning '[.warnings[].kind | select(. == "not-counted")] | length' 1
}

# with_nops MODE FLAG... counts with GMON_COUNT alone.
with_nops() {
	build counting "$@"
	[[ $1 != plain ]] || mode=preloaded
	run_quietly GMON_COUNT=1 threads
	check_threads
	expect_files gmon.out
}

slow_room_at_each_entry() {
	with_nops plain $room
	with_nops library-only $room
	run_quietly threads
	expect_files
	is_x86 || return 0
	with_nops plain -fpatchable-function-entry=8,3 -fcf-protection
	with_nops plain -fno-pie -no-pie -pg -mnop-mcount
	with_nops no-pie -mnop-mcount -mfentry
	with_nops static -fno-pie -mnop-mcount -mrecord-mcount
	needs clang
	compile app clang $room "$tests/programs/counting.c"
	mode=preloaded run_quietly GMON_COUNT=yes threads
	check_threads
}

# Debuggers find a library's code by its line in maps.  The flag bt is aarch64's check of branch targets.
test_mappings_stay_as_they_were() {
	local guard=() count
	needs_native "the kernel's list of mappings"
	needs_reader
	is_x86 || guard=(-mbranch-protection=bti -nostartfiles)
	echo '__attribute__((constructor)) static void at_load(void) { __asm__(""); }' >one.c
	compile libone.so gcc -shared -fPIC $room "${guard[@]}" one.c
	for count in 0 one; do
		$GUEST env "GMON_COUNT=$count" GMON_DETAIL=$count "LD_PRELOAD=$PWD/libone.so $library" cat /proc/self/smaps 2>err |
			awk '/^[0-9a-f]+-/ { ours = /libone/; if (ours) print $2, $3, $6 } ours && /^VmFlags.* bt/ { print "bt" }' >$count.maps
	done
	expect_equal calls "$(reported calls at_load one)" 1
	expect_equal mappings "$(cat one.maps)" "$(cat 0.maps)"
	expect_text one.maps '^r-xp .*/libone.so$'
	! $GUEST grep -qw bti /proc/cpuinfo || expect_text one.maps '^bt$'
}

# As SELinux may refuse it: the call that fails is the one just before the copy of the code is moved.
test_a_changed_file_may_not_run() {
	local call trace=(strace -o calls -e 'trace=mprotect,mremap' -E GMON_COUNT=1)
	needs_native strace
	needs strace
	build counting library-only $room
	wrapper=("${trace[@]}")
	run_quietly churn 8
	call=$(awk '/^mprotect/ { calls++ } /MREMAP_FIXED/ { print calls; exit }' calls)
	wrapper=("${trace[@]}" -e "inject=mprotect:error=EACCES:when=$call")
	run_quietly churn 8
	expect_text calls 'PROT_EXEC.*INJECTED'
	expect_calls leaf 8
}

# As systemd's MemoryDenyWriteExecute does.  Code that had lost the right to run would not get it back.
test_new_code_is_forbidden() {
	needs_native "prctl"
	build counting library-only $room
	wrapper=("$(helper refuse)" new_code)
	run GMON_COUNT=1 churn 8
	expect_status 0
	expect_text err 'not counted: .*Permission denied'
}

test_no_room_is_said() {
	build counting plain
	mode=preloaded run GMON_COUNT=1 threads
	expect_status 0
	expect_text err 'not counted: it has no room .* -fpatchable-function-entry='
}

# strace holds the program between the loading of the stubs and their renaming, while rounds go on.
test_stubs_are_one_module() {
	needs_native strace
	needs strace
	needs_reader
	compile libone.so gcc -shared -fPIC $room -DNAME=in_one -DCALLS=7 "$tests/programs/plugin.c"
	build host library-only $room
	wrapper=(strace -o calls -e trace=close -e inject=close:delay_exit=60ms -E GMON_COUNT=one -E GMON_DETAIL=gmon.data
		-E GMON_INTERVAL=0.01)
	run_quietly 1 1 ./libone.so
	gmon dump --json | jq -r '.records[] | select(.type == "module").path' >paths
	expect_no_text paths '^/proc/'
	expect_text paths 'gmon stubs'
}

# The bounds are those in doc/design/counting.md.  The least is the red zone, which shows that a stub ran.
test_stack_that_a_stub_needs() {
	local first new known
	needs_planner
	build stub_stack plain
	counted
	read -r first new known <out
	expect_between "bytes for a known arc" "$known" 128 176
	expect_between "bytes for a new arc" "$new" 177 1024
	expect_between "bytes for a thread's first call" "$first" 177 2048
}

# expect_left_alone LANGUAGE SOURCE FLAG... builds a program with a sign of that language's runtime.
expect_left_alone() {
	echo "$2" >sign.c
	build counting plain sign.c "${@:3}"
	gmon run -q --no-names --count -- ./app churn 8 >out 2>err
	expect_text err "calls of .*/app were not counted: it is written in $1"
	expect_equal "calls in $1" "$(gmon dump gmon.data/*.gmon | grep -c '^arc' || true)" 0
}

# The twin runs have the real ones.
test_runtimes_that_are_left_alone() {
	needs_planner
	expect_left_alone OCaml 'char name[32] = "Undefined_recursive_module\0\0\0\0\0\5";' -s
	expect_left_alone OCaml 'void caml_call_gc(void) {}' -s -rdynamic
	expect_left_alone Haskell 'void stg_upd_frame_info(void) {}'
	expect_left_alone Go '__attribute__((section(".gopclntab"))) const char table[] = "?";' -s
	echo 'const char *words[] = { "caml_call_gc", "stg_upd_frame_info", "Undefined_recursive_module" };' >words.c
	build counting plain words.c
	counted churn 8
	expect_calls leaf 8
}

# stripped_mark FUNCTION prints the count and the mark of a function of ./whole, from a run of ./app.
stripped_mark() {
	gmon report --json --all gmon.data 2>/dev/null |
		jq -r --arg name "app+0x$(nm whole | awk -v name="$1" '$3 == name { sub(/^0*/, "", $1); print $1 }')" \
			'.functions[] | select(.name == $name) | "\(.calls) \(.calls_mark)"'
}

test_parts_in_stripped_code() {
	needs_planner
	build parts plain "$tests/programs/parts.S"
	counted
	expect_marks rejoins '100 exact' restarts '100 exact' first_of_pair '1000 exact' second_of_pair '900 exact'
	mv app whole
	strip -o app whole
	counted
	expect_equal "a part that jumps into its function" "$(stripped_mark rejoins), $(stripped_mark rejoins.cold)" '100 exact, '
	expect_equal "a part that jumps to the start" "$(stripped_mark restarts), $(stripped_mark restarts.cold)" '100 lower bound, '
	expect_equal "tail calls" "$(stripped_mark first_of_pair), $(stripped_mark second_of_pair)" '1000 exact, 900 exact'
}

test_a_section_for_each_block() {
	needs_planner
	needs clang
	compile app clang -fbasic-block-sections=all "$tests/programs/counting.c"
	counted churn 8
	expect_marks leaf '8 exact'
	expect_equal "parts with calls" "$(jq -r '.functions[] | select(.calls > 0).name | select(test("^app[+]|__part"))' marks)" ''
}

test_a_handler_that_knows_a_faults_address() {
	needs_planner
	build safe_load plain
	counted
	expect_marks safe_load '10 lower bound'
}

test_calls_before_the_patches() {
	local flags
	needs_planner
	for flags in -pie '-fno-pie -no-pie'; do
		# shellcheck disable=SC2086 # several words
		build early_calls plain $flags
		counted
		expect_marks for_resolver '10 lower bound' for_preinit '10 lower bound' leaf '10 exact'
	done
}

test_code_in_no_known_function() {
	local unknown
	needs_planner
	echo '.text; .fill 100000, 1, 0xf8; ret' >unknown.s
	build counting plain unknown.s -Wa,--noexecstack
	counted churn 8
	unknown=$(gmon plan --json app | jq .unknown_bytes)
	expect_between "unknown bytes" "$unknown" 100001 100400
	gmon report --json >out 2>err
	expect_json "unknown bytes" '.coverage[0].unknown_bytes' "$unknown"
	{ gmon plan app && gmon report --all; } 2>err | tr '\n' ' ' >out
	expect_text out "(9[0-9]% of its code \\($unknown of [0-9]+ bytes\\) lies in no known function.*){2}"
	build counting plain
	gmon plan app >out
	expect_no_text out 'no known function'
}

test_a_cache_that_others_can_write() {
	local permissions
	needs_planner
	export GMON_CACHE=$scratch/plans
	mkdir "$GMON_CACHE"
	printf '#!/bin/sh\necho >>%q\nexec %q "$@"\n' "$PWD/asked" "$prefix/bin/gmon" >planner
	chmod +x planner
	build counting library-only
	for permissions in 700:1 700:1 770:2 707:3 755:3; do
		chmod "${permissions%:*}" "$GMON_CACHE"
		run_quietly "GMON_PLANNER=$PWD/planner" GMON_COUNT=1 GMON_OUT=gmon.out churn 8
		expect_calls leaf 8
		expect_equal "plans made by mode ${permissions%:*}" "$(wc -l <asked)" "${permissions#*:}"
	done
	rm "$GMON_CACHE"/*
	chmod 777 "$GMON_CACHE"
	gmon run -q --no-names --count -- ./app churn 8 2>err
	expect_text err 'cannot keep plans in .*: another user can write there'
	expect_calls leaf 8
	expect_equal "files in the cache" "$(ls "$GMON_CACHE")" ''
}

test_root_in_another_users_home() {
	local made
	needs_planner
	build counting plain
	mkdir -p home
	# Anybody else has no such power, and so the same result from a home that is closed.
	if [[ $EUID == 0 ]]; then chown 65534 home; else chmod 555 home; fi
	HOME=$PWD/home XDG_CACHE_HOME='' counted churn 8
	expect_calls leaf 8
	XDG_CACHE_HOME=$PWD/home/cache counted churn 8
	GMON_CACHE=home/plans gmon run -q --count -- ./app churn 8 2>err
	expect_text err 'cannot keep plans in home/plans: '
	expect_equal "files in the home" "$(ls -A home)" ''
	[[ $EUID == 0 ]] || skip "needs root, for its second half"
	strip app
	DEBUGINFOD_URLS=file://$PWD/server HOME=$PWD/home XDG_CACHE_HOME=$PWD/home/cache gmon report >out 2>err
	expect_equal "what downloads left in the home" "$(ls -A home)" ''
	expect_text err 'no debuginfod server is asked'
	for made in 65534 0; do
		install -d -o $made home/.cache home/.cache/gmon
		HOME=$PWD/home XDG_CACHE_HOME='' counted churn 8
		expect_equal "files in the cache of user $made" "$(ls -A home/.cache/gmon)" ''
	done
}

# A copy of the command needs a library that only the path leads to, and the program changes both
# that path and its directory.
test_the_command_needs_a_library_path() {
	local needed
	needs_planner
	build counting plain
	cp -a "$prefix" "$scratch/copy"
	mkdir -p libraries elsewhere
	needed=$(ldd "$prefix/bin/gmon" | awk '/libZydis/ { print $3 }')
	[[ -n $needed ]] || skip "needs a shared Zydis"
	ln -s "$needed" "libraries/$(basename "${needed/libZydis/libZydiz}")"
	sed -i 's/libZydis\.so/libZydiz.so/' "$scratch/copy/bin/gmon"
	LD_LIBRARY_PATH=/nowhere:libraries "$scratch/copy/bin/gmon" run -q --no-names --count -- \
		env -C elsewhere -u LD_LIBRARY_PATH ../app churn 8 2>err
	expect_equal "standard error" "$(cat err)" ''
	expect_equal calls "$(reported calls leaf gmon.data)" 8
}

# The kernel lists a deleted file with a suffix, which here makes the name of another.
test_another_file_has_the_name() {
	needs_planner
	cat >main.c <<-'END'
		#include <stdlib.h>
		int main(void) { return system("cat /proc/$PPID/maps"); }
	END
	compile app gcc main.c
	cp app 'app (deleted)'
	exec 3<app
	rm app
	gmon run -q --no-names --count -- /proc/self/fd/3 >out 2>err
	expect_text out 'gmon stubs|memfd'
	expect_no_text out " $(stat -c %i 'app (deleted)') "
}

test_no_advice_on_pg_beside_counts() {
	local how
	needs_planner
	for how in glibc no-pie; do
		build counting $how -fno-pie -no-pie -mnop-mcount
		gmon run --count -- ./app churn 8 2>err
		gmon report >out 2>>err
		expect_equal calls "$(reported calls leaf)" 8
		expect_no_text err 'call counts'
	done
	run_quietly GMON_COUNT=1 churn 8
	gmon report app gmon.out >out 2>err
	expect_no_text err 'call counts'
	gmon run -- ./app churn 8 2>err
	expect_text err "no call counts: .*-mnop-mcount .*'gmon run --count'"
}

test_a_rank_behind_a_script_keeps_its_file() {
	needs_planner
	build sampling plain
	OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=1 gmon run -q --count -- sh -c './app split 3 20; sleep 0; true'
	expect_calls large 3 gmon.out.1
}
