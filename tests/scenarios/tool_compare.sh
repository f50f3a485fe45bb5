# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon compare.  tests/unit/tool_noise.c has its statistics.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# ./app CALLS [WORD] adds WORD to ./order.  Once that has $STOP bytes, it does as $THEN says.
start() {
	needs_tool
	cat >job.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		__attribute__((noinline)) void often(void) { __asm__ volatile(""); }
		int main(int count, char **words)
		{
			FILE *order = fopen("order", "a");

			for (int i = atoi(words[1]); i > 0; i--)
				often();
			fputs(count > 2 ? words[2] : "", order);
			puts("noise");
			fputs("complaint\n", stderr);
			if (getenv("STOP") && ftell(order) >= atoi(getenv("STOP")))
				return system(getenv("THEN")) ? 5 : 0;
			return 0;
		}
	END
	compile app gcc -pg job.c
}

test_alternates_until_it_is_settled() {
	start
	echo mine >gmon.out
	mkdir -p gmon.compare/mine
	exits_with 3 compare --json --fail-over calls=2% './app 1000 a' "./app 1100 'b '"
	expect_equal order "$(cat order)" 'ab ab ab ab '
	expect_json result '[.runs_before, .runs_after, .gate.failures[0][:5]]' '[3,3,"often"]'
	expect_text err '^gmon: run 3 of at most 30'
	expect_no_text err 'complaint'
	expect_equal "files" "$(cat gmon.out; echo gmon.out.* gmon.compare.2/*)" $'mine\ngmon.out.* gmon.compare.2/after.pack gmon.compare.2/before.pack'

	rm order
	exits_with 0 compare -q --warmup 0 --runs 2 --json --fail-over calls=2% gmon.compare.2/before.pack 'echo "x | y" | ./app 1000 c >/dev/null'
	expect_json "against stored runs" '[.runs_before, .runs_after]' '[3,2]'
	expect_equal order "$(cat order)" cc
}

slow_stops_at_a_failure() {
	start
	STOP=6 THEN=false exits_with 1 compare './app 10 a' './app 10 b'
	expect_text err "^complaint"
	expect_text err "'./app 10 b' exited with status 5"
	exits_with 0 diff --json gmon.compare/{before,after}.pack
	expect_json "runs that are kept" '[.runs_before, .runs_after]' '[1,1]'
	STOP=1 THEN=false exits_with 0 compare --runs 1 --warmup 0 --allow-status 5 --fail-over calls=0% './app 10 a' './app 10 b'
	refused 'exited with status 127' compare -o none ./app-missing ./app-missing
	[[ ! -e none ]] || fail "an empty directory is left"
	exits_with 2 compare ./app 10 ./app 20
	exits_with 2 compare --runs 0 true true
}

# The signal goes to gmon compare alone, in the middle of the second pair.
test_interrupted() {
	start
	status=0
	# shellcheck disable=SC2016 # for the inner shells
	{ STOP=4 THEN='kill $(cat pid); exec sleep 1' sh -c 'echo $$ >pid; exec "$@"' - \
		gmon compare --warmup 0 --json --fail-over calls=2% './app 10 a' './app 10 b' >out 2>err || status=$?; } 2>/dev/null
	expect_status 143
	expect_text err 'interrupted; 1 run of each'
	expect_json result '[.runs_before, .runs_after, .gate.verdict]' '[1,1,"not judged"]'
}

test_recorded_runs_are_for_diff() {
	needs_tool
	mkdir one two
	exits_with 2 compare one two
	expect_text err "two is not a command; 'gmon diff' compares"
}

test_a_limit_on_calls_that_are_not_counted_stops_at_once() {
	needs_tool
	exits_with 1 compare -q --json --fail-over calls=2% true true
	exits_with 0 diff --json gmon.compare
	expect_json runs '[.runs_before, .runs_after]' '[1,1]'
}

test_a_failure_in_a_pipe_is_no_gain() {
	start
	exits_with 0 compare -q --max-runs 4 './app 10 | cat' 'ls missing | cat'
	expect_text out '^Before: 3 runs'
	expect_text out 'not comparable'
	expect_equal warnings "$(grep -c 'ls .*status 2' err)" 1
}

test_a_new_wait_is_mentioned() {
	needs_tool
	exits_with 0 compare -q --warmup 0 --runs 1 'sleep 0' 'sleep 2'
	expect_text out 'Elapsed time rose from'
}

test_mistyped_commands() {
	needs_tool
	exits_with 1 compare 'no-such-command x' true
	expect_no_text err allow-status
	exits_with 1 compare "printf 'a\\tb' >&2; exit 2" true
	expect_text err '^a b$'
}

test_a_process_that_outlives_the_warm_up_is_no_run() {
	start
	mkfifo go back
	exits_with 0 compare -q --runs 1 --json './app 1' \
		'if mkdir warmed; then { read -r _ <go; ./app 1; echo >back; } & else echo >go; read -r _ <back; fi'
	expect_json runs .runs_after 1
}
