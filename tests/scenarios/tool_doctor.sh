# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon doctor, and the same advice from gmon run and gmon report.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# expect_findings KINDS ARGUMENT... leaves the text in ./advice.
expect_findings() {
	expect_equal findings "$(gmon doctor --json "${@:2}" | jq -r '.warnings[].kind' | sort -u | xargs)" "$1"
	gmon doctor "${@:2}" >advice 2>err
	expect_equal "standard error" "$(cat err)" ""
}

# all_say PATTERN ARGUMENT... expects it in ./advice, from a run of ./app, and from its report.
all_say() {
	expect_text advice "$1"
	gmon run -- ./app "${@:2}" >out 2>err
	expect_text err "$1"
	gmon report --all >out 2>err || true
	expect_text err "$1"
}

# link_app ARGUMENT... links ./app with the library.
link_app() { "${CROSS}gcc" -pthread "$@" -o app "-L$libdir" "-Wl,-rpath,$libdir" -lgmon; }

test_nothing_is_wrong() {
	needs_reader
	for how in pie no-pie static archive clang; do
		build endings $how
		expect_findings '' app
	done
	expect_text advice 'Nothing is wrong'
	if [[ $("${CROSS}gcc" -dumpmachine) == x86_64* ]]; then
		build mishaps no-pie -mcmodel=large
		expect_findings '' app
	fi
	for how in pie:no-names 'glibc:glibc-runtime no-names'; do
		build mishaps "${how%:*}" -s
		expect_findings "${how#*:}" app
	done
}

test_no_pg_at_all() {
	profile mishaps plain plain
	expect_findings no-pg ./app
	expect_text advice 'neither compiled nor linked with -pg'
	gmon report >out 2>err
	expect_equal "words on counts that nobody asked for" "$(cat out err | grep -c 'call counts' || true)" 0
}

test_not_linked_with_pg() {
	needs_tool
	compile app.o gcc -c -pg "$tests/programs/mishaps.c"
	gcc -pthread app.o -o app
	expect_findings not-linked-with-pg ./app
	expect_text advice 'compiled with -pg but not linked with it'
	refused 'compiled with -pg but not linked with it' report ./app
	gmon run -- ./app plain 2>err
	expect_text err 'compiled with -pg but not linked with it'
	strip app
	expect_findings 'no-names not-linked-with-pg' ./app
	printf '%s\n' '#include <sys/gmon.h>' 'void start(void) { monstartup(0, 1); }' >start.c
	gcc -pthread app.o start.c -o app
	expect_findings '' ./app
}

test_not_compiled_with_pg() {
	needs_tool
	compile app.o gcc -c "$tests/programs/mishaps.c"
	link_app -pg app.o
	expect_findings no-calls ./app
	all_say 'linked with -pg but not compiled with it' plain
}

# A project with most of its code in a library, whose CMakeLists.txt has $1 before it and $2 after.
build_project() {
	{ echo 'volatile int sum;' && printf 'void part%d(void) { sum++; }\n' {1..9}; } >parts.c
	echo 'void part1(void); int main(void) { part1(); return 0; }' >main.c
	printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(app C)' 'find_package(libgmon REQUIRED)' "$1" \
		'add_library(parts STATIC parts.c)' 'add_executable(app main.c)' 'target_link_libraries(app PRIVATE parts)' "$2" >CMakeLists.txt
	cmake -B . "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_BUILD_RPATH=$libdir" >out
	cmake --build . >out
}

slow_cmake_recipe() {
	needs_tool
	needs cmake "$tests/../doc/recipes.md"
	build_project '' 'target_link_libraries(app PRIVATE libgmon::gmon)'
	expect_findings partly-compiled-with-pg ./app
	all_say 'only 1 of the 10 functions in .*app were compiled with -pg'
	build_project "$(grep '^libgmon_profile_project' "$tests/../doc/recipes.md")" ''
	expect_findings '' ./app
	app=app run_quietly
	app=app expect_calls part1 1
}

test_own_atexit() {
	needs_tool
	build mishaps pie -DOWN_ATEXIT
	expect_findings not-written ./app
	all_say 'defines its own __cxa_atexit' plain
	expect_findings 'no-profile not-written' ./app gmon.data
}

