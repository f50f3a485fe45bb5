# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Lines, inlined code and sources, as linkers and build systems leave them.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# Writes 1.gmon, with a sample at every byte of FUNCTION in ./app.
sample_all_of() {
	"${CROSS}nm" -S -t d app | awk -v name="$1" -v path="$PWD/app" '$4 == name {
		printf "1 100 1 0 0 0 1000|app|host\n2|%s\n3 1 100|app\n", path
		for (i = 0; i < $2; i++) print "4 0 1", $1 + i
		for (i = 1; i <= $2; i++) print "5 1", i, "0 1"
	}' | detail_file >1.gmon
}

# The function, file, line and time of each line of ./app's FUNCTION, with inlined ones apart.
lines_of() {
	sample_all_of "$1"
	gmon report --json --lines --inline --all "${@:2}" 1.gmon 2>err |
		jq -r '.functions[] | "\(.name) \(.file // "" | sub(".*/"; "")) \(.line) \(.self_seconds * 1000 | round)"' | sort
}

# Makes a.c, whose 16 KiB of unused functions would cover main if they began at address 0.
write_sources() {
	local n
	{
		echo 'volatile long sink;'
		echo 'static inline void dropped(long x) { sink += x; sink ^= sink >> 3; }'
		for n in {1..30}; do
			echo "void unused$n(long x) {" && printf "if (sink) dropped(x * $n + %d);\n" {1..9} && echo '}'
		done
		echo 'static inline void inner(long x) { sink -= x; if (sink & 1) sink *= x; }'
		echo 'int main(int count, char **words) {'
		printf 'for (int i = 0; i < count; i++) inner(i + %d);\n' {1..4}
		echo 'return !words; }'
	} >a.c
	echo 'static inline int twice(int x) { return 2 * x; } int first(int x) { return twice(x) + 1; }' >b.c
}

link_app() { "${CROSS}gcc" "$@" -o app; }

slow_dropped_code_has_no_lines() {
	local flags linker expected
	needs_tool
	needs ld.gold ld.lld
	write_sources
	for flags in -gdwarf-4 '-gdwarf-5 -ffunction-sections'; do
		# shellcheck disable=SC2086
		compile a.o gcc -c $flags a.c
		link_app a.o
		expected=$(lines_of main)
		[[ $expected == *'inner a.c 333 '* ]] || fail "no inlined code in: $expected"
		for linker in bfd gold lld; do
			link_app a.o -fuse-ld=$linker -Wl,--gc-sections
			expect_equal "lines with $linker and $flags" "$(lines_of main)" "$expected"
		done
	done
}

# Two functions are folded within a unit, and a third from another.
test_folded_code_has_one_functions_lines() {
	local linker name
	needs_tool
	needs ld.gold ld.lld
	for name in red blue green; do
		printf '%s\n' "static inline int in_$name(int x) {" 'return x * x + 7; }' \
			"__attribute__((noipa)) int $name(int x) {" "return in_$name(x) / x; }" >$name.c
	done
	cat red.c blue.c - >a.c <<<'int green(int); int main(int n, char **v) { return red(n) + blue(n) + green(n) + !v; }'
	compile a.o gcc -c -ffunction-sections -fno-ipa-icf a.c
	compile b.o gcc -c -ffunction-sections green.c
	for linker in gold lld; do
		link_app a.o b.o -fuse-ld=$linker -Wl,--icf=all
		expect_equal "lines with $linker" "$(lines_of red | cut -d' ' -f1-3 | xargs)" 'in_red a.c 2 red a.c 4'
	done
}

# split COMPILER FLAG... builds ./app from two units, and sets $expected from a build that is not split.
split() {
	"$1" -O2 -g "${@:2}" -gno-split-dwarf -c b.c a.c
	link_app b.o a.o
	expected=$(lines_of main)
	[[ $expected == *'inner a.c 333 '* ]] || fail "no inlined code in: $expected"
	"$1" -O2 -g "${@:2}" -c b.c a.c
	link_app b.o a.o
}

