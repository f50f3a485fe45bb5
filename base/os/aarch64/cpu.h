/* What the runtime needs from aarch64 that C cannot say.  See base/os/cpu_calls.h for the rest. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <linux/audit.h>

#include "base/os/cpu_calls.h"

#define CPU_AUDIT_ARCH AUDIT_ARCH_AARCH64

#define CPU_DEFINE_RELAY(name, choose)                                                             \
	__asm__(".pushsection .text; .balign 4; .weak " #name "; .type " #name                     \
		", %function\n" #name ":\n"                                                        \
		".cfi_startproc; hint 34 /* bti c */\n"                                            \
		"stp x30, x0, [sp, #-32]!; .cfi_def_cfa_offset 32; .cfi_offset x30, -32\n"         \
		"stp x1, x2, [sp, #16]; bl " #choose "; mov x16, x0; ldp x1, x2, [sp, #16]\n"      \
		"ldp x30, x0, [sp], #32; .cfi_def_cfa_offset 0; .cfi_restore x30; br x16\n"        \
		".cfi_endproc; .size " #name ", . - " #name "; .popsection")

#define CPU_SIGNAL_CONTEXT_AT 128

/* The frame pointer leads to a record in the signal frame. */
#define CPU_DEFINE_SIGNAL_ENTRY(name, choose)                                                      \
	__asm__(".pushsection .text; .balign 4; .globl " #name "; .hidden " #name "\n"             \
		".type " #name ", %function\n" #name ":\n"                                         \
		".cfi_startproc; hint 34 /* bti c */; mov x3, sp\n"                                \
		"stp x30, x0, [sp, #-32]!; .cfi_def_cfa_offset 32; .cfi_offset x30, -32\n"         \
		"stp x1, x2, [sp, #16]; bl " #choose "; mov x16, x0; mov x17, x1\n"                \
		"ldp x1, x2, [sp, #16]\n"                                                          \
		"ldp x30, x0, [sp], #32; .cfi_def_cfa_offset 0; .cfi_restore x30\n"                \
		"add x1, x1, x17; add x2, x2, x17; add x29, x29, x17; add sp, sp, x17; br x16\n"   \
		".cfi_endproc; .size " #name ", . - " #name "; .popsection")

static inline long cpu_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;

	__asm__ volatile("svc #0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

static inline uintptr_t cpu_thread_pointer(void)
{
	uintptr_t pointer;

	__asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
	return pointer;
}

#define CPU_COUNTER_NAME "arch_sys_counter"

static inline uint64_t cpu_counter(void)
{
	uint64_t count;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
	return count;
}

static inline void cpu_add(uint64_t *sum, uint64_t amount)
{
	__atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
}

static inline uintptr_t cpu_tell_valgrind(uintptr_t request, uintptr_t first, uintptr_t second)
{
	volatile uintptr_t words[6] = { request, first, second };
	uintptr_t answer;

	__asm__ volatile(
		"mov x3, #0; mov x4, %1\n\t"
		"ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n\t"
		"orr x10, x10, x10; mov %0, x3"
		: "=r"(answer)
		: "r"(words)
		: "x3", "x4", "cc", "memory");
	return answer;
}

static inline uintptr_t cpu_interrupted_stack(const ucontext_t *context)
{
	return context->uc_mcontext.sp;
}

/* Of its records, only the one that says where the rest continue holds a pointer. */
static inline void cpu_mend_moved_context(ucontext_t *context, uintptr_t shift)
{
	enum { CONTINUES_ELSEWHERE = 0x45585401 };
	struct record {
		uint32_t magic, size;
		uintptr_t rest;
	} *record = (void *)context->uc_mcontext.__reserved;

	while (record->magic && record->magic != CONTINUES_ELSEWHERE)
		record = (void *)((char *)record + record->size);
	if (record->magic)
		record->rest += shift;
}

#endif
