# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Each process has a profile of its own.

test_fork() {
	for mode in "${usual_modes[@]}"; do
		build processes "$mode"
		run_quietly forked
		local child
		child=gmon.out.$(cat out)
		expect_files gmon.out "$child"
		expect_calls leaf 320
		expect_calls leaf 7 "$child"
		expect_seconds work 0.3 "$child"
		expect_seconds before_fork 0 "$child"
		rm "$child"
	done
}

test_child_in_its_own_folder() {
	needs_native "a sampler in a fork child, which aborts it"
	build processes
	mkdir worker
	run_quietly GMON_INTERVAL=0.05 forked worker
	expect_files gmon.out worker/gmon.out
	expect_calls leaf 7 worker/gmon.out
	run_quietly forked worker
	expect_files gmon.out worker/gmon.out "worker/gmon.out.$(cat out)"
}

# strace holds the write of a snapshot at its rename, so that the child moves in the middle of it.
test_child_moves_during_a_snapshot() {
	needs_native strace
	needs strace
	build processes
	mkdir worker
	wrapper=(strace -f -o "$scratch/trace" -e trace=renameat2 -e inject=renameat2:delay_exit=200000:when=1)
	run_quietly GMON_INTERVAL=0.05 moves_on_sight 'gmon.out.[0-9]*' worker
	expect_files gmon.out worker/gmon.out
	expect_calls leaf 7 worker/gmon.out
}

test_children_that_exec_leave_nothing() {
	needs_native "vfork, which it turns into fork"
	for mode in "${usual_modes[@]}"; do
		build processes "$mode"
		run_quietly spawned
		expect_files gmon.out
		expect_calls leaf 5
	done
}

test_fork_while_busy() {
	needs_native "a fork among busy threads, which hangs it"
	build processes
	run_quietly busy
	expect_calls leaf 900 gmon.out.*
}

test_daemon() {
	for mode in pie static archive; do
		build processes $mode
		run daemonized
		until [[ -s out && -e gmon.out.$(cat out) ]]; do sleep 0.05; done
		expect_calls leaf 3
		expect_calls leaf 40 "gmon.out.$(cat out)"
	done
}

test_children_made_past_fork() {
	build children pie -ldl
	for how in by_clone by_bare_fork; do
		[[ $how == by_clone || ! ${GLIBC_UNDER_TEST:-$(getconf GNU_LIBC_VERSION)} < "glibc 2.34" ]] || continue
		run_quietly $how
		expect_calls leaf 300
		expect_calls leaf 7 "gmon.out.$(cat out)"
		expect_seconds work 0.15 "gmon.out.$(cat out)"
	done
	run GMON_CLOCK=wall by_clone
	expect_text err '1 child.* had no sampler thread'
	run_quietly outlived_by_thread
	expect_calls leaf 7 "gmon.out.$(cat out)"
}

test_another_process_keeps_its_file() {
	build processes
	run_quietly GMON_OUT_PREFIX=p GMON_INTERVAL=0.02 name_taken
	expect_files "p.$(cat out)" "p.$(cat out).1"
	expect_equal "the other's file" "$(cat "p.$(cat out)")" "another host's"
	expect_calls leaf 6 "p.$(cat out).1"
}

test_first_process_of_a_container() {
	needs_native "namespaces"
	unshare -rpf true 2>/dev/null || skip "needs pid namespaces"
	build processes
	wrapper=(unshare -rpf --mount-proc)
	run_quietly worker_terminated
	expect_calls leaf 8 "gmon.out.$(cat out)"
}

test_ranks() {
	needs_native "mpirun"
	needs mpirun
	build endings
	wrapper=(mpirun --allow-run-as-root --oversubscribe -n 4)
	run GMON_OUT=rank.%r return
	expect_status 0
	expect_files rank.{0..3}
	expect_calls leaf 4000 rank.*
}

test_preloaded_without_pg_does_nothing() {
	needs_native "the host's shell"
	# shellcheck disable=SC2016 # for the inner shell
	expect_equal threads "$(LD_PRELOAD=$library sh -c 'ls /proc/$$/task | wc -l' 2>&1)" 1
	expect_files
}

# check_chaos SEEDS
check_chaos() {
	needs_native "a fork among busy threads, which hangs it"
	build stress
	for seed in $(seq "$1"); do
		run_quietly "GMON_INTERVAL=0.00$((seed % 3 * 2))" "GMON_DETAIL=$((seed % 2))" "$seed"
		expect_equal "calls with seed $seed" "$(flat calls leaf)" "$(cat out)"
		local children=(gmon.out.*)
		[[ ! -e ${children[0]} ]] || expect_calls leaf $((11 * ${#children[@]})) "${children[@]}"
		rm -rf gmon.out.* gmon.data
	done
}

slow_chaos() { check_chaos 12; }
stress_chaos() { check_chaos "${STRESS_SEEDS:-1000}"; }
