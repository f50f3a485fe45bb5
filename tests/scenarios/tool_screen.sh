# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The first screen of gmon report.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"
# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

start() {
	needs_reader
	functions app _start main heavy light tiny unseen get worker pool "$@"
	functions libc.so.6 __libc_start_main start_thread pthread_join pthread_mutex_lock pthread_cond_wait \
		__lll_lock_wait __futex_abstimed_wait_common read wait4 sleep
}

# screen ARGUMENT... leaves in ./out all that a terminal of 80 columns would show.
screen() {
	COLUMNS=80 gmon report "$@" >out 2>&1
	expect_between lines "$(wc -l <out)" 3 40
	expect_equal "lines over 80 columns" "$(LC_ALL=C.UTF-8 grep '.\{81\}' out || true)" ""
}

test_only_supported_rows() {
	start
	made_up 1.gmon app libc.so.6 <<-END
		runs _start;__libc_start_main;main;heavy 900
		runs _start;__libc_start_main;main;light 97
		runs _start;__libc_start_main;main;tiny 3
		calls main;heavy 1234567
		calls main;unseen 7000
	END
	screen 1.gmon
	expect_text out '^ *90% +90% +heavy +0\.90 ±0\.07 +1,234,567 +730 ±50 ns +730 ±50 ns$'
	expect_text out '^ +unseen +7,000$'
	expect_no_text out 'tiny|_start|<0'
	expect_equal path "$(sed '1,/hottest path/d; /^gmon:/d' out | xargs)" '100% main 90% > heavy'
	screen --sort total 1.gmon
	expect_text out '^ +100% +main +1\.00 ±0\.07$'
	expect_no_text out _start
	screen -n 3 1.gmon
	expect_text out ' tiny +0\.003 ±0\.006$'
	gmon report --all 1.gmon >out
	expect_text out '<0\.004 .* _start$'
}

test_too_few_samples() {
	start
	printf '%s\n' 'runs main;heavy 4' 'runs main;light 1' | made_up 1.gmon app
	screen 1.gmon
	expect_text out '^Too few samples for a table; heavy has the most'
	expect_text out '^gmon: few samples: the run was too short'
}

test_a_wait_is_the_programs_call() {
	start _ZNSt5mutex4lockEv
	made_up 1.gmon app libc.so.6 <<-END
		waits main;pthread_join;__futex_abstimed_wait_common 1000 1
		waits start_thread;worker;get;pthread_mutex_lock;__lll_lock_wait 500 2
		runs start_thread;worker;get;pthread_mutex_lock;__lll_lock_wait 100 2
		waits start_thread;worker;light;_ZNSt5mutex4lockEv;pthread_mutex_lock;__lll_lock_wait 250 2
		runs start_thread;worker;get 150 2
	END
	screen 1.gmon
	expect_equal rows "$(sed -n '/^self/,/^$/s/^ *\([0-9]*%\) .* \([a-z]* in [a-z_:]*\) .* \([0-9]*%\)$/\1 \2 \3/p' out | xargs)" \
		'60% get in pthread_mutex_lock 83% 25% light in std::mutex::lock 100%'
	expect_text out '^ *15% +75% +get '
	expect_text out '^Left out: 1\.00 s of waiting for workers \(main in pthread_join\)'
	expect_no_text out '__lll|__futex|start_thread'
	screen --idle 1.gmon
	expect_text out '^ *50% +main in pthread_join '
}

test_waits_for_workers() {
	start
	printf '%s\n' 'waits main;pthread_cond_wait 1000 1' 'runs worker 900 2' | made_up busy.gmon app libc.so.6
	screen busy.gmon
	expect_text out '^Left out: 1\.00 s .*main in pthread_cond_wait'
	printf '%s\n' 'waits main;pthread_cond_wait 1000 1' 'runs worker 50 2' | made_up alone.gmon app libc.so.6
	screen alone.gmon
	expect_text out '^ *95% +main in pthread_cond_wait '
	printf '%s\n' 'waits main;pthread_join 1000 1' 'waits worker;sleep 1000 2' | made_up asleep.gmon app libc.so.6
	screen asleep.gmon
	expect_text out '^ *100% +worker in sleep '
	printf '%s\n' 'waits main;pthread_join 1000 1' 'runs worker 200 2' 'set runqueue_ns_of_2 800000000' 'waits pool;sleep 1000 3' |
		made_up crowded.gmon app libc.so.6
	screen crowded.gmon
	expect_text out '^Left out: 1 idle thread'
	expect_no_text out pool
	printf '%s\n' 'waits main;wait4 1000' | made_up unprofiled.gmon app libc.so.6
	screen unprofiled.gmon
	expect_text out '^ *100% +main in wait4 '
}

