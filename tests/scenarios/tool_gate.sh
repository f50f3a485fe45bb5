# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon diff --fail-over: what it refuses to judge, and whom it blames.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

start() {
	needs_reader
	functions app main outer inner leaf other rare renamed
}

# made RUN LINE... is for lines as made_up takes them.
made() { printf '%s\n' "${@:2}" | made_up "$1/1.gmon" app; }

# gated STATUS LIMITS ARGUMENT...
gated() { exits_with "$1" diff --fail-over "${@:2}"; }

expect_failures() { expect_json failures '.gate.failures | map(split(":")[0])' "$1"; }

test_packs_keep_their_runs_apart() {
	start
	made base/1 'calls main;leaf 1000' 'runs main;leaf 1000'
	made worse 'calls main;leaf 1500' 'runs main;leaf 1500'
	cp -r base/1 base/2
	cp -r base/1 base/3
	gmon pack -o base.pack base 2>err
	gmon pack -o again.pack base.pack worse 2>err
	gated 3 calls=2% --json base.pack worse
	expect_json "runs and calls" '[.runs_before, .whole.calls_before]' '[3,1000]'
	gated 0 calls=2%,time=10% base.pack base/1
	exits_with 0 diff --json again.pack worse
	expect_json "packed twice" '[.runs_before, .whole.calls_before]' '[4,1125]'
	expect_equal "copies of a name" "$(grep -ao leaf base.pack | wc -l)" 1

	made second 'set pid 200' 'calls main;leaf 1000' 'runs main;leaf 1000'
	cp second/1.gmon base/1/2.gmon
	refused 'base/1 is the sum of 2 runs' diff --fail-over calls=2% base/1 worse
}

# Release 0.2 made both: of three runs under gmon run, and of three that GMON_DETAIL recorded.
test_packs_of_release_0_2() {
	needs_reader
	local name
	for name in pack-of-runs pack-without-records; do "$tests/unhex" <"$tests/data/0.2/$name.hex" >$name; done
	gated 0 calls=2% --json pack-of-runs pack-of-runs
	expect_json "runs and calls" '[.runs_before, (.functions[] | select(.name == "often").calls_before)]' '[3,1000]'
	refused 'pack-without-records is the sum of 3 runs' diff --fail-over calls=2% pack-without-records pack-of-runs
}

test_rise_within_the_noise_is_undecided() {
	start
	made one 'runs main;leaf 1000' 'runs main;other 1000'
	made two 'runs main;leaf 1300' 'runs main;other 1300'
	gated 4 time=10% --markdown one two
	expect_text out '^\*\*Undecided:\*\* the whole run: time went .* About [3-9] runs a side would settle it'
	made near 'runs main;leaf 1150' 'runs main;other 1150'
	gated 4 time=10% --json one near
	expect_json gate '[.gate.verdict, .whole.verdict, .gate.runs_needed > 2]' '["undecided","undecided",true]'
	gated 4 time=10% --html one two
	expect_text out '"outcome": ?"Undecided"'
	gated 4 time=10% -f leaf,other one two
	gated 4 time=10% -m app one two
	gated 0 time=31% one two
}

# Two runs can agree by luck, so they prove less than one run a side assumes.
test_two_runs_do_not_pass_what_one_fails() {
	start
	made one/1 'runs main;leaf 1000' 'runs main;other 9000'
	made one/2 'runs main;leaf 1060' 'runs main;other 9300'
	made two/1 'runs main;leaf 1700' 'runs main;other 9000'
	made two/2 'runs main;leaf 1800' 'runs main;other 9300'
	gated 3 time=10% one/1 two/1
	gated 4 time=10% --markdown one two
	expect_text out 'Undecided.*leaf.* About [3-9] runs a side would settle it'
	gated 0 time=10% two one
	made all/1 'runs main;leaf 1400' 'runs main;other 12600'
	made all/2 'runs main;leaf 1480' 'runs main;other 13000'
	exits_with 0 diff --markdown one all
	expect_text out 'not yet beyond noise; about [3-9] runs a side would tell'
}

