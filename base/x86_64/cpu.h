/* What the runtime needs from x86-64 that C cannot say. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <stdint.h>

/* The kernel's result, so -errno on failure.  Leaves errno and the vector registers alone. */
static inline long cpu_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return result;
}

/* Read afresh each time: a coroutine may have moved to another thread. */
static inline uintptr_t cpu_thread_pointer(void)
{
	uintptr_t pointer;

	__asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

/* Send a client request to valgrind.  On a real CPU the rotations cancel and nothing happens. */
static inline void cpu_tell_valgrind(uintptr_t request, uintptr_t first, uintptr_t second)
{
	volatile uintptr_t words[6] = { request, first, second };
	uintptr_t answer = 0;

	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
			 "xchgq %%rbx, %%rbx"
			 : "+d"(answer)
			 : "a"(words)
			 : "cc", "memory");
}

/* Run FUNCTION(ARGUMENT) on the stack that ends at TOP, which must be 16-byte aligned. */
void cpu_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Where a signal handler installed by a raw system call returns to. */
void cpu_signal_return(void);

#endif
