# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon run --count: calls into libraries that are not patched.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

# build_both FLAG... makes ./app, and libown.so unless it is there.
build_both() {
	[[ -e libown.so ]] || compile libown.so gcc -fno-builtin -shared -fPIC -DLIBRARY "$tests/programs/imports.c"
	compile app gcc -fno-builtin -pthread "$tests/programs/imports.c" -L. -lown -ldl "-Wl,-rpath,$PWD" "$@"
	app=app mode="plain $*"
}

# expect_arcs 'CALLER CALLEE CALLS'... where CALLS has a + after it unless it is exact.
expect_arcs() {
	local arc
	gmon report --json --arcs gmon.data >listed 2>/dev/null
	jq -r '.arcs[] | select(.calls > 0) | "\(.caller) \(.callee) \(.calls)\(if .calls_exact == false then "+" else "" end)"' listed >arcs
	for arc; do
		expect_equal "calls, with $mode" "$(awk -v pair="${arc% *}" '$1 " " $2 == pair' arcs)" "$arc"
	done
}

expect_programs_arcs() {
	expect_arcs 'allocates malloc 1100' 'allocates free 1100' 'jumps malloc 10' 'also_by_pointer free 5+' \
		'copies memcpy 1000' 'copies_as_of_old memcpy 11' 'calls_others clock_gettime 12' \
		'calls_others in_library 13' 'calls_others aligned_alloc 14' 'holds_address getppid 45' \
		'shows_address getuid 1+' 'also_by_name getpgrp 6+' 'main pthread_create 1'
	expect_equal "modules" "$(jq -r '[.arcs[] | select(.calls > 0 and (.callee | test("^(malloc|clock_gettime|pthread_create)$"))) |
		.callee_module | test("/lib(c|pthread)[.-]")] | all' listed)" true
}

check_builds() {
	local flags
	for flags; do
		# shellcheck disable=SC2086 # several words
		build_both $flags
		counted
		expect_programs_arcs
	done
}

slow_every_kind_of_plt() {
	needs_planner
	needs ld.lld mold
	check_builds -Wl,-z,now '-fno-pie -no-pie' '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=lld -fuse-ld=mold \
		'-fuse-ld=lld -Wl,-z,retpolineplt'
}

test_every_route() {
	needs_planner
	check_builds -O2 -fno-plt
	expect_marks aligned_alloc '14 lower bound'
	expect_equal "time per call" "$(jq '[.functions[] | select(.name == "malloc") | .self_seconds_per_call] | add' listed)" null
	gmon report -f malloc >out 2>err
	expect_text out '(^| )1,?100 .*allocates|allocates .* 1,?100'
	expect_calls allocates 2
	expect_no_text <(gprof -b app gmon.out) 'malloc'
}

test_from_a_pg_program() {
	local flags
	needs_planner
	for flags in -pg "-pg -L$libdir -Wl,-rpath,$libdir -lgmon" '-pg -mnop-mcount -fno-pie -no-pie'; do
		# shellcheck disable=SC2086 # several words
		build_both $flags
		counted
		expect_programs_arcs
		expect_calls jumps 10
		expect_no_text arcs 'mcount'
	done
}

test_from_libraries_and_never_twice() {
	local flags
	needs_planner
	for flags in -O2 -fno-plt -pg; do
		compile libown.so gcc -fno-builtin -shared -fPIC -DLIBRARY "$tests/programs/imports.c" $flags
		build_both -fno-pie -no-pie
		counted --count=own
		expect_arcs 'calls_others in_library 13' 'library_allocates in_library 9' 'library_allocates free 70' 'library_ends free 3' \
			'library_releases free 4+'
	done
	counted
	expect_arcs 'calls_others in_library 13'
	LD_BIND_NOT=1 counted --count=own
	expect_arcs 'calls_others in_library 13' 'allocates malloc@plt 1100'
	expect_no_text arcs 'calls_others in_library@plt'
}

test_from_a_library_that_is_closed() {
	needs_planner
	build_both
	cp libown.so libplugin.so
	counted --count=plugin 1 1 ./libplugin.so
	expect_arcs 'library_allocates malloc 70' 'library_ends free 3' 'library_allocates in_library 9'
}

