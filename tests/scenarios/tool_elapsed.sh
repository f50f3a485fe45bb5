# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon report --elapsed.  Made-up slices have exact answers.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# expect_elapsed 'SERIAL PARALLEL IDLE ALONE TOGETHER' MOST_SPEEDUP ARGUMENT..., with times in ms.
# shellcheck disable=SC2016 # jq's variable
expect_elapsed() {
	gmon report --elapsed --json "${@:3}" >out 2>err
	expect_json "times with ${*:3}" '[(.elapsed | .serial_seconds, .parallel_seconds, .idle_seconds),
		(("alone", "together") as $name | [.functions[] | select(.name == $name).self_elapsed_seconds] | add // 0) |
		. * 1000 | round | tostring] | join(" ")' "\"$1\""
	expect_json "speed-up with ${*:3}" .elapsed.max_speedup "$2"
}

test_a_serial_phase_stands_out() {
	{
		echo '1 0 1000 1000 0 alone 1000'
		printf '%d 1000 1500 500 0 together 500\n' 1 2 3 4
	} | timeline a.gmon 7 0 1600
	expect_elapsed '1000 500 100 1000 500' 1.455 a.gmon
	expect_json order '[.functions[].name]' '["alone","together"]'
	expect_json figures '.elapsed | [.seconds, .mean_running_threads, (.speedups[] | select(.cores == 8).speedup)]' '[1.6,1.875,2.296]'
	expect_elapsed '250 250 0 250 250' 2 --from 0.75 --to 1.25 a.gmon
	expect_elapsed '0 500 1100 0 500' 1.455 --thread thread2,thread3 a.gmon
	gmon report --elapsed a.gmon >out 2>err
	expect_text out '^Elapsed 1\.60 s: 6[23]% serial, 31% parallel, 6% with no thread running'
	expect_text out '^On average 1\.9 threads ran\.'
	expect_text out '^More cores could gain at most 1\.5x over this run'
	expect_text out '^At best: 3\.10 s on 1 core, 2\.10 s on 2, 1\.35 s on 8, '
	expect_text out '^Shared locks or memory can make the gain far smaller'
	expect_text out '^ *6[23]% +6[23]% +alone +1\.00 ±0\.07 +33%$'
	gmon report a.gmon >out 2>err
	expect_text out '^Only one thread had work for 6[23]% of the 1\.60 s; --elapsed'
	gmon report --from 0.9 a.gmon >out 2>err
	expect_no_text out elapsed
}

test_many_processes_get_the_mention_too() {
	local pid
	printf '%s\n' '1 0 1000 1000 0 alone 1000' {1,2}' 1000 1500 500 0 together 500' | timeline run/1.gmon 100 0 1500
	timeline run/2.gmon 7 0 1 <<<'1 0 1 1 0 alone 1'
	for pid in {3..40}; do cp run/2.gmon "run/$pid.gmon"; done
	gmon report run >out 2>err
	expect_text out '^40 processes'
	expect_text out '^Only one thread had work for 6[5-7]% of the 1\.50 s; --elapsed'
}

test_one_core_is_not_a_serial_program() {
	printf '%s\n' '1 0 1000 1000 0 alone 1000' {1,2}' 1000 3000 1000 1000 together 1000' | timeline a.gmon 7 0 3000
	expect_elapsed '1000 2000 0 1000 2000' 2 a.gmon
	expect_json "on two cores" '.elapsed.speedups[] | select(.cores == 2).speedup' 1.5
	# In brief turns, the second thread waits until the first has done its share.
	printf '%s\n' '1 0 3000 2000 0 alone 1000 together 1000' '2 0 3000 1000 1000 together 1000' | timeline b.gmon 7 0 3000
	expect_elapsed '1000 2000 0 1000 2000' 2 b.gmon
}

# Other processes took three quarters of each core.
test_a_crowded_cpu_is_no_gain_from_cores() {
	printf '%s\n' '1 0 3600 900 2700 alone 900' {1,2}' 3600 4000 100 300 together 100' | timeline a.gmon 7 0 4000
	expect_elapsed '3600 400 0 3600 400' 1.111 a.gmon
	gmon report --elapsed a.gmon >out 2>err
	expect_text out '^With a free core for each thread, it would have taken 1\.00 s'
	expect_text out '^More cores could gain at most 1\.1x over that'
	expect_text out '^At best: 1\.10 s on 1 core, 1\.00 s on 2, 0\.95 s on 4'
}

test_threads_that_want_the_interpreters_lock_have_no_work() {
	local executable
	for executable in python3.11 python3.13t; do
		printf '%d 0 3000 400 1600 together 400\n' 1 2 3 | timeline $executable.gmon 7 0 3000
		cp app $executable
	done
	expect_elapsed '3000 0 0 0 3000' 1 python3.11.gmon
	expect_elapsed '0 3000 0 0 3000' null python3.13t.gmon
	executable=python3.11
	timeline run/7.gmon 7 0 3000 <<<'1 0 3000 1000 2000 together 1000'
	timeline run/8.gmon 8 0 3000 <<<'1 0 3000 1000 2000 together 1000'
	expect_elapsed '0 3000 0 0 3000' null run
}

