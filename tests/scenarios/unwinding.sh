# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Walking stacks through code without unwind tables, and knowing whether a walk was whole.

without_tables=(-fno-asynchronous-unwind-tables -fno-unwind-tables -g0)
target_cpu=$("${CROSS}gcc" -dumpmachine | cut -d- -f1)

# build_walker COMPILER FLAG... builds the library so, and ./app with the unwinder in it.
build_walker() {
	local root=$tests/..
	needs "$root/configure.ac"
	compile libtableless.so "$1" -shared -fPIC -Wl,-z,now "${without_tables[@]}" "${@:2}" "$tests/programs/tableless.c"
	[[ ! -e app ]] || return 0
	compile walker.o gcc -O1 -g0 -r -ffunction-sections -fno-omit-frame-pointer "-I$root" "-I$root"/{base/os,profil/unwind}"/$target_cpu" \
		"$tests/programs/walker.c" "$root"/profil/unwind/{,"$target_cpu"/}*.c "$root"/base/{os/{loader,peek,seccomp_filter,sys},process/stub_areas,util/tally,util/vector}.c
	# On aarch64, glibc's unwind entry for lazy binding is 16 bytes short.
	build "$PWD/walker.o" plain -Wl,--gc-sections,-z,now -L. -ltableless "-Wl,-rpath,$PWD"
}

# expect_walks MODE LEAST MOST: that many of 300 are whole, and the rest are known to be cut short.
expect_walks() {
	local whole cut_short wrong
	run_quietly "$1"
	read -r whole cut_short wrong <out
	expect_equal "wrong walks from $1" "$wrong" 0
	expect_between "whole walks from $1" "300 * $whole / ($whole + $cut_short)" "$2" "$3"
}

slow_every_kind_of_stack_ends_whole() {
	build_walker gcc
	for start in direct thread makecontext start-up; do expect_walks $start 297 300; done
	[[ $target_cpu != aarch64 ]] || expect_walks vectors 297 300
}

slow_frame_pointers_are_followed() {
	needs clang
	for compiler in gcc clang; do
		build_walker $compiler -fno-omit-frame-pointer
		for start in leaf nested callback generated pointer-to-leaf pointer-to-nested; do
			expect_walks $start 290 300
		done
		expect_walks brief 200 300
	done
}

# The register still holds the caller's frame pointer, which would lead past that caller.
slow_no_frame_pointer_is_no_guess() {
	build_walker gcc -fomit-frame-pointer
	for start in nested pointer-to-nested callback; do expect_walks $start 0 10; done
	expect_walks leaf 290 300
}

test_time_reaches_the_caller() {
	compile libone.so gcc -shared -fPIC "${without_tables[@]}" -fno-omit-frame-pointer -DNAME=in_one -DCALLS=1 "$tests/programs/plugin.c"
	build host
	run_quietly 1 200 ./libone.so
	expect_seconds visit 0.2
}

test_program_without_tables() {
	needs_reader
	build outside pie "${without_tables[@]}" -fno-omit-frame-pointer
	run_quietly GMON_DETAIL=gmon.data in_handler
	expect_near "main's total" "$(reported total_seconds main)" 0.4
}

# The note ends with the features' bits and padding: 1 is BTI, 2 is PAC and 4 is GCS.
test_aarch64_assembly_is_marked() {
	local root=$tests/.. source sources
	needs aarch64-linux-gnu-gcc "$root/configure.ac"
	sources=("$root"/{base/os,mcount}/aarch64/*.S "$root"/mcount/*.S)
	for source in "${sources[@]}"; do
		aarch64-linux-gnu-gcc -c "-I$root" "-I$root"/{base/os,mcount}/aarch64 "$source" -o one.o
		aarch64-linux-gnu-objcopy --dump-section .note.gnu.property=note one.o
		expect_equal "the marks of $source" "$(tail -c 8 note | od -An -tu4 | xargs)" "7 0"
		aarch64-linux-gnu-objdump -d one.o >code
		expect_text code '\.text'
		expect_equal "returns by another register" "$(awk '$3 == "ret" && NF > 3' code)" ""
	done
}