test_the_worst_case_fits() {
	local i name stack names=()
	for i in {10..69}; do names+=("_ZN7storage6detail22ConcurrentOrderedTableISt6vectorI7Value${i}SaIS3_EEE15InsertOrReplaceEv"); done
	start "${names[@]}"
	for i in 1 2 3; do
		stack=main
		{
			echo "set pid $i" && echo 'set ending 0' && echo 'set extra_ns 9000000000'
			printf 'lost %s 90\n' calls samples waits sampler thread-perf rate-cut stacks-cut log marks
			printf '%s\n' 'waits pool 999 2' 'waits main;pthread_join 999' 'runs worker 999 3'
			for name in "${names[@]}"; do
				stack+=";$name"
				echo "runs $stack 50" && echo "calls main;$name 123456789"
			done
		} | made_up "run/$i.gmon" app libc.so.6
	done
	COLUMNS=80 gmon report run 2>&1 | LC_ALL=C.UTF-8 sed 's/.\{80\}/&\n/g' | grep -c . >count
	expect_between "lines with text" "$(cat count)" 30 37
	COLUMNS=80 gmon report run >out 2>err
	expect_equal "lines over 80 columns" "$(LC_ALL=C.UTF-8 grep '.\{81\}' out || true)" ""
	expect_text out '<.*lue10.*>::InsertOrReplace .* 370,370,367'
	expect_equal "warnings of one kind" "$(grep -c 'only a snapshot' err)" 1
	expect_text err '^gmon: and [0-9]+ more; see --all'
	gmon report --all run >out 2>err
	expect_equal "warnings in full" "$(grep -c 'only a snapshot' err)" 3
}

test_waiting_for_a_cpu() {
	needs_reader
	printf '%s\n' '1 7 1 0 0 2000000000 250 0 1|app' '3 1 7 0 2000000000 500000000 0 0 1500000000|app' | detail_file >1.gmon
	screen 1.gmon
	expect_text out '^Too few cores were free: threads waited 1\.50 s for a CPU, and ran for 0\.50 s'
}

test_start_up_code_is_not_blamed() {
	start _init
	printf '%s\n' 'runs _init 1' 'lost stacks-cut 1' | made_up 1.gmon app
	gmon report --all 1.gmon >out 2>err
	expect_no_text err 'were lost|such code'
	printf '%s\n' 'runs heavy 1' 'lost stacks-cut 1' | made_up 2.gmon app
	gmon report --all 2.gmon >out 2>err
	expect_text err 'most such code is in .*app'
}

test_stripped_code() {
	needs_tool
	build burner plain -s
	gmon run -q -- ./app 200
	screen
	expect_text out '^app is stripped; for names, profile an unstripped build'
}

test_a_run_says_each_thing_once() {
	needs_tool
	build burner plain
	$GUEST "$(helper refuse)" perf gmon run --hz 5000 -- sh -c './app 30; ./app 30; true' 2>err
	expect_equal "words on perf events" "$(grep -c 'perf events were refused' err)" 1
}

test_a_loss_in_every_process_is_said_once() {
	needs_tool
	cat >app.c <<-'END'
		#include <libgmon.h>
		#include <stdio.h>

		int main(void)
		{
			static char labels[1100][8];

			for (int i = 0; i < 1100; i++) {
				sprintf(labels[i], "l%d", i);
				gmon_span_begin(labels[i]);
				gmon_span_end(labels[i]);
			}
		}
	END
	build "$PWD/app.c" pie
	gmon run -q -- sh -c './app; ./app; ./app' 2>err
	expect_equal "words on labels" "$(grep -c 'were not timed' err)" 1
	gmon run -q --no-names -- ./app 2>err
	expect_equal "words without names" "$(grep -c 'were not timed' err)" 1
	OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 gmon run -q -o ranks -- ./app 2>err
	expect_equal "words from a rank" "$(grep -c 'were not timed' err)" 1
	mkfifo go
	{ gmon run -q -- sh -c '{ read -r _ <go; exec ./app; } &' && echo >go; } 2>&1 | cat >err
	expect_equal "words from a survivor" "$(grep -c 'were not timed' err)" 1
}

# Only the planner's own time is left out, and not that of other short children.
test_planning_hides_no_other_time() {
	needs_planner
	local cache_of
	for cache_of in new old; do
		GMON_CACHE=$scratch/own-plans gmon run -q --count -o $cache_of -- \
			bash -c 'for _ in {1..150}; do LD_PRELOAD= /bin/true; done; times' >$cache_of.times
	done
	gmon report --json new >report.json 2>err
	expect_between "unprofiled over that of the children when nothing is planned" \
		"$(jq ".balance.unprofiled_seconds / $(tail -n 1 old.times | tr -c '0-9.\n' ' ' | awk '{ print $2 + $4 }')" report.json)" 0.4 2.5
}

test_planning_is_not_warned_of() {
	needs_planner
	GMON_CACHE=$scratch/plans gmon run --count=all -- gmon --version >out 2>err
	gmon report --all >out 2>>err
	expect_no_text err 'in no profile|plans'
}

test_a_run_with_waits_points_to_them() {
	needs_tool
	gmon run -q --waits --paused -- true
	screen
	expect_text out '^Waits were recorded; gmon waits shows'
}

test_an_option_of_another_command_names_it() {
	needs_reader
	exits_with 2 report --waits
	expect_text err "has no --waits; it is an option of 'gmon run' and 'gmon compare', and 'gmon waits' is a command"
	exits_with 2 run --elapsed -- true
	expect_text err "gmon run has no --elapsed; it is an option of 'gmon report';"
	exits_with 2 report --fail-over=time=5%
	expect_text err "has no --fail-over; it is an option of 'gmon compare' and 'gmon diff'"
	exits_with 2 report --nonsense
	expect_text err 'unknown or ambiguous option --nonsense'
}

test_rows_with_a_total_come_before_those_without() {
	start
	printf '%s\n' 'runs main;get;heavy 500' 'calls main;get 1' 'calls main;unseen 7000' 'calls main;tiny 9000' | made_up 1.gmon app
	screen 1.gmon
	expect_equal rows "$(sed -n '/^self/,/^$/p' out | grep -oE 'heavy|get|unseen|tiny' | xargs)" 'heavy get tiny unseen'
}
