#include "libgmon/exit_paths.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/link.h"
#include "base/os/valgrind.h"
#include "base/process/image.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "libgmon/session.h"
#include "profil/sampler.h"
#include "profil/sampling.h"

/* A fork child that has used no more CPU time than this was only a step on the way to exec. */
#define BRIEF_CHILD_NS (10 * NS_PER_MS)

#define SAMPLER_PATIENCE_NS (20 * NS_PER_MS)

/* Every sanitizer defines this. */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

atomic_bool exit_paths_expects_cleanup, exit_paths_wants_gmon_out;
static atomic_bool cleanup_is_waiting, is_exiting, destructors_have_run;
static atomic_int exit_status;

static void end(struct occasion occasion, enum ending_rank rank)
{
	if (!process_is_profiled())
		return;
	if (!occasion.signal)
		ending_order_give_way_to_signal(false);
	ending_order_claim(rank);
	occasion.ends_session = true;
	session_write(occasion);
	/* A signal may have come to another thread while this one was writing. */
	ending_order_give_way();
}

void exit_paths_leave_profile(int signal, enum ending_rank rank)
{
	end((struct occasion){ .ending = signal ? ENDING_SIGNAL : ENDING_EXIT, .signal = signal },
	    rank);
}

static void end_by_exit(bool detail_only)
{
	end((struct occasion){ .ending = ENDING_EXIT,
			       .exit_status = exit_status,
			       .detail_only = detail_only },
	    ENDING_IN_TURN);
	/* So that leak checkers do not see its memory. */
	if (process_is_profiled())
		sampler_stop(valgrind_is_running() ? 10 * NS_PER_SECOND : SAMPLER_PATIENCE_NS);
}

static void after_destructors(void *unused, int status)
{
	(void)unused;
	exit_status = status;
	destructors_have_run = true;
	/* As with glibc, monstartup() alone asks for no gmon.out. */
	if (cleanup_is_waiting || !exit_paths_expects_cleanup)
		end_by_exit(!cleanup_is_waiting && !exit_paths_wants_gmon_out);
}

/* A handler that is registered during exit() runs next: that is, after all destructors. */
__attribute__((destructor)) static void destruct(void)
{
	if (process.is_started && __cxa_atexit(after_destructors, NULL, NULL) != 0)
		after_destructors(NULL, 0);
}

static void say_why_no_profile(void)
{
	signal_mask previous = mask_set(MASK_ALL);

	message_say("no profile of process %d: it was not made by fork()", sys_pid());
	mask_set(previous);
}

void exit_paths_cleanup(void)
{
	if (!session_is_running())
		return;
	if (!process_is_profiled()) {
		say_why_no_profile();
	} else if (destructors_have_run) {
		end_by_exit(false);
	} else if (is_exiting) {
		cleanup_is_waiting = true;
	} else if (image.high) {
		session_write((struct occasion){ .ending = ENDING_EXIT, .ends_session = true });
	}
}

void exit_paths_note_exit(void *unused, int status)
{
	(void)unused, (void)status;
	is_exiting = true;
}

static void on_sudden_exit(void)
{
	exit_paths_leave_profile(0, ENDING_IN_TURN);
}

void exit_paths_guard(void)
{
	static atomic_flag guarding = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&guarding)) {
		(void)at_quick_exit(on_sudden_exit);
		/* A sanitizer that has found something leaves by a raw system call. */
		if (__sanitizer_set_death_callback)
			__sanitizer_set_death_callback(on_sudden_exit);
	}
}

void exit_paths_before_exec(void)
{
	if (!process_is_profiled())
		return;
	ending_order_give_way_to_signal(false);
	ending_order_give_way();
	/* The exec would cut a snapshot short, and leave its temporary file. */
	session_hold_snapshots(true);
	if (!process.is_fork_child || clock_read(CLOCK_PROCESS_CPUTIME_ID) > BRIEF_CHILD_NS)
		session_write((struct occasion){ .ending = ENDING_EXEC });
	else
		session_call_as_writer(output_retract_snapshots);
	/*
	 * An event's signal could outlive the exec, and kill the new program.  And many kernels use
	 * freed memory after an exec by a thread that has a CPU timer (CVE-2022-50095).
	 */
	sampling_suspend(thread_self, true);
}

void exit_paths_after_failed_exec(void)
{
	if (!process_is_profiled())
		return;
	session_hold_snapshots(false);
	sampling_suspend(thread_self, false);
}

void exit_paths_exit_group(int status)
{
	/* A vfork() child has its own mask, so this is safe there too. */
	if (process.is_started)
		mask_set(MASK_ALL);
	end((struct occasion){ .ending = ENDING_EXIT, .exit_status = status }, ENDING_IN_TURN);
	for (;;)
		SYS_FOR_PROGRAM(exit_group, status);
}

EXPORT void _exit(int status)
{
	exit_paths_exit_group(status);
}

EXPORT void _Exit(int status) __attribute__((alias("_exit")));
