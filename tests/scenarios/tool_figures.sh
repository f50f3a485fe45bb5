# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon report's intervals, costs per call and remarks.  Made-up profiles have exact answers.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

start() {
	needs_reader
	functions app main heavy light tiny shared unseen
}

test_intervals_and_digits() {
	start
	made_up gmon.data/1.gmon app <<-END
		runs main;heavy 123456
		runs main;light 437
		runs main;tiny 1
		runs main;shared 400 1 40000
		calls main;unseen 7
	END
	gmon report --json >out
	# 1.92 + sqrt(3.84 n + 1.92 ^ 2) samples, each of which is 100 of the usual ones for "shared".
	expect_json errors '.functions[] | select(.name != "main") | .self_error_seconds' '0.6906 0.04294 0.6286 0.004665 0.005066'
	gmon report --all >out
	expect_text out '^ *123\.5 ±0\.7 +99\.3% .* heavy$'
	expect_text out '^ *0\.44 ±0\.05 +0\.4% .* light$'
	expect_text out '^ *0\.4 ±0\.7 .* shared$'
	expect_text out '^ *<0\.006 +<0\.006 +7 .* unseen$'
	expect_equal "lines over 100 columns" "$(LC_ALL=C.UTF-8 grep -c '.\{101\}' out || true)" 0
	gmon report --lines --json >out
	expect_json "by line" '.functions[0] | [.self_error_seconds, .total_error_seconds, .self_seconds_per_call]' '[0.6906,null,null]'
}

test_cost_per_call() {
	start
	made_up gmon.data/1.gmon app <<-END
		runs main;heavy;shared 800
		runs main;heavy;shared;tiny 100
		runs main;light;shared 100
		calls heavy;shared 1
		calls light;shared 99
	END
	gmon report --json --arcs >out
	expect_json "by function" '.functions[] | select(.name == "shared") |
		[.calls_exact, .self_seconds_per_call, .total_seconds_per_call, .total_error_seconds_per_call]' '[true,0.009,0.01,0.0006393]'
	expect_json "uncounted" '.functions[] | select(.name == "tiny") | [.calls_exact, .self_seconds_per_call]' '[false,null]'
	expect_json "by caller" '.arcs[] | select(.callee == "shared") | [.caller, .self_seconds_per_call, .total_seconds_per_call]' \
		'["heavy",0.8,0.9] ["light",0.00101,0.00101]'
	gmon report --all >out
	expect_text out ' 100 +9\.0 ±0\.7 ms +10\.0 ±0\.7 ms +shared$'
	expect_text out ' 1 +800 ±60 ms +900 ±70 ms +called by heavy$'
	expect_text out ' 99 +1\.0 ±0\.3 ms +1\.0 ±0\.3 ms +called by light$'
}

test_counts_that_are_not_exact() {
	start
	for cause in 'lost calls 5' 'set ending 0'; do
		printf '%s\n' 'calls main;heavy 9' "$cause" | made_up 1.gmon app
		gmon report --json 1.gmon >out 2>err
		expect_json "$cause" '.functions[] | [.calls, .calls_exact]' '[9,false]'
	done
}

test_the_cost_of_the_hook() {
	start
	made_up 1.gmon app <<-END
		runs main;tiny 300
		runs main;heavy 700
		calls main;tiny 99999000
		calls main;heavy 1000
		set hook_ns 200000000
	END
	gmon report --json 1.gmon >out 2>err
	expect_json "cost and warning" '[.hook_seconds_per_call * 1e9, .warnings[].kind]' '[2,"hook-cost"]'
	gmon report --all 1.gmon >out 2>err
	expect_text out 'Counting took 2\.0 ±0\.3 ns a call'
	expect_text err 'took about 2 ns, which is large beside a call of tiny;'
	printf 'runs main;tiny 300\ncalls main;tiny 20000\nset hook_ns 200000000\n' | made_up 2.gmon app
	gmon report --json 2.gmon >out 2>err
	expect_json "the runtime's time among few calls" '[.hook_seconds_per_call, .warnings[].kind]' '[null]'
}

test_time_that_no_sample_saw() {
	start
	for extra in 1:0 5:1; do
		printf 'runs main;heavy 1000\nset extra_ns %d00000000\n' "${extra%:*}" | made_up 1.gmon app
		gmon report --json 1.gmon >out 2>err
		expect_json warnings '[.warnings[] | select(.kind == "unseen-time" and (.message | test("saw 33%")))] | length' "${extra#*:}"
	done
}

test_too_few_samples_for_any_row() {
	start
	printf 'runs main;%s 10\n' heavy light tiny shared | made_up 1.gmon app
	gmon report --json 1.gmon >out 2>err
	expect_json warnings '[.warnings[].kind]' '["few-samples"]'
	expect_text err 'more than 10 samples.*10 times as long'
}