test_chroot() {
	needs_tool
	local as_root=(unshare --user --map-root-user)
	"${as_root[@]}" true || skip "needs namespaces"
	build mishaps pie -DCHROOT
	expect_findings not-written ./app
	expect_text advice 'can call chroot'
	mkdir root
	"${as_root[@]}" gmon run -- ./app jailed root 2>err
	expect_text err 'no profile of ./app .*can call chroot'
	refused 'no profile of app: it can call chroot' report gmon.data
	expect_equal "calls in the new root" "$(reported calls leaf "root/$PWD/gmon.data")" 10
}

test_libraries_without_a_file() {
	needs_tool
	build mishaps pie
	local how
	for how in 'deleted:No such file|deleted' in_memory:memfd; do
		compile libspin.so gcc -shared -fPIC "$tests/programs/mishaps.c"
		gmon run -- env -u GMON_HANDOVER ./app "${how%:*}" ./libspin.so 2>run.err
		gmon report >out 2>report.err
		gmon doctor ./app gmon.data >advice
		for file in run.err report.err advice; do expect_text $file "cannot name the functions in .*(${how#*:})"; done
	done
}

test_zstd_debug_sections() {
	needs_tool
	build mishaps pie
	objcopy --compress-debug-sections=zstd app || skip "needs an objcopy with zstd"
	gmon run -q -- ./app plain
	# elfutils can read them from 0.189 on, if it was built to.
	if gmon report --lines --all 2>/dev/null | grep -E '(mishaps\.c|subject\.h):[0-9]' >out; then
		expect_findings '' ./app
	else
		expect_findings no-lines ./app
		all_say 'compressed with zstd' plain
	fi
}

test_programs_that_cannot_be_preloaded() {
	needs_reader
	build mishaps plain -static
	expect_findings 'no-pg not-loaded' ./app
	expect_text advice 'statically linked'
	build mishaps glibc
	expect_findings glibc-runtime ./app
	build mishaps pie -Wl,--no-as-needed -lc
	expect_findings glibc-runtime ./app
	expect_text advice 'with -lc before -lgmon'
	printf '#!/bin/sh\n' >script
	expect_findings script ./script
}

test_file_capabilities() {
	needs_tool
	needs setcap
	build mishaps pie
	setcap cap_net_bind_service+p app || skip "needs the right to set capabilities"
	# Root has them already, so the loader treats it as usual.
	expect_findings '' ./app
	cp "$prefix/bin/gmon" .
	setpriv --reuid 65534 ./gmon doctor ./app >advice
	expect_text advice 'it has file capabilities'
}

test_missing_profiles_and_bad_operands() {
	needs_reader
	build mishaps pie
	: >empty
	expect_findings no-profile app nowhere
	expect_findings no-profile app empty
	refused 'cannot examine nowhere: No such file' doctor nowhere
	refused 'cannot examine .*empty: it is not an ELF file' doctor empty
	compile app.o gcc -c -pg "$tests/programs/mishaps.c"
	refused 'cannot examine .*app.o: it is an object file' doctor app.o
}

test_target_that_would_be_misread() {
	needs_reader
	build mishaps pie
	run_quietly plain
	# e_machine becomes EM_PPC64, and e_flags stays 0, which means ELFv1.
	printf '\x15' | dd of=app bs=1 seek=18 conv=notrunc status=none
	refused 'ppc64 ELFv1' report app gmon.out
	refused 'ppc64 ELFv1' gprof app gmon.out
	refused 'ppc64 ELFv1' doctor app
}

test_a_library_that_is_not_found() {
	needs_tool
	echo 'int main(void) { return 0; }' >main.c
	functions libgone.so gone
	gcc -pg main.c -o app -Wl,--no-as-needed -L. -lgone "-L$libdir" -lgmon
	LD_LIBRARY_PATH='' expect_findings no-library app
	expect_text advice 'cannot start: the loader does not find libgone.so'
	[[ $(LD_LIBRARY_PATH='' ldd app) != *'libgmon.so.0 => not'* ]] || expect_text advice 'does not find libgmon.so.0'
	LD_LIBRARY_PATH=.:$libdir expect_findings '' app
}

# A file that is only looked at may come from anywhere.
test_a_programs_own_loader_is_not_run() {
	needs_tool
	echo '#include <fcntl.h>
		int main(void) { return creat("ran", 0666) < 0; }' | gcc -x c -static - -o ld-linux-fake
	echo 'int main(void) { return 0; }' | gcc -x c - -o app "-Wl,--dynamic-linker=$PWD/ld-linux-fake"
	gmon doctor ./app >out 2>&1 || true
	expect_text out app
	[[ ! -e ran ]] || fail "gmon doctor ran the loader"
}
