# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# However the process ends, it leaves a whole profile and the status that it would have had.

# check_ending STATUS HOW...
check_ending() {
	local wanted=$1 mode
	shift
	for mode in "${usual_modes[@]}"; do
		build endings "$mode"
		run "$@"
		expect_status "$wanted"
		expect_calls leaf 1000
		expect_files gmon.out
	done
}

test_sudden_exits() { for how in _exit _Exit quick_exit; do check_ending 5 $how; done; }

test_faults() {
	check_ending 139 segv
	check_ending 135 bus
	check_ending 134 abort
}

test_stack_overflow() {
	check_ending 139 overflow
	check_ending 139 thread-overflow
}

# Which signals are caught does not depend on the link.
check_signals() {
	local usual_modes=(pie) number
	for number in $(kill -l "$@"); do check_ending $((128 + number)) signal "$number" 0; done
}

test_signals() {
	check_ending 130 suspended
	check_ending 143 kill-then-exit
	check_signals HUP INT QUIT ILL FPE PIPE TERM USR1 XCPU
}

test_real_time_signals() {
	needs_native "real-time signals, which it renumbers"
	check_signals STKFLT RTMIN RTMAX
	wrapper=(prlimit --sigpending=0)
	check_ending 162 signal 34 0
}

test_abort_while_its_signal_is_ignored() {
	usual_modes=(pie preloaded)
	check_ending 134 ignored-abort
	check_ending 134 ignored-assert
}

test_handlers_that_raise_again() {
	check_ending 143 reraise
	check_ending 143 reset-by-kernel
	check_ending 134 abort-handler
}

test_exec() {
	build endings plain
	run execv
	cp out "$scratch/signals"
	for how in execl execle execlp execv execve execvp execvpe; do
		check_ending 5 $how
		# The emulator has signals of its own.
		[[ -n $EMULATOR ]] || expect_equal "the new program's signals" "$(cat out)" "$(cat "$scratch/signals")"
	done
	build endings
	run_quietly failed-exec
	expect_calls leaf 1001
}

test_exec_by_descriptor() {
	needs_native "execveat"
	check_ending 5 fexecve
	[[ ${GLIBC_UNDER_TEST:-$(getconf GNU_LIBC_VERSION)} < "glibc 2.34" ]] || check_ending 5 execveat
}

test_destructors_are_counted() {
	for mode in pie no-pie static archive preloaded; do
		build endings $mode
		run_quietly return
		expect_calls at_the_very_end 1
	done
}

test_core_dump_shows_the_fault() {
	needs_native "core dumps"
	needs gdb
	[[ $(cat /proc/sys/kernel/core_pattern) == core && $(ulimit -H -c) != 0 ]] || skip "needs core dumps in the working directory"
	build endings
	ulimit -S -c hard
	run segv
	gdb -batch -ex bt -ex "p \$_siginfo._sifields._sigfault.si_addr" app core* >backtrace 2>&1
	expect_text backtrace '^#0 .*crash_here'
	expect_text backtrace '0x10$'
}

test_snapshots_survive_sigkill() {
	build endings
	run GMON_INTERVAL=0.05 signal 9 600000
	expect_status 137
	expect_calls leaf 1000
}

slow_a_reader_never_sees_half_a_file() {
	build endings
	run GMON_INTERVAL=0.001 signal 15 1500000 &
	until [[ -e gmon.out ]]; do sleep 0.01; done
	while [[ -n $(jobs -r) ]]; do "${CROSS}gprof" -b -p app >/dev/null; done
	wait
	expect_calls leaf 1000
}

test_detail_file_at_every_ending() {
	needs_reader
	build endings
	for how in return _exit segv execv; do
		run "GMON_DETAIL=$how" $how
		expect_equal "calls after $how" "$(reported calls leaf $how)" 1000
	done
}
