# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon diff.  Made-up profiles have exact answers.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

start() {
	needs_reader
	functions app main f g h i j k old young
}

# recorded RUN NAME:CALLS:SAMPLES... makes a run of ./app in which main() calls each.
recorded() {
	printf '%s\n' "${@:2}" | awk -F : '$2 { print "calls main;" $1, $2 } $3 { print "runs main;" $1, $3 }' |
		made_up "$1/1.gmon" app
}

# compared STATUS ARGUMENT...
compared() { exits_with "$1" diff "${@:2}"; }

verdicts() { jq -r '[.functions[] | select(.name != "main") | "\(.name): \(.verdict)"] | sort | join(", ")' out; }

test_verdicts() {
	start
	recorded one f:1000:400 g:100:400 h:1:400 i:1000:900 j:100:1000 k:100:1000 old:5:0
	recorded two f:2000:800 g:100:800 h:1:430 i:999:900 j:110:300 k:800:4000 young:5:0
	compared 0 --json one two
	expect_equal verdicts "$(verdicts)" \
		"f: more calls, g: slower calls, h: same, i: fewer calls, j: faster calls, k: more calls, old: gone, young: new"
	# k has 8 times the calls at half the cost: of the 3 s, that is 3 ln 8 / ln 4 and 3 ln 0.5 / ln 4.
	expect_json parts '.functions[] | select(.name | test("^[fgk]$")) | [.name, .from_calls_seconds, .from_cost_seconds | (numbers | . * 1000 | round + 0) // .]' \
		'["k",4500,-1500] ["f",400,0] ["g",0,400]'
	expect_json figures '.functions[] | select(.name == "f") | [.calls_before, .calls_after, .total_seconds_before, .total_seconds_after]' '[1000,2000,0.4,0.8]'
	compared 0 one two
	expect_text out '^CPU time went from 4\.1 ±0\.5 s to 7\.2 ±0\.8 s \(\+80 ±30%\): slower'
	expect_text out '\+100% +\+0\.40 .* more calls +f$'
	expect_no_text out ' h$'
	compared 0 --all one two
	expect_text out ' same +h$'
}

test_without_counts() {
	start
	recorded one f:0:400 g:0:800 h:0:400 old:0:300 i:0:3
	recorded two f:0:800 g:0:400 h:0:420 j:0:5
	recorded counted f:7:400 g:7:800 h:7:400 old:7:300
	compared 0 --json one two
	expect_equal verdicts "$(verdicts)" "f: slower, g: faster, h: same, i: same, j: same, old: gone"
	compared 0 --json one counted
	expect_equal "counts on one side" "$(verdicts)" "f: same, g: same, h: same, i: same, old: same"
	expect_text err 'only times are compared: one has no call counts'
	refused 'limit on calls cannot be checked: one has no call counts' diff --fail-over calls=2% one counted
}

# Under a deep stack, a total has a smaller share of the chance of a false alarm than a self time.
test_a_total_that_moved_is_not_called_same() {
	start
	local deep=main i
	for i in {1..20}; do deep+=";d$i"; done
	functions app main f g h d{1..20}
	printf '%s\n' "runs $deep 1000" 'runs main;f 2' 'runs main;g 400' 'runs main;g;h 400' | made_up one/1.gmon app
	printf '%s\n' "runs $deep 1000" "runs main;f 26" 'runs main;g 800' | made_up two/1.gmon app
	compared 0 one two
	expect_text out ' self slower +f$'
	expect_text out ' same total +g$'
}

slow_several_runs_measure_the_noise() {
	start
	local i=0 samples
	for samples in 10000:7000 10100:13000 9900:10000 10050:6000 9950:14000; do
		i=$((i + 1))
		recorded "before/$i" "f:9:${samples%:*}" "h:$((1000 + i * 20)):0"
		recorded "after/$i" "f:9:$((${samples%:*} * 118 / 100))" "h:$((1010 + i * 20)):0"
		recorded "noisy.$i" "f:9:${samples#*:}"
	done
	compared 0 --json before/1 after/1
	expect_equal "one run a side" "$(verdicts)" "f: same, h: more calls"
	compared 0 --json before after
	expect_equal "five steady runs" "$(verdicts)" "f: slower calls, h: same"
	expect_json means '[.runs_before, .runs_after, (.functions[] | select(.name == "h") | .calls_before)]' '[5,5,1060]'
	compared 0 noisy.1,noisy.2,noisy.3 noisy.4
	expect_text out 'Before: 3 runs'
	expect_text out 'varies by 3[01]\..% from run to run'
	compared 2 noisy.1 noisy.2 noisy.3
	compared 2 noisy.1 vs
}

