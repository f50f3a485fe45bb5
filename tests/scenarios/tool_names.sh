# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The names that functions are shown under, and found by.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# expect_found PATTERNS NAMES [OPTION...]; NAMES are in order, with ' / ' between.
expect_found() {
	expect_equal "functions for '$1'" \
		"$(gmon annotate --json "${@:3}" "$1" 2>err | jq -r '[.functions[].display] | sort | join(" / ")')" "$2"
}

# Ada's symbols could be C's, so its files' names decide.  Overloads differ only in their lines.
test_ada() {
	cat >step.c <<-'END'
		#line 1 "physics.adb"
		__attribute__((noipa)) void physics__step(void) { __asm__(""); }
		__attribute__((noipa)) void physics__step__2(void) { __asm__(""); }
		__attribute__((noipa)) void nested(void) __asm__("physics__fill.203.constprop.0");
		void nested(void) { __asm__(""); }
		int main(void) { physics__step(); physics__step__2(); nested(); }
	END
	profile ./step.c glibc
	expect_found physics.step 'physics.step (physics.adb:1) / physics.step (physics.adb:2)'
	expect_found fill physics.fill.constprop.0
}

test_lambdas_and_full_names() {
	cat >lambdas.cc <<-'END'
		template <class T> __attribute__((noipa)) void put(T) { __asm__(""); }
		int main() { [] { put(1); }();
			[] { put(1.0); }(); __asm__(""); }
	END
	profile ./lambdas.cc glibc
	expect_found 'put<int>' 'void put<int>(int)' --full-names
	expect_equal "lambdas" "$(gmon annotate --json 'main::*operator()' 2>err | jq '[.functions[].display] | unique | length')" 2
	refused "matches 'zzzzzz'$" annotate zzzzzz
}

test_two_statics_of_one_name() {
	local name
	needs_tool
	for name in one two; do
		echo "__attribute__((noipa)) static void helper(void) { __asm__(\"\"); } void $name(void) { helper(); __asm__(\"\"); }" >$name.c
	done
	echo 'void one(void), two(void); int main(void) { one(); two(); }' >main.c
	for name in -g -g0; do
		build ./main.c glibc $name one.c two.c
		gmon run -q -- ./app
		expect_found helper 'helper (one.c) / helper (two.c)'
	done
}

test_folded_functions_show_every_name() {
	needs_tool
	cat >twins.c <<-'END'
		__attribute__((noipa)) int red(int x) { return x * 3 + 1; }
		__attribute__((noipa)) int blue(int x) { return x * 3 + 1; }
		int main(void) { return red(1) - blue(1); }
	END
	build ./twins.c gold -ffunction-sections -Wl,--icf=all
	gmon run -q -- ./app
	rm app
	expect_found red 'red | blue'
	expect_found blue 'red | blue'
	expect_equal calls "$(reported calls red)" 2
}

# The later of two entries for one address holds.
test_jit_map() {
	needs_tool
	profile outside plain generated $'%p 40 replaced\r\nnot an entry\n\n%p 40 JS:*spin a.js:1\r\n'
	rm "$(cat out)"
	expect_near "seconds in the JIT's code" "$(reported self_seconds 'JS:*spin a.js:1')" 0.4
}

