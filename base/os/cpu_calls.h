/* What each CPU's cpu.h and cpu.S provide. */
#ifndef BASE_OS_CPU_CALLS_H
#define BASE_OS_CPU_CALLS_H

#include <stdint.h>
#include <sys/ucontext.h>

/* The kernel's result, so -errno on failure.  Leaves errno and the vector registers alone. */
static inline long cpu_syscall(long number, long a, long b, long c, long d, long e, long f);

/* Read afresh each time: a coroutine may have moved to another thread. */
static inline uintptr_t cpu_thread_pointer(void);

/* The counter that the kernel lists as the clock source CPU_COUNTER_NAME. */
static inline uint64_t cpu_counter(void);

/* Add to a sum that only this thread changes, so that a signal cannot come in between. */
static inline void cpu_add(uint64_t *sum, uint64_t amount);

/* Send a client request to valgrind, and return the answer.  On a real CPU that is 0. */
static inline uintptr_t cpu_tell_valgrind(uintptr_t request, uintptr_t first, uintptr_t second);

/* Run FUNCTION(ARGUMENT) on the stack that ends at TOP, which must be 16-byte aligned. */
void cpu_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Where a signal handler installed by a raw system call returns to. */
void cpu_signal_return(void);

/* The stack pointer that a signal has interrupted. */
static inline uintptr_t cpu_interrupted_stack(const ucontext_t *context);

/* CONTEXT is in a signal frame that has been copied SHIFT bytes on: mend its pointers to itself. */
static inline void cpu_mend_moved_context(ucontext_t *context, uintptr_t shift);

struct cpu_handler_start {
	uintptr_t handler;
	uintptr_t shift; /* from the signal frame to a copy of it that is to be used, or 0 */
};

/*
 * CPU_DEFINE_SIGNAL_ENTRY(NAME, CHOOSE) makes a hidden signal handler NAME.  It passes CHOOSE its
 * three arguments and its stack pointer, and jumps as the cpu_handler_start that it gets says, so
 * it leaves no frame.  If the kernel has called it, its context is CPU_SIGNAL_CONTEXT_AT bytes
 * above that stack pointer.
 */

/*
 * CPU_DEFINE_RELAY(NAME, CHOOSE) exports a function NAME of up to three words.  It passes them to
 * CHOOSE, and jumps to the function that CHOOSE returns, which so sees NAME's caller as its own.
 */

#endif