slow_split_dwarf_in_a_package() {
	local expected
	needs_tool
	needs dwp clang llvm-dwp
	write_sources
	split gcc -gdwarf-4 -gsplit-dwarf
	dwp -o app.dwp b.dwo a.dwo
	rm ./*.dwo
	expect_equal "gcc's lines" "$(lines_of main)" "$expected"
	for version in 4 5; do
		split clang -gdwarf-$version -gsplit-dwarf
		mv app.dwp stale.dwp
		llvm-dwp -o app.dwp b.dwo a.dwo
		rm ./*.dwo
		expect_equal "clang's lines in DWARF $version" "$(lines_of main)" "$expected"
	done
	mkdir debug
	mv app.dwp debug
	mv stale.dwp app.dwp
	[[ $(lines_of main) != *inner* ]] || fail "another build's package was used"
	expect_text err 'inlined code in .*app is not told apart.*a.dwo.*--debug-dir'
	expect_equal "lines with --debug-dir" "$(lines_of main --debug-dir debug)" "$expected"
}

slow_split_dwarf_in_the_objects() {
	local expected version
	needs_tool
	needs clang
	write_sources
	for version in 4 5; do
		split clang -gdwarf-$version -gsplit-dwarf=single
		expect_equal "lines in DWARF $version" "$(lines_of main)" "$expected"
	done
}

test_split_dwarf_with_type_units() {
	local expected
	needs_tool
	write_sources
	echo 'struct pair { int a, b; } pair; struct one { int a; } one;' >>a.c
	split gcc -gdwarf-5 -gsplit-dwarf -fdebug-types-section
	expect_equal lines "$(lines_of main)" "$expected"
}

text_of_main() { gmon annotate --json main "$@" 2>err | jq -r '[.lines[].text // empty | select(test("return"))] | join("")'; }

# mapped_build PREFIX builds in project/build, and leaves ./app with 1.gmon.
mapped_build() {
	mkdir -p project/{src,build}
	printf '%s\n' 'void helper(void) {}' 'int main(void) {' 'return 42; }' >project/src/a.c
	(cd project/build && "${CROSS}gcc" -g "-ffile-prefix-map=${PWD%/*}=$1" "${PWD%/*}/src/a.c" -o app)
	ln -sf project/build/app app
	sample_all_of main
}

test_sources_with_a_mapped_prefix() {
	local mapped
	needs_reader
	# Another file of that name must not be taken for it.
	mkdir src
	printf '%s\n' 'int other(void) {' 'return 0; }' | tee a.c >src/a.c
	for mapped in . /nowhere/project-1.0; do
		mapped_build $mapped
		expect_equal "text under $mapped" "$(text_of_main 1.gmon)" 'return 42; }'
	done
}

test_source_dir() {
	local format
	needs_reader
	mapped_build /nowhere
	mv project/src 'my sources'
	expect_equal "text when lost" "$(text_of_main 1.gmon)" ''
	expect_text err 'cannot read /nowhere/src/a.c.*--source-dir'
	expect_equal text "$(text_of_main --source-dir 'my sources/' 1.gmon)" 'return 42; }'
	refused 'cannot use --source-dir absent: No such' annotate --source-dir absent main 1.gmon
	gmon pack -o bare.pack 1.gmon 2>err
	touch -d '1 minute' 'my sources/a.c'
	gmon pack --source-dir 'my sources' -o whole.pack bare.pack 2>err
	expect_text err 'a.c is newer than the binary'
	gmon export -f html --source-dir 'my sources' 1.gmon >page 2>err
	expect_text page 'return 42'
	for format in callgrind pprof firefox; do
		gmon export -f $format --source-dir 'my sources' bare.pack 2>err | gzip -cdf >out
		grep -qaF "$(pwd -P)/my sources/a.c" out || fail "$format does not name the file"
	done
	rm -r 'my sources'
	expect_equal "text in the pack" "$(text_of_main whole.pack)" 'return 42; }'
	expect_text err 'a.c is newer than the binary'
}

test_another_programs_source() {
	local mapped
	needs_reader
	for mapped in . /nowhere; do
		mapped_build $mapped
		gmon annotate main 1.gmon >out 2>err
		expect_text out 'src/a.c, read from /.*/project/src/a.c$'
		printf '%s\n' '/* Another program. */' 'int main(void) {' 'return 7; }' >project/src/a.c
		mkdir -p src
		cp project/src/a.c src
		expect_equal "text under $mapped" "$(text_of_main 1.gmon)" ''
		expect_text err "cannot read .*a.c: .* another program's"
	done
}

test_source_dir_comes_before_saved_text() {
	needs_reader
	mapped_build /nowhere
	gmon pack -o a.pack 1.gmon 2>err
	sed -i s/42/43/ project/src/a.c
	expect_equal "saved text" "$(text_of_main a.pack)" 'return 42; }'
	expect_equal "given text" "$(text_of_main --source-dir project a.pack)" 'return 43; }'
	mkdir empty
	expect_equal "text that is not given" "$(text_of_main --source-dir empty a.pack)" 'return 42; }'
}
