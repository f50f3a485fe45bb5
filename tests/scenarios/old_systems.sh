# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What differs on an older glibc or kernel.  sysroots.sh runs the first kind on each glibc.

test_libc_functions_keep_their_meaning() {
	for mode in pie preloaded; do
		build old_systems $mode
		run_quietly timers
		expect_calls on_timer 1
		run_quietly newer_functions
	done
}

test_libc_shares_its_signal() {
	needs_native "libc's own signals"
	for mode in pie static; do
		build old_systems $mode
		run_quietly credentials
		expect_calls work 5
		expect_seconds work 0.5
	done
}

test_libc_names_errors() {
	for mode in pie static; do
		build old_systems $mode
		run GMON_OUT=/dev/null/gmon.out version
		expect_text err 'Not a directory'
	done
}

# as_on_linux_3_10 OPTION... has strace change the release, which is at byte 130 of uname()'s answer.
as_on_linux_3_10() {
	needs_native strace
	needs strace
	wrapper=(strace -qq -o "$scratch/calls" -e signal=none "$@"
		-e "inject=uname:poke_exit=@arg1=$(printf '%0260d' 0)332e313000")
}

# Before Linux 4.19, a fork starts over if a signal is pending.
test_no_sample_can_restart_a_fork() {
	as_on_linux_3_10
	build old_systems
	run forks 1 1 1000
	expect_status 0
	expect_equal "forks that a sample could restart, and others" "$(awk '
		/^rt_sigprocmask\(SIG_(BLOCK|SETMASK), (~\[\]|\[[^]]*RT_1)/ { is_blocked = 1; next }
		/^rt_sigprocmask\(SIG_(UNBLOCK, \[[^]]*RT_1|SETMASK)/ { is_blocked = 0 }
		/^timer_(create|delete)/ { has_timer = /create/ }
		/^(clone3?|fork)\(/ { counts[has_timer && !is_blocked]++; without_timer += !has_timer }
		END { print counts[1] + 0, (counts[0] >= 3), without_timer }' "$scratch/calls")" "0 1 1"
	# Under strace each signal is a sleep, so the samples no longer come at even steps.
	expect_scattered "seconds in work" "$(flat seconds work)" 1
}

slow_the_time_of_a_fork_is_its_callers() {
	as_on_linux_3_10 -e trace=uname
	for mode in pie static; do
		build old_systems $mode
		run forks 256 700 0
		expect_status 0
		expect_scattered "seconds in slow_fork" "$(flat seconds 'slow_fork|fork|__libc_fork|__run_.*fork_handlers')" 0.7
	done
}

# The first exec fails, and the thread is sampled again after it.
test_no_sample_meets_bpf_or_exec() {
	needs_native strace
	needs strace
	build old_systems
	wrapper=(strace -ffqq -o "$scratch/calls" -e signal=none -e 'trace=bpf,execve,timer_create,timer_delete,rt_sigprocmask')
	run fragile_calls
	expect_status 0
	grep -l '^bpf' "$scratch"/calls.* | xargs cat >calls
	grep -B1 '^bpf' calls >before
	expect_text before '^rt_sigprocmask\(SIG_BLOCK, \[RT_1\]'
	expect_equal "the timer and the execs" "$(grep -oE '^(timer_[a-z]*|execve)' calls | uniq | head -n 6 | xargs)" \
		"timer_create timer_delete execve timer_create timer_delete execve"
	wrapper=()
	run_quietly fragile_calls
	expect_seconds work 0.6
}