slow_names_must_be_on_both_sides() {
	start
	made one 'calls main;leaf 9' 'calls main;other 9' 'runs main;leaf 100' 'runs main;other 100' 'runs main;outer 100'
	made two 'calls main;renamed 9' 'calls main;other 9' 'runs main;renamed 100' 'runs main;other 100' 'runs main;outer 100'
	made uncounted 'calls main;other 9' 'runs main;leaf 100' 'runs main;other 100' 'runs main;outer 100'
	made idle 'calls main;other 9'
	gated 0 calls=2%,time=10% one two
	gated 0 calls=2% -f ' other, ' one two
	refused "matches 'othre'; did you mean 'other'" diff --fail-over calls=2% -f leaf,othre one one
	refused "no function that 'leaf' names is on both sides" diff --fail-over time=10% -f other,leaf one two
	refused 'for outer, which has no exact count' diff --fail-over calls=2% -f other,outer one two
	refused 'for leaf, which no longer has an exact count' diff --fail-over calls=2% one uncounted
	refused 'no samples after the change' diff --fail-over time=10% one idle
}

test_trifles_pass() {
	start
	made one 'calls main;leaf 139000000' 'calls main;rare 31' 'calls main;outer 31' 'runs main;leaf 1000' 'runs main;outer 500'
	made two 'calls main;leaf 139000000' 'calls main;rare 52' 'calls main;outer 31' 'runs main;leaf 1000' 'runs main;outer 500' 'runs main;rare 2'
	made dear 'calls main;leaf 139000000' 'calls main;rare 31' 'calls main;outer 33' 'runs main;leaf 1000' 'runs main;outer 530'
	gated 0 calls=2% one two
	expect_text out '1 rise is too small'
	gated 3 calls=2% -f leaf,rare one two
	gated 3 calls=0% one two
	gated 3 calls=2% one dear
}

test_one_failure_for_each_regression() {
	start
	local calls=('calls main;outer 10' 'calls main;other 10') path='main;outer;inner'
	made one "${calls[@]}" 'calls outer;inner 100' 'calls inner;leaf 1000' 'calls leaf;inner 50' "runs $path;leaf 4000" "runs $path 500" 'runs main;other 1000'
	made slower "${calls[@]}" 'calls outer;inner 100' 'calls inner;leaf 1000' 'calls leaf;inner 50' "runs $path;leaf 12000" "runs $path 500" 'runs main;other 1000'
	made more "${calls[@]}" 'calls outer;inner 300' 'calls inner;leaf 3000' 'calls leaf;inner 150' "runs $path;leaf 12000" "runs $path 1500" 'runs main;other 1000'
	made both "${calls[@]}" 'calls outer;inner 100' 'calls inner;leaf 1000' 'calls leaf;inner 50' "runs $path;leaf 12000" "runs $path 500" 'runs main;other 3000'
	gated 3 time=10% --json one slower
	expect_failures '["leaf"]'
	expect_json "over a limit" '[.functions[] | select(.over_limits != [] and .follows == null).name], (.functions[] | select(.name == "outer") | [.follows, .over_limits])' '["leaf"] ["leaf",["time"]]'
	gated 3 calls=2%,time=10% --json one more
	expect_failures '["inner"]'
	expect_text out 'new calls are from outer'
	gated 3 time=10% --json one more
	expect_failures '["inner"]'
	gated 3 time=10% --json one both
	expect_failures '["leaf","other"]'

	made few 'runs main;outer;inner 2000' 'runs main;outer;leaf 2000' 'runs main;other 2000'
	made many 'runs main;outer;inner 6000' 'runs main;outer;leaf 6000' 'runs main;other 2000'
	gated 3 time=10% --json few many
	expect_failures '["outer"]'
}

