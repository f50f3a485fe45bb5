/* What each CPU's cpu.h and cpu.S provide. */
#ifndef BASE_OS_CPU_CALLS_H
#define BASE_OS_CPU_CALLS_H

#include <stdint.h>

/* The kernel's result, so -errno on failure.  Leaves errno and the vector registers alone. */
static inline long cpu_syscall(long number, long a, long b, long c, long d, long e, long f);

/* Read afresh each time: a coroutine may have moved to another thread. */
static inline uintptr_t cpu_thread_pointer(void);

/* Send a client request to valgrind.  On a real CPU its rotations cancel and nothing happens. */
static inline void cpu_tell_valgrind(uintptr_t request, uintptr_t first, uintptr_t second);

/* Run FUNCTION(ARGUMENT) on the stack that ends at TOP, which must be 16-byte aligned. */
void cpu_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Where a signal handler installed by a raw system call returns to. */
void cpu_signal_return(void);

/*
 * CPU_DEFINE_RELAY(NAME, CHOOSE) exports a function NAME of up to three words.  It passes them to
 * CHOOSE, and jumps to the function that CHOOSE returns, which so sees NAME's caller as its own.
 */

#endif
