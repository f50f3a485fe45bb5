# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Reading profiles of many threads and ranks.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# Three ranks with one pid, on three hosts, and their launcher.
make_ranks() {
	needs_reader
	functions app main solve even output launch
	local rank
	for rank in 0 1 2; do
		made_up "gmon.data/$rank.gmon" app <<-END
			set rank $rank
			set host node$rank
			runs main;solve $((rank == 2 ? 4000 : 1000))
			runs main;even $((1000 + 10 * rank))
			calls main;solve $((10 + rank))
			$( ((rank > 0)) || echo 'runs main;output 300')
		END
	done
	printf '%s\n' 'set pid 7' 'runs launch 50' | made_up gmon.data/launcher.gmon app
}

test_spread_over_ranks() {
	make_ranks
	gmon report --by rank --json >out
	expect_json groups '[.by, .groups]' '["rank",3]'
	expect_json "self times" '.functions[:3][] | [.name, (.spread.self_seconds | .min, .mean, .max, .max_in.rank, .uneven)]' \
		'["solve",1,2,4,2,true] ["even",1,1.01,1.02,2,false] ["output",0,0.1,0.3,0,true]'
	expect_json calls '.functions[0].spread.calls | [.min, .mean, .max, .max_in.host]' '[10,11,12,"node2"]'
	gmon report --by rank >out
	expect_text out '^1\.00 ±0\.07 +2\.00 ±0\.06 +4\.00 ±0\.13 +2\.0x +rank 2 on node2 +solve$'
	expect_text out '1\.02 ±0\.07 +rank 2 on node2 +even$'
	gmon report --by rank --sort total >out
	expect_text out '^2\.01 ±0\.09 .* 5\.02 ±0\.15 .* main$'
	gmon report --by process --json >out
	expect_json "with the launcher" '[.groups, .functions[0].spread.self_seconds.min]' '[4,0]'
	refused 'no process has an MPI or Slurm rank' report --by rank gmon.data/launcher.gmon
}

test_threads_have_ranks_and_hosts() {
	make_ranks
	gmon threads --json >out
	expect_json threads '.threads[] | [.rank, .host]' '[null,"host"] [0,"node0"] [1,"node1"] [2,"node2"]'
	gmon threads --by rank --sort cpu --json >out
	expect_json ranks '.ranks[] | [.rank, .cpu_seconds]' '[2,5.02] [0,2.3] [1,2.01]'
	gmon threads >out
	expect_text out '^ +1 +node1 +100 +100 +2\.010 .* thread1$'
}

test_spread_counts_recursion_once() {
	needs_reader
	functions app main walk
	printf '%s\n' 'runs main;walk;walk;walk 300 1' 'runs main;walk 100 2' | made_up 1.gmon app
	gmon report --by thread --json -f walk 1.gmon >out
	expect_json total '.functions[].spread.total_seconds | [.min, .max, .max_in.name]' '[0.1,0.3,"thread1"]'
}

test_idle_threads() {
	needs_reader
	functions app main nap work pool pthread_mutex_lock
	made_up gmon.data/1.gmon app <<-END
		waits main;nap 1000 1
		runs work 500 2
		waits work 500 2
		waits pthread_mutex_lock 900 3
		waits pool 1000 4
		waits pool 1000 5
	END
	gmon report --all >out
	expect_text out '^Left out: 2 idle threads, with 2\.0 s of waiting; --idle'
	expect_text out ' pthread_mutex_lock$'
	expect_no_text out ' pool$'
	for option in --idle '--thread thread4'; do
		# shellcheck disable=SC2086 # several words
		gmon report --all $option >out
		expect_text out ' pool$'
		expect_no_text out 'Left out'
	done
	gmon report --json >out
	expect_json "JSON keeps them, ranked last" '[.idle_threads, (.functions[] | select(.self_seconds > 0) | .name, .self_seconds)]' \
		'[2,"nap",1,"work",1,"pthread_mutex_lock",0.9,"pool",2]'
}

test_mpi_spinning() {
	needs_reader
	functions app main solve reduce
	functions libmpi.so.40 PMPI_Allreduce opal_progress hidden
	functions libc.so.6 sched_yield memcpy
	made_up 1.gmon app libmpi.so.40 libc.so.6 <<-END
		runs main;PMPI_Allreduce;opal_progress;hidden 100
		runs main;PMPI_Allreduce;opal_progress;sched_yield 200
		runs main;PMPI_Allreduce;opal_progress;memcpy 400
		runs main;PMPI_Allreduce;opal_progress;reduce 800
		runs main;PMPI_Allreduce 1600
		runs main;solve;sched_yield 50
	END
	gmon report --json 1.gmon >out
	expect_json spinning .spinning_seconds 0.3
	gmon report --all 1.gmon >out
	expect_text out ' hidden \(libmpi\.so\.40\) \[waiting for others\]$'
	expect_text out ' memcpy \(libc\.so\.6\)$'
}

# The system's libgomp is stripped.  One thread sleeps, so all the CPU time of the other is spinning.
test_openmp_spinning() {
	needs_tool
	(($(nproc) > 1)) || skip "needs two CPUs"
	cat >spin.c <<-END
		#include <omp.h>
		#include "subject.h"
		int main(void)
		{
			work(100);
		#pragma omp parallel num_threads(2)
			for (int turn = 0; turn < 2; turn++) {
				if (omp_get_thread_num() == turn)
					usleep(250000);
		#pragma omp barrier
			}
		}
	END
	build ./spin.c plain -fopenmp "-I$tests/programs"
	OMP_WAIT_POLICY=active gmon run -q -- ./app
	gmon report --json >out 2>err
	expect_between "spinning" "$(jq .spinning_seconds out)" 0.02 0.6
	expect_near "the rest" "$(jq '.balance.sampled_seconds - .spinning_seconds' out)" 0.1
	gmon report --all >out 2>err
	expect_text out '^OpenMP or MPI spun for'
	expect_text out 'libgomp.* \[waiting for others\]$'
}