# A call of the file's own IFUNC goes through a stub whose relocation has no symbol.
test_stub_of_an_ifunc() {
	needs_reader
	cat >app.c <<-'END'
		static void plain(void) {}
		static void (*_choose(void))(void) { return plain; }
		static void chosen(void) __attribute__((ifunc("_choose")));
		int main(void) { chosen(); }
	END
	build ./app.c plain
	local stub
	stub=$("${CROSS}objdump" -d app | awk '/^[0-9a-f]+ <\*ABS\*.*@plt>:/ { print $1 }')
	printf '1 100 1 0 0 0 1000|app|host\n2|%s\n3 1 100|app\n4 0 1 %d\n5 1 1 0 100\n' "$PWD/app" $((16#$stub)) | detail_file >1.gmon
	expect_equal seconds "$(reported self_seconds chosen@plt 1.gmon)" 0.1
}

# displays SYMBOL... prints how functions with those symbols are shown.
displays() {
	functions app main "$@"
	printf 'calls main;%s 1\n' "$@" | made_up one/1.gmon app
	gmon report --json --sort name one 2>err | jq -r '.functions[] | select(.calls > 0).display'
}

# doubled LEVELS prints a type that is twice as long at each level, after two earlier substitutions.
doubled() {
	local level digits=({0..9} {A..Z})
	printf 1PI
	for ((level = 1; level < $1; level++)); do printf S0_I; done
	printf iiE
	for ((level = 1; level < $1; level++)); do printf 'S%s_E' "${digits[level / 36]#0}${digits[level % 36]}"; done
}

slow_very_long_names() {
	needs_reader
	ulimit -S -s 1024
	expect_equal "many arguments" "$(displays "_Z4wideIJ$(printf '6PolicyILi%dEE' {1..300})EEvv")" 'wide<>'
	expect_equal "too many to print" "$(displays "_ZN2ns4hugeIJ$(printf '1AILi%dEE' {1..9000})EE3runEv")" 'ns::huge<>::run'
	expect_equal "deeply nested" "$(displays "_Z4deepI$(printf 'P%.0s' {1..50000})iEvv")" 'deep<>'
	ulimit -S -t 20
	expect_equal "terabytes in print" "$(displays "_Z5twiceI$(doubled 40)Evv")" 'twice<>'
	expect_equal "a search that prints nothing" "$(displays "_Z4packIDp$(doubled 40)Evv")" 'pack<>'
}

# Stripped assembly without unwind entries: two functions that are called, and one by its address.
test_code_in_no_known_function() {
	local name
	needs_reader
	cat >app.c <<-'END'
		#define BODY(name) ".balign 16\n" #name ": .fill 600, 1, 0\n"
		__asm__(".text\n" BODY(one) BODY(two) BODY(three));
		__attribute__((visibility("hidden"))) void one(void), two(void), three(void);
		void (*volatile pointer)(void);
		int main(void) { one(); two(); pointer = three; }
	END
	build ./app.c plain
	"${CROSS}nm" -n -t d app | awk '$3 ~ /^(one|two|three)$/ { print $1 + 0 }' >starts
	"${CROSS}strip" app
	mkdir one
	{
		printf '1 100 1 0 0 0 1000|app|host\n2|%s\n3 1 100|app\n' "$PWD/app"
		awk '{ for (i = 0; i < 600; i += 100) print "4 0 1", $1 + i }' starts
		printf '5 1 %d 0 10\n' {1..18}
		echo '7 180|stacks-cut|lack their callers'
	} | detail_file >one/1.gmon
	gmon pack -o one.pack one 2>err
	for name in one one.pack; do
		gmon report --json $name >out 2>err
		expect_json rows '[.functions[].self_seconds * 1000 | round]' '[60,60,60]'
		expect_text out "app\\+0x$(printf %x "$(tail -n 1 starts)")\""
		expect_text err 'lack their callers; most such code is in .*/app$'
	done
}

test_counted_functions_in_one_gap() {
	local level
	needs_reader
	cat >app.c <<-'END'
		volatile long sink;
		__attribute__((noipa)) void inner(void) { sink++; }
		__attribute__((noipa)) void outer(void) { inner(); inner(); sink++; }
		int main(void) { for (int i = 0; i < 1000; i++) outer(); }
	END
	for level in -O2 -Os; do
		build ./app.c pie $level -s -fno-asynchronous-unwind-tables -fno-unwind-tables
		run_quietly
		gmon pack -o app.pack app gmon.out 2>err
		{ gmon report --json app gmon.out && gmon report --json app.pack; } >out 2>err
		expect_json "calls at $level" '[.functions[].calls | select(. > 1)] | sort' '[1000,2000] [1000,2000]'
	done
}

test_hook_called_through_memory() {
	needs_tool
	needs clang
	[[ $("${CROSS}gcc" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
	echo '__attribute__((noinline)) void f(void) { __asm__ volatile(""); } int main(void) { f(); }' >app.c
	clang -O2 -pg -mcmodel=large app.c -o app
	./app
	gmon report --json app gmon.out >out 2>err
	expect_json calls '.functions[] | select(.name == "f") | .calls' 1
	expect_no_text err 'another program'
}

test_a_name_with_cold_in_it() {
	needs_tool
	[[ $("${CROSS}gcc" -dumpmachine) == x86_64* ]] || skip "needs x86-64"
	cat >app.c <<-'END'
		volatile long sink;
		void get(void) __asm__("app..cold_store..get");
		void get(void) { sink += sink * 3; }
		void (*volatile pointer)(void) = get;
		int main(void) { for (int i = 0; i < 1000; i++) pointer(); }
	END
	build ./app.c plain
	GMON_CACHE=$scratch/plans gmon run -q --count -- ./app 2>err
	[[ $(reported calls main) == 1 ]] || skip "needs --count"
	expect_equal calls "$(reported calls app..cold_store..get)" 1000
}

test_stacks_that_end_in_no_file() {
	needs_reader
	printf '%s\n' '1 100 1 0 0 0 1000|app|host' '3 1 100|app' '4 0 0 4096' '5 1 1 0 1' '7 1|stacks-cut|need tables' | detail_file >1.gmon
	gmon report --all 1.gmon >out 2>err
	expect_text err 'lack their callers.* JIT .* perf map'
	expect_text err 'there is only 1 sample,'
}

test_gmon_out_of_another_program() {
	local words command link
	needs_reader
	echo '__attribute__((noipa)) void f(void) { __asm__(PAD); } int main(void) { f(); __asm__(TAIL); }' >app.c
	for link in glibc pie static; do
		build ./app.c $link '-DPAD=""' '-DTAIL=""'
		run_quietly
		gmon report app gmon.out >out 2>err
		expect_no_text err 'another program'
		# The functions stay where they were.
		build ./app.c $link '-DPAD=""' '-DTAIL=".fill 400, 1, 0"'
		touch gmon.out
		gmon report --json app gmon.out >out 2>err
		expect_json warnings '[.warnings[].kind | select(. == "wrong-program")]' '["wrong-program"]'
	done
	for words in 'export -f folded' 'annotate *' 'pack -o out.pack' gprof; do
		read -ra command <<<"$words"
		GPROF=${CROSS}gprof gmon "${command[@]}" app gmon.out >out 2>err || true
		expect_text err 'gmon.out .* app: it is another program'
	done
	gmon report out.pack >out 2>err
	expect_text err 'another program'
}

test_json_has_the_linkers_spelling() {
	needs_reader
	functions app _ZN4shop4Cart3addEi
	echo 'runs _ZN4shop4Cart3addEi 5' | made_up gmon.data/app.gmon app
	exits_with 0 report --json
	expect_json names '.functions[0] | [.name, .symbol]' '["shop::Cart::add(int)","_ZN4shop4Cart3addEi"]'
}
