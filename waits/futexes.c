/* Rust's locks and libstdc++'s futures, latches and atomics call the kernel through syscall(). */
#include <linux/futex.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "waits/wrapping.h"

/* On both CPUs, words are passed to a variadic function just as they are to any other. */
typedef long system_call(long, long, long, long, long, long, long);

/* The last may be on the stack.  Named, it may be written back over a variable of the caller's. */
WRAPPER(long, syscall, long number, long a, long b, long c, long d, long e, ...)
{
	enum { LOCK_PI_2 = 13 };
	va_list rest;

	va_start(rest, e);

	long f = va_arg(rest, long);

	va_end(rest);

	system_call *next = NEXT_AS(system_call, syscall);
	const void *word = (const void *)a;

	if (number != SYS_futex)
		return next(number, a, b, c, d, e, f);
	switch ((int)b & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case LOCK_PI_2:
		break;
	case FUTEX_WAKE_OP:
		wake(RELEASE_PLAIN, (const void *)e, CALLER);
		__attribute__((fallthrough));
	default:
		wake(RELEASE_PLAIN, word, CALLER);
		return next(number, a, b, c, d, e, f);
	}

	bool is_recorded = wait_begin(
		&(struct wait_call){ WAIT_FUTEX, word, .caller = CALLER, .has_deadline = d != 0 });
	long result = next(number, a, b, c, d, e, f);

	if (is_recorded)
		library.recorder->end(result >= 0	   ? OUTCOME_SUCCESS
				      : errno == ETIMEDOUT ? OUTCOME_TIMEOUT
				      : errno == EINTR	   ? OUTCOME_FAILURE
							   : OUTCOME_NO_WAIT);
	return result;
}