test_earlier_series_is_left_out() {
	start
	local run
	for run in base.{1,2} head.{1,2}; do recorded "$run" f:9:1000; done
	recorded head.1.old f:90:1000
	compared 0 --json base.* base.1/ vs head.*
	expect_json runs '[.runs_before, .runs_after, .whole.calls_after, (.warnings | map(select(.kind == "run-left-out")) | length)]' '[2,2,9,2]'
}

# Alone, a rise from 100 to 170 samples is beyond noise.  Among 500 functions, one such is to be expected.
test_many_functions_raise_the_bar() {
	needs_reader
	functions app main f{1..500}
	recorded one f{1..500}:0:100
	recorded two f1:0:175 f2:0:300 f{3..500}:0:100
	compared 0 --json one two
	expect_json "of all" '[.functions[] | select(.verdict != "same").name]' '["f2"]'
	compared 0 --json -f f1 one two
	expect_equal "of one" "$(verdicts)" "f1: slower"
}

test_gate() {
	start
	recorded base f:1000:4000 g:100000:4000
	recorded within f:1020:4000 g:100000:4800 young:9:0
	recorded calls f:1021:4000 g:100000:4000
	recorded slow f:1000:8000 g:100000:4000
	recorded added f:1000:4000 g:100000:4000 young:9000:0
	compared 0 --fail-over calls=2%,time=10% base within
	expect_text out '^Passed'
	compared 3 --fail-over ' Calls = 2 %, time=10% ' base calls
	expect_text out '^f: calls went from 1,000 to 1,021 \(\+2\.1%\), over the limit of 2%'
	compared 0 --fail-over time=10% base calls
	compared 3 --fail-over time=10% --json base slow
	expect_json "over" '[.functions[] | select(.name != "main" and .over_limits != []) | .name, .over_limits]' '["f",["time"]]'
	compared 0 --fail-over time=10% slow base
	compared 0 --fail-over time=10% -f g base slow
	compared 3 --fail-over calls=2% base added
	expect_text out '^the whole run: calls'
	for limits in '' calls=2 calls=-1% cost=1% calls=1%,calls=2% time=nan% time=1,5%; do
		compared 2 --fail-over "$limits" base base
		expect_text err 'takes calls=N%'
	done
}

test_markdown() {
	needs_reader
	# shellcheck disable=SC2016 # a hostile name
	local name='a|b`<i>'
	functions app main "$name"
	recorded one "$name:100:400"
	recorded two "$name:200:800"
	compared 3 --markdown --full-names --fail-over calls=2% one two
	expect_text out '^\|---:\|.*\|---\|$'
	# shellcheck disable=SC2016 # Markdown
	expect_text out '^\| 0\.40 ±.* \| more calls \| `a\\\|b\\x60<i>` \|$'
	expect_text out '^\*\*Failed'
}

test_cpu_and_wall_time_are_not_compared() {
	start
	recorded one f:1:100
	echo 'waits main;f 100' | made_up two/1.gmon app
	refused 'one has CPU time and two has wall time' diff one two
	refused 'one has CPU time and two has wall time' diff two one
	gmon report --diff two one 2>err || true
	expect_text err "'gmon diff' is a command"
}

test_paused_runs_do_not_pass_the_gate() {
	start
	recorded whole f:1:1000
	printf 'runs main;f 500\nset paused_ns 500000000\n' | made_up half/1.gmon app
	echo 'set paused_ns 1000000000' | made_up none/1.gmon app
	refused 'paused went from 0.00 s to 0.50 s' diff --fail-over time=10% whole half
	refused 'paused went from 0.50 s to 1.00 s' diff --fail-over time=10% half none
	compared 0 whole half
	expect_text err 'unlike work'
	compared 0 --fail-over time=10% half half
}

