/* What the runtime needs from x86-64 that C cannot say.  See base/os/cpu_calls.h for the rest. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <linux/audit.h>

#include "base/os/cpu_calls.h"

#define CPU_AUDIT_ARCH AUDIT_ARCH_X86_64

#define CPU_DEFINE_RELAY(name, choose)                                                             \
	__asm__(".pushsection .text; .weak " #name "; .type " #name ", @function\n" #name ":\n"    \
		".cfi_startproc; endbr64\n"                                                        \
		"push %rdi; .cfi_adjust_cfa_offset 8; push %rsi; .cfi_adjust_cfa_offset 8\n"       \
		"push %rdx; .cfi_adjust_cfa_offset 8; call " #choose "\n"                          \
		"pop %rdx; .cfi_adjust_cfa_offset -8; pop %rsi; .cfi_adjust_cfa_offset -8\n"       \
		"pop %rdi; .cfi_adjust_cfa_offset -8; jmp *%rax\n"                                 \
		".cfi_endproc; .size " #name ", . - " #name "; .popsection")

#define CPU_SIGNAL_CONTEXT_AT 8

#define CPU_DEFINE_SIGNAL_ENTRY(name, choose)                                                      \
	__asm__(".pushsection .text; .globl " #name "; .hidden " #name "\n"                        \
		".type " #name ", @function\n" #name ":\n"                                         \
		".cfi_startproc; endbr64; mov %rsp, %rcx\n"                                        \
		"push %rdi; .cfi_adjust_cfa_offset 8; push %rsi; .cfi_adjust_cfa_offset 8\n"       \
		"push %rdx; .cfi_adjust_cfa_offset 8; call " #choose "\n"                          \
		"mov %rax, %r11; mov %rdx, %rcx; xor %eax, %eax\n"                                 \
		"pop %rdx; .cfi_adjust_cfa_offset -8; pop %rsi; .cfi_adjust_cfa_offset -8\n"       \
		"pop %rdi; .cfi_adjust_cfa_offset -8\n"                                            \
		"add %rcx, %rsi; add %rcx, %rdx; add %rcx, %rsp; jmp *%r11\n"                      \
		".cfi_endproc; .size " #name ", . - " #name "; .popsection")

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

static inline uintptr_t cpu_thread_pointer(void)
{
	uintptr_t pointer;

	__asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

#define CPU_COUNTER_NAME "tsc"

static inline uint64_t cpu_counter(void)
{
	return __builtin_ia32_rdtsc();
}

static inline void cpu_add(uint64_t *sum, uint64_t amount)
{
	__asm__ volatile("addq %1, %0" : "+m"(*sum) : "er"(amount) : "cc");
}

static inline uintptr_t cpu_tell_valgrind(uintptr_t request, uintptr_t first, uintptr_t second)
{
	volatile uintptr_t words[6] = { request, first, second };
	uintptr_t answer = 0;

	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
			 "xchgq %%rbx, %%rbx"
			 : "+d"(answer)
			 : "a"(words)
			 : "cc", "memory");
	return answer;
}

static inline uintptr_t cpu_interrupted_stack(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline void cpu_mend_moved_context(ucontext_t *context, uintptr_t shift)
{
	if (context->uc_mcontext.fpregs)
		context->uc_mcontext.fpregs =
			(void *)((uintptr_t)context->uc_mcontext.fpregs + shift);
}

#endif