test_what_the_profile_lacks() {
	start
	made_up 1.gmon app <<-END
		runs main;heavy 1000
		lost stacks-cut 250
		lost rate-cut 1
		set extra_ns -12000000
	END
	gmon report --json 1.gmon >out 2>err
	expect_json "share and warnings" '[.stacks_cut_share, .warnings[].kind]' '[0.25,"stacks-cut","rate-cut"]'
	gmon report --all 1.gmon >out 2>err
	expect_text out '^25% of the stacks were cut short'
	expect_text out ' in the profiler - 0\.01 s unexplained$'
	expect_no_text err 'call counts'
}

test_time_that_was_not_profiled() {
	needs_tool
	echo '#include "subject.h"
		int main(void) { use_ms(300); }' >bare.c
	compile bare gcc -static "-I$tests/programs" bare.c
	gmon run -q -- sh -c './bare; true' 2>err
	gmon report --json >out 2>err
	expect_near unprofiled "$(jq .balance.unprofiled_seconds out)" 0.3
	expect_json "the program" '[.warnings[].message | select(startswith("bare "))] | length' 1
	gmon report --all >out 2>err
	expect_text out '^Another 0\.3. s .* was not profiled'
}

test_sorting() {
	start
	made_up gmon.data/1.gmon app <<-END
		runs main;heavy 300
		runs main;light 100
		runs main;light;shared 250
		calls main;heavy 2
		calls main;light 5
		calls light;shared 1
		calls light;tiny 50
	END
	local key order
	while read -r key order; do
		expect_equal "by $key" "$(gmon report --json --sort "$key" | jq -r '[.functions[].name] | join(" ")')" "$order"
	done <<-END
		self heavy shared light main tiny
		total main light heavy shared tiny
		calls tiny light heavy shared main
		per-call shared heavy light tiny main
		name heavy light main shared tiny
	END
}

slow_tail_callers_have_total_time() {
	needs_reader
	cat >tails.c <<-END
		#include "subject.h"
		COUNTED void last(void) { use_ms(100); }
		COUNTED void middle(void) { last(); }
		COUNTED void first(void) { middle(); }
		COUNTED void pointed_at(void) { last(); }
		void exported(void);
		void (*volatile pointer)(void) = pointed_at;
		int main(void) { first(); pointer(); exported(); return 0; }
	END
	echo '#include "subject.h"
		void exported(void) { work(100); }' >library.c
	compile libtails.so gcc -shared -fPIC "-I$tests/programs" library.c
	local link=("-I$tests/programs" "$PWD/libtails.so") name
	build ./tails.c pie "${link[@]}"
	run_quietly GMON_DETAIL=counted
	for name in first middle pointed_at exported; do
		expect_near "$name, with counts" "$(reported total_seconds $name counted)" 0.1
	done
	gmon report --json --arcs counted >out 2>err
	expect_json "callers of last" '[.arcs[] | select(.callee == "last") | [.caller, .calls]] | sort' '[["middle",1],["pointed_at",1]]'

	# The call names first().  Nothing proves that the pointer led to pointed_at().
	build ./tails.c plain "${link[@]}"
	mode=preloaded run_quietly GMON_DETAIL=uncounted
	expect_near "first, without counts" "$(reported total_seconds first uncounted)" 0.1
	expect_equal "pointed_at, without counts" "$(reported total_seconds pointed_at uncounted)" 0
}

test_inlined_rows() {
	needs_reader
	cat >inlined.c <<-END
		#include "subject.h"
		INLINED void tucked_in(void) { use_ms(200); }
		COUNTED void host(void) { tucked_in(); }
		int main(void) { host(); return 0; }
	END
	build ./inlined.c pie "-I$tests/programs"
	run_quietly GMON_DETAIL=gmon.data
	gmon report >out 2>err
	expect_text out '^host is mostly inlined code .* chiefly [a-z_]+; --inline'
	gmon report --inline >out 2>err
	expect_text out ' tucked_in \[inlined\]$'
	expect_no_text out 'mostly inlined'
	gmon report --inline --json -f tucked_in,host --sort name >out 2>err
	expect_json rows '.functions[] | [.display, .inlined, .calls_exact]' '["host",false,true] ["tucked_in",true,false]'
	expect_near tucked_in "$(jq '.functions[1].total_seconds' out)" 0.2
	gmon diff --inline --json -f tucked_in gmon.data gmon.data >out 2>err
	expect_json "in a comparison" '.functions[] | [.name, .inlined, .verdict]' '["tucked_in",true,"same"]'
}