test_a_spinning_thread_is_running() {
	printf '%s\n' '1 0 800 800 0 alone 800' '2 0 1000 1000 0 gomp_barrier_wait 1000' | timeline a.gmon 7 0 1000
	gmon report --elapsed a.gmon >out 2>err
	expect_text out '^Elapsed 1\.00 s: 80% serial, 0% parallel, 20% only spinning, 0% with no'
}

test_spinning_is_not_work() {
	printf '%s\n' '1 0 1000 1000 0 alone 1000' '2 0 1000 1000 0 gomp_barrier_wait 1000' \
		{1,2}' 1000 2000 1000 0 together 1000' | timeline a.gmon 7 0 2000
	expect_elapsed '1000 1000 0 1000 1000' 2 a.gmon
}

# Two threads share a core.  The idle one yields, and so waits for the core without a sample.
test_a_spinner_that_yields_has_no_work() {
	needs_reader
	functions app alone together __kmpc_omp_taskwait
	printf '%s\n' '1 0 1000 1000 0 alone 1000' '2 0 1000 0 1000' '1 1000 2000 0 1000' '2 1000 2000 1000 0 alone 1000' \
		{1,2}' 2000 3000 500 500 together 500' \
		'1 3000 4000 500 500 alone 500' '2 3000 4000 500 500 __kmpc_omp_taskwait 500' | timeline a.gmon 7 0 4000
	gmon report --elapsed --json a.gmon >out 2>err
	expect_within serial "$(jq .elapsed.serial_seconds out)" 3 0.03
	expect_within parallel "$(jq .elapsed.parallel_seconds out)" 1 0.03
	# For a second, another program takes the core from both.
	printf '%s\n' '1 0 1000 1000 0 alone 1000' '2 0 1000 0 1000' {1,2}' 1000 2000 0 1000' \
		'1 2000 3000 500 500 alone 500' '2 2000 3000 500 500 __kmpc_omp_taskwait 500' | timeline b.gmon 7 0 3000
	gmon report --elapsed --json b.gmon >out 2>err
	expect_within "serial, without a core" "$(jq .elapsed.serial_seconds out)" 3 0.03
}

test_wide_slices() {
	{
		echo '1 0 4000 4000 0 alone 3000 together 1000'
		printf '%d 0 4000 1000 0 together 1000\n' 2 3 4
	} | timeline a.gmon 7 0 4000
	expect_elapsed '3000 1000 0 3000 1000' 1.333 a.gmon
	gmon report --elapsed a.gmon >out 2>err
	expect_text out 'if they took turns, 25% was serial'
	printf '%d 0 4000 1000 0 together 1000\n' 1 2 3 4 | timeline locked.gmon 7 0 4000
	expect_elapsed '4000 0 0 0 4000' 1 locked.gmon
	printf '%d 0 2000 1000 0 together 1000\n' 1 2 3 4 5 6 | timeline server.gmon 7 0 2000
	expect_elapsed '0 2000 0 0 2000' null server.gmon
}

test_several_processes() {
	printf '%s\n' '1 0 1000 1000 0 alone 1000' '1 1000 2000 1000 0 together 1000' | timeline run/1.gmon 7 0 2000
	echo '1 0 1000 1000 0 together 1000' | timeline run/2.gmon 8 1000 2000
	echo '1 0 500 500 0 alone 500' | timeline run/3.gmon 9 9000 9500
	expect_elapsed '1500 1000 0 1500 1000' 1.667 run
	expect_elapsed '1000 0 0 0 1000' 1 --process 8 run
}

test_waits_have_the_time_without_work() {
	printf '%s\n' '1 0 2000 0 0 naps 2000' '2 0 500 500 0 alone 500' '2 500 2000 0 0 pthread_mutex_lock 1500' | timeline a.gmon 7 0 2000
	expect_elapsed '500 0 1500 500 0' 1 a.gmon
	expect_json naps '.functions[0] | [.name, (.self_elapsed_seconds * 1000 | round)]' '["naps",1500]'
}

test_what_has_no_elapsed_time() {
	needs_reader
	functions app main
	echo 'runs main 100' | made_up old.gmon app
	refused 'version 1 has only totals' report --elapsed old.gmon
	exits_with 2 report --elapsed --lines old.gmon
	expect_text err 'takes no --lines'
}

# One core makes the answer the same on a busy machine.
test_a_real_run_on_one_core() {
	needs_tool
	cat >phases.c <<-END
		#include <pthread.h>
		#include "subject.h"
		COUNTED void *beside(void *unused) { use_ms(300); return unused; }
		int main(void)
		{
			pthread_t thread;
			work(300);
			pthread_create(&thread, NULL, beside, NULL);
			beside(NULL);
			return pthread_join(thread, NULL);
		}
	END
	build ./phases.c plain "-I$tests/programs"
	taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" gmon run -q -- ./app
	gmon report --elapsed --json >out 2>err
	expect_between "the gain from a second core" "$(jq '.elapsed.speedups | .[1].speedup / .[0].speedup' out)" 1.2 1.7
}