test_clones_join_their_function() {
	needs_reader
	functions app-old main f g _Z1hi .partly
	functions app-new main f f.part.0 f.cold g.constprop.0.isra.0 _Z1hi.isra.0 g._omp_fn.0
	printf '%s\n' 'calls main;f 10' 'runs main;f 300' 'calls main;g 5' 'calls main;_Z1hi 2' | made_up one/1.gmon app-old
	made_up two/1.gmon app-new <<-END
		calls main;f 6
		calls f;f.part.0 6
		calls main;f.part.0 4
		runs main;f;f.part.0 200
		runs main;f.cold 100
		calls main;g.constprop.0.isra.0 5
		calls main;_Z1hi.isra.0 2
		calls main;g._omp_fn.0 1
	END
	compared 0 --json one two
	expect_equal verdicts "$(verdicts)" "f: same, g._omp_fn.0: new, g: same, h(int): same"
	expect_json f '.functions[] | select(.name == "f") | [.calls_after, .total_seconds_after]' '[10,0.3]'
}

# Rust's symbols hold hashes of how the crate was built, and nested functions' a serial number.
test_symbols_that_change_between_builds() {
	needs_reader
	local old=(_RNvCskK7mfDs1mzF_1m4step _ZN1m4walk17heae2ae85b8e9c4efE inner.0 _Z1fIiEvv)
	local new=(_RNvCs7qp2U7fqm6G_1m4step _RNvCs7qp2U7fqm6G_1m4walk inner.3 _Z1fIcEvv)
	functions app-old main "${old[@]}"
	functions app-new main "${new[@]}"
	printf 'calls main;%s 5\n' "${old[@]}" | made_up one/1.gmon app-old
	printf 'calls main;%s 5\n' "${new[@]}" | made_up two/1.gmon app-new
	compared 0 --json --sort name one two
	expect_json verdicts '[.functions[] | "\(.display): \(.verdict)"]' \
		'["f<char>: new","f<int>: gone","inner: same","m::step: same","m::walk: same"]'
}

# The builds are in different directories, and the second has the files in the other order.
test_statics_of_one_name_stay_apart() {
	needs_reader
	local tree part
	for tree in old new; do
		for part in a b; do
			mkdir -p $tree/$part
			echo "static int helper(int x) { return x * x + 1; } void *$part = helper;" >$tree/$part/util.c
		done
		echo 'int main(void) { return 0; }' >$tree/main.c
	done
	compile old/app gcc -O0 old/{a/util,b/util,main}.c
	compile new/app gcc -O0 new/{b/util,a/util,main}.c
	printf '%s\n' 'calls main;helper 10' 'calls main;helper#2 20' | made_up one/1.gmon old/app
	printf '%s\n' 'calls main;helper 20' 'calls main;helper#2 11' | made_up two/1.gmon new/app
	compared 0 --json --sort calls one two
	expect_json helpers '.functions[] | [.file[-8:], .calls_before, .calls_after]' '["a/util.c",10,11] ["b/util.c",20,20]'
}

test_stripped_code_is_not_matched_by_address() {
	needs_reader
	functions app main
	functions libz.so.1.2 inner other
	functions libz.so.1.3 other inner
	printf 'runs main;%s\n' 'inner 900' 'other 100' | made_up one/1.gmon app libz.so.1.2
	printf 'runs main;%s\n' 'inner 900' 'other 100' | made_up two/1.gmon app libz.so.1.3
	compared 0 --json one two
	expect_equal "with names" "$(verdicts)" "inner: same, other: same"
	"${CROSS}strip" libz.so.1.2 libz.so.1.3
	compared 0 --json one two
	expect_equal "stripped" "$(verdicts)" "libz.so.1.3+[stripped code]: same"
}

test_across_a_rebuild() {
	needs_tool
	local calls
	for calls in 1000 1010; do
		echo "#include \"subject.h\"
			void padding(void) { __asm__(\".fill $calls, 4, 0\"); }
			COUNTED void often(void) {}
			int main(void) { REPEAT($calls) often(); leaf(); return 0; }" >versions.c
		build ./versions.c glibc "-I$tests/programs"
		gmon run -q -- ./app 2>err
	done
	rm app
	compared 3 --json --fail-over calls=0.5%
	expect_json verdicts '.functions[] | select(.calls_after > 0 and .name != "main") | [.name, .verdict]' '["often","more calls"] ["leaf","same"]'
}

test_plain_files() {
	needs_reader
	build endings
	run_quietly return
	cp gmon.out first.out
	cp app app-old
	compared 0 --json app-old first.out vs app gmon.out
	expect_json leaf '.functions[] | select(.name == "leaf") | [.calls_before, .calls_after, .total_seconds_after, .verdict]' '[1000,1000,null,"same"]'
}