test_an_address_that_the_program_sees_stays() {
	needs_planner
	needs g++
	compile app g++ -fPIE -pie "$tests/programs/held_address.cc"
	app=app mode=plain
	counted
	expect_equal "whether each saw it" "$(cat out)" '1 1 1 1 1'
}

test_an_interposed_function() {
	needs_planner
	build_both
	echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long size) { return __libc_malloc(size); }' >own_malloc.c
	compile libfirst.so gcc -shared -fPIC own_malloc.c
	LD_PRELOAD=$PWD/libfirst.so counted
	expect_arcs 'allocates malloc 1100'
	expect_text <(jq -r '.arcs[] | select(.caller == "allocates" and .callee == "malloc") | .callee_module' listed) libfirst
}

test_an_ifuncs_row_has_its_samples() {
	needs_planner
	build_both
	counted 1 150
	gmon report --json >out 2>err
	expect_json "the first row" '.functions | max_by(.self_seconds) | "\(.name) \(.calls >= 150000)"' '"memcpy true"'
}

test_a_gate_on_malloc() {
	local status=0
	needs_planner
	build_both
	gmon run -q --no-names --count -o before -- ./app 10000
	gmon run -q --no-names --count -o same -- ./app 10000
	gmon run -q --no-names --count -o more -- ./app 15000
	gmon diff --fail-over calls=10% -f malloc before same >out 2>err
	gmon diff --fail-over calls=10% -f malloc before more >out 2>err || status=$?
	expect_equal status $status 3
	expect_text <(cat out err) 'malloc.*10,?110.*15,?110'
}

test_a_gate_on_calls_that_go_through_a_pointer() {
	needs_planner
	build_both
	gmon run -q --no-names --count -o direct -- ./app 1 400
	exits_with 0 diff --fail-over calls=10% -f memcpy direct direct
	gmon run -q --no-names --count -o indirect -- ./app 1 -300
	exits_with 1 diff --fail-over calls=10% -f memcpy indirect indirect
	expect_text <(cat out err | tr -s '\n ' ' ') 'not counted, as from copies_by_pointer'
}

test_a_gate_on_a_run_that_is_too_short_to_show_such_calls() {
	needs_planner
	cat >app.c <<-'EOF'
		#include <unistd.h>
		#ifdef POINTER
		pid_t (*volatile ask)(void) = getppid;
		#else
		#define ask getppid
		#endif
		int main(void) { for (int i = 0; i < CALLS; i++) ask(); return !(getpid() + getppid()); }
	EOF
	compile app gcc -DCALLS=10 app.c
	gmon run -q --count -o direct -- ./app
	compile app gcc -DCALLS=50 -DPOINTER app.c
	gmon run -q --count -o indirect -- ./app
	exits_with 0 diff --fail-over calls=10% -f getppid direct direct
	exits_with 0 diff --fail-over calls=10% -f getpid direct indirect
	exits_with 1 diff --fail-over calls=10% -f getppid direct indirect
	expect_text <(cat out err | tr -s '\n ' ' ') 'getppid: the program takes its address'
}

test_the_profile_lists_imports_whose_address_is_taken() {
	local flags
	needs_planner
	for flags in '-fPIE -pie' '-fno-pie -no-pie'; do
		# shellcheck disable=SC2086 # several words
		compile app gcc -fno-builtin $flags -x c - <<-'EOF'
			#include <unistd.h>
			pid_t (*in_data)(void) = getppid, (*volatile in_code)(void);
			int main(void) { in_code = getpgrp; return !(in_data() + in_code() + getpid()); }
		EOF
		gmon run -q --no-names --count -- ./app
		gmon dump gmon.data/*.gmon >out
		expect_equal "with $flags" "$(sed -n 's/^import .*taken=\([01]\).*name="\?\(getp[a-z]*\).*/\2 \1/p' out | sort | xargs)" \
			'getpgrp 1 getpid 0 getppid 1'
	done
}

test_compare_counts_nothing_of_its_own_shell() {
	needs_planner
	gcc -x c - -o app <<<'int main(void) { return 0; }'
	gmon compare -q --count --warmup 0 --runs 1 ./app ./app >out 2>err
	gmon compare -q --count --warmup 0 --runs 1 --json gmon.compare/after.pack 'A=1 ./app' >out 2>err
	expect_equal "change in calls" "$(jq '.whole | [.calls_before > 0, .calls_after - .calls_before]' -c out)" '[true,0]'
}
