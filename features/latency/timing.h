/*
 * What a function's entry and exits call, so that its calls are timed.
 *
 * timing_enter() and timing_leave() follow the C calling convention, but touch no vector register,
 * call nothing in libc, leave errno alone and take under 2 KiB of stack.  They may be called in any
 * thread, registered or not, in a signal handler, and while nothing is being recorded.
 */
#ifndef FEATURES_LATENCY_TIMING_H
#define FEATURES_LATENCY_TIMING_H

#include <stdbool.h>
#include <stdint.h>

struct thread;

/*
 * The number, never 0, by which to time the function that starts at ADDRESS.  Returns 0, and counts
 * a loss, if too many are timed already.  Takes the lock.
 */
uint32_t timing_add_function(uintptr_t address);

/*
 * A call begins.  FRAME is the address of the word that holds RETURN_ADDRESS, which identifies the
 * call on whatever thread it ends.  IS_TAIL says that it was reached by a jump from a timed call
 * with that frame, which goes on until this one ends.  Otherwise a call that still has that frame
 * was abandoned, and is unfinished.
 *
 * REGISTERS is a hash of those that the function must preserve.  It tells apart the calls of
 * coroutines that run at the same addresses, and copy their stacks in and out.
 */
void timing_enter(uint32_t function, uintptr_t frame, uint64_t registers, uintptr_t return_address,
		  bool is_tail);

/* Every call that has FRAME ends.  There may be none. */
void timing_leave(uintptr_t frame, uint64_t registers);

/* Such coroutines may run from now on.  Calls that are open stay unfinished. */
void timing_expect_copied_stacks(void);

/* Calls that have begun so far will not be counted.  Needs the lock. */
void timing_forget_open_calls(void);

/* Drop the spans that THREAD, which is gone, has left open.  Needs the lock. */
void timing_drop_spans(const struct thread *thread);

#endif
