# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon annotate, and inlined code.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# on_line TEXT FIELD sums a field over the lines of ./listing that hold TEXT; null if none does.
on_line() { jq --arg text "$1" "[.lines[] | select(.text | contains(\$text)).$2] | add" listing; }

list() { gmon annotate --json "$@" >listing 2>err; }

check_lines() {
	profile inlining "$1" inlined
	list host
	expect_equal "calls of work" "$(on_line 'work(ms / 2)' calls)" 1
	expect_equal "calls from inlined code" "$(on_line 'tucked_in(ms)' calls)" 1000
	expect_near "the call's total" "$(on_line 'work(ms / 2)' total_seconds)" 0.15
	expect_near "the call's self time" "$(on_line 'work(ms / 2)' self_seconds)" 0
	expect_near "the inlined call's self time" "$(on_line 'tucked_in(ms)' self_seconds)" 0.3
	list --inline host
	expect_near "its self time with --inline" "$(on_line 'tucked_in(ms)' self_seconds)" 0
	expect_near "its total with --inline" "$(on_line 'tucked_in(ms)' total_seconds)" 0.3
	list tucked_in
	expect_equal "is inlined" "$(jq -c '[.functions[].inlined]' listing)" '[true]'
	expect_equal "calls of leaf" "$(on_line 'leaf();' calls)" 1000
	expect_near "a line of the inlined function" "$(on_line 'use_ms(ms)' total_seconds)" 0.3
}

test_lines() { check_lines glibc; }

test_lines_with_clang() { check_lines clang; }

test_other_kinds_of_debug_information() {
	local flag
	needs_tool
	cp "$tests"/programs/{inlining.c,subject.h} .
	for flag in -gdwarf-4 -gsplit-dwarf -gz -flto; do
		build ./inlining.c glibc $flag
		gmon run -q -- ./app inlined 0
		list tucked_in
		expect_equal "calls of leaf with $flag" "$(on_line 'leaf();' calls)" 1000
	done
}

test_text() {
	profile inlining glibc inlined 100
	gmon annotate host >out
	expect_text out '^in app: .* self, .* in total, called 1 time$'
	expect_text out '± *[0-9.]+ +1000 > +[0-9]+ +tucked_in\(ms\);$'
	expect_equal "the lines shown" "$(tail -n +6 out | sed -E 's/^.{45} *[0-9]+  //' | tr -d ' ')" \
		"$(sed -n '/^COUNTED void host/,/^}/p' "$tests/programs/inlining.c" | tr -d ' \t')"
}

test_instructions() {
	needs_tool
	profile inlining glibc inlined 100
	list --asm host
	expect_equal "calls by instruction" \
		"$(jq -c '[.lines[].instructions[] | select(.calls > 0) | [(.text | scan("<.*>")), .calls]] | sort' listing)" \
		'[["<leaf>",1000],["<work>",1]]'
	expect_between "self time on no instruction" \
		"$(jq '.functions[0].self_seconds - ([.lines[].instructions[].self_seconds] | add)' listing)" -1e-9 1e-9
	OBJDUMP=./absent refused 'cannot run ./absent.*binutils' annotate --asm host
}

test_recursion_counts_a_sample_once() {
	profile inlining glibc recursive
	list recurse
	expect_equal "recursive calls" "$(on_line 'recurse(depth - 1)' calls)" 50
	expect_near "their total" "$(on_line 'recurse(depth - 1)' total_seconds)" 0.2
}

test_which_lock_was_waited_for() {
	needs_tool
	build inlining glibc
	gmon run -q --clock wall -- ./app locks >out
	list take_both
	expect_within "waiting for the held lock" "$(on_line '(&held_lock)' total_waiting_seconds)" "$(cat out)" 0.15
	expect_near "waiting for the free one" "$(on_line '(&free_lock)' total_waiting_seconds)" 0
	gmon annotate take_both >out 2>err
	expect_text out 'of it waiting'
}

test_gmon_out() {
	needs_reader
	build inlining
	run_quietly inlined 200
	list host app gmon.out
	expect_equal calls "$(on_line 'tucked_in(ms)' calls)" 1000
	expect_near "self time" "$(on_line 'tucked_in(ms)' self_seconds)" 0.2
	expect_equal total "$(on_line 'tucked_in(ms)' total_seconds)" null
}

# Saved on Windows, with a byte order mark and a terminal's escape in a comment.
test_source_as_people_save_it() {
	needs_tool
	mkdir sub
	printf '\357\273\277%s\r\n' '__attribute__((noipa)) void leaf(void) { __asm__(""); }' >app.c
	printf '%s\r\n' 'int main(void) {' $'\tleaf(); /* \033[2J \351 */' $'\treturn 0; }' >>app.c
	build sub/../app.c glibc
	gmon run -q -- ./app
	list main
	expect_equal file "$(jq -r '.lines[0].file' listing)" "$(pwd -P)/app.c"
	expect_equal line "$(on_line 'leaf();' line)" 3
	gmon annotate main,leaf >out 2>err
	expect_text out ' 3      leaf\(\); /\* \\x1b\[2J \\xe9 \*/$'
	expect_text out ' 1  __attribute__'
}

test_says_what_is_missing() {
	needs_tool
	cp "$tests"/programs/{inlining.c,subject.h} .
	build ./inlining.c glibc
	touch -d '1 minute' inlining.c
	gmon run -q -- ./app inlined 0
	list host
	expect_text err 'inlining.c is newer than the binary'
	rm inlining.c
	list host
	expect_text err 'cannot read .*inlining.c'
	expect_equal "calls by number" "$(jq '[.lines[].calls] | add' listing)" 1001
	refused "matches 'hots'; did you mean 'host'" annotate hots
	build inlining glibc -g0
	gmon run -q -- ./app inlined 0
	list host
	expect_text err 'host has no source lines; compile it with -g'
}