slow_runs_that_end_badly() {
	needs_tool
	echo '__attribute__((noinline)) int f(int n) { if (n == 2) __builtin_abort(); return n - 1; } int main(int n, char **words) { return f(n); }' >crash.c
	compile app gcc -pg crash.c
	ulimit -c 0
	recorded() { { gmon run -q --no-names -o "$1" -- sh -c "$2" || true; } 2>/dev/null; }
	mkdir good
	recorded good/1 './app; true'
	recorded status './app; exit 7'
	recorded piped './app fails twice | cat; grep -q none crash.c; true'
	recorded searches './app; grep -q none crash.c; true'
	recorded child './app crash; true'
	# shellcheck disable=SC2016 # for the inner shell
	recorded killed './app; kill -9 $$'
	# shellcheck disable=SC2016
	recorded good/2 'kill -9 $$'
	local command
	for command in report threads 'export --format folded' 'pack -o p'; do
		# shellcheck disable=SC2086 # several words
		exits_with 0 $command status
		expect_equal "endings in $command" "$(grep -c 'sh (pid [0-9]*) exited with status 7' err)" 1
	done
	refused 'in status, sh .* exited with status 7' diff --fail-over calls=2% status status
	refused 'in child, app .* was ended by signal 6' diff --fail-over calls=2% good/1 child
	refused 'in piped, app .* exited with status 2' diff --fail-over calls=2% searches piped
	gated 0 calls=2% searches searches
	refused 'in killed, sh .* was ended by signal 9' diff --fail-over calls=2% killed good/1
	refused 'good/2 holds no profile' diff --fail-over calls=2% good good/1
	exits_with 0 diff good/1 child
	expect_text out 'not comparable'
	gated 0 calls=2% --allow-status '1, 7' good/1 status
}

slow_work_that_moves_out_of_sight() {
	needs_tool
	start
	made one 'calls main;leaf 1000' 'runs main;leaf 1000'
	made snapshot 'set ending 0' 'runs main;leaf 500'
	made uncounted 'calls main;leaf 500' 'runs main;leaf 500'
	printf '%s\n' 'set pid 1' 'runs main;leaf 500' | made_up uncounted/2.gmon app
	refused 'without call counts went from 0.00 s to 0.50 s' diff --fail-over calls=2% one uncounted
	refused 'app left only a snapshot' diff --fail-over time=10% one snapshot

	cat >spin.c <<-END
		#include <time.h>
		int main(void) { while (clock() < CLOCKS_PER_SEC / 8) continue; return 0; }
	END
	compile hidden gcc -static spin.c
	gmon run -q --no-names -o seen -- sh -c true
	gmon run -q --no-names -o child -- sh -c './hidden; true'
	gmon run -q --no-names -o left -- sh -c 'env -i sleep 1 & sleep 0.1'
	refused 'CPU time that is in no profile went from 0.0. s to 0.1. s' diff --fail-over time=10% seen child
	refused 'is in no profile; --process' diff --fail-over time=10% child child
	refused 'sleep was still running' diff --fail-over time=10% seen left
}

test_a_longer_loop_is_one_failure() {
	start
	made one 'calls main;outer 1' 'calls outer;'{'inner 1000','leaf 3000','other 2000','rare 1000'} 'runs main 100'
	made two 'calls main;outer 1' 'calls outer;'{'inner 1500','leaf 4400','other 3000','rare 9000'} 'runs main 100'
	gated 3 calls=2% --json one two
	expect_json failures '.gate.failures | map(split(":")[0]) | sort' '["leaf","rare"]'
	expect_text out 'from 3,000 to 4,400 .* from outer; 2 more functions rose alike'
}

test_more_input_is_one_failure() {
	start
	made one 'calls '{'outer;inner 1000','outer;leaf 3000','main;other 2000','main;rare 10'} 'runs main 100'
	made two 'calls '{'outer;inner 2000','outer;leaf 6000','main;other 4000','main;rare 900'} 'runs main 100'
	gated 3 calls=2% --json one two
	expect_json failures '.gate.failures | map(split(":")[0]) | sort' '["leaf","rare"]'
}

test_times_without_samples_are_not_shown() {
	start
	made one 'calls main;'{leaf,other}' 1000' 'runs main 100'
	made two 'calls main;'{leaf,other}' 2000' 'runs main 100' 'runs main;other 100'
	exits_with 0 diff one two
	expect_text out '^ +- +0\.10 .* other$'
	expect_text out '^ +\+100% +more calls +leaf$'
}

test_a_trifle_beside_a_large_rise() {
	start
	made one 'calls main;leaf 2400000' 'calls other;rare 735' 'runs main 100'
	made two 'calls main;leaf 4800000' 'calls other;rare 1301' 'runs main 100'
	gated 3 calls=2% --json one two
	expect_failures '["leaf"]'
}
