/*
 * The two ends of a timed call.  Both keep every register, since a caller that knows its callee may
 * rely on any, and the C that they reach touches no vector register.
 */
#include <cet.h>

#include "features/latency/x86_64/trampolines.h"

.macro SAVE_REGISTERS
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
	push %\register
	.endr
.endm

.macro RESTORE_REGISTERS
	lea -64(%rbp), %rsp
	.irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop %\register
	.endr
	pop %rbp
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
.endm

/* A hash of the registers that a function must preserve, which is the same at both its ends. */
.macro HASH_PRESERVED_REGISTERS result
	mov (%rbp), \result
	.irp register, rbx, r12, r13, r14, r15
	rol $11, \result
	add %\register, \result
	.endr
.endm

/*
 * A function's stub calls this.  It has saved %r11, and the flags if they matter.
 *
 *     %r11     the function
 *    8(%rsp)   its frame: where its return address is
 */
	.text
	.globl timing_entry_hook
	.hidden timing_entry_hook
	.type timing_entry_hook, @function
timing_entry_hook:
	.cfi_startproc
	_CET_ENDBR
	SAVE_REGISTERS
	and $-16, %rsp
	mov %r11, %rdi
	mov 16(%rbp), %rsi
	HASH_PRESERVED_REGISTERS %rdx
	call timed_calls_enter
	RESTORE_REGISTERS
	ret
	.cfi_endproc
	.size timing_entry_hook, . - timing_entry_hook

/*
 * Each trampoline stands for one return address for good, and keeps it in timing_return_addresses.
 * So an unwinder needs nothing but the trampoline's own address, in any thread and at any time.
 *
 * A trampoline has no stack of its own.  libgcc tells frames apart by the CFA of their callees, so
 * it would take a trampoline for the caller that is to catch an exception.  It needs a CFA that is
 * a little too high, and a rule that puts the stack pointer right.  But libunwind ignores such a
 * rule, and needs the true CFA.  Two frames serve both:
 *
 *                        CFA      the rule for %rsp     returns to
 *     the trampoline     true     true + 4              the second, by way of %rsi
 *     the second         %rsp     %rsp - 4              the true address, by way of %rcx
 *
 * Neither has a rule for %rip.  libunwind stores a handler's address wherever that was last found,
 * which must be the call's own stack and not the table.
 */
#define PUSH_END (TRAMPOLINE_ENTRY + 6)
#define JUMP_END (PUSH_END + 5)

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const1u 0x08
#define DW_OP_const1s 0x09
#define DW_OP_dup 0x12
#define DW_OP_and 0x1a
#define DW_OP_minus 0x1c
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_shl 0x24
#define DW_OP_shr 0x25
#define DW_OP_ge 0x2a
#define DW_OP_lit(number) (0x30 + (number))
#define DW_OP_breg(column, offset) 0x70 + (column), (offset) & 0x7f
#define RCX 2
#define RSI 4
#define RSP 7
#define RIP 16

/* In 11 bytes: %rsp, plus 8 once the push is done. */
#define CALLERS_RSP                                                                                \
	DW_OP_breg(RSP, 0), DW_OP_breg(RIP, 0), DW_OP_lit(TRAMPOLINE_SIZE - 1), DW_OP_and,         \
		DW_OP_lit(PUSH_END), DW_OP_ge, DW_OP_lit(3), DW_OP_shl, DW_OP_plus

/* In 15 bytes: what is named by the instruction with that END, whose distance must be positive. */
#define NAMED_BY(end)                                                                              \
	DW_OP_breg(RIP, 0), DW_OP_const1s, 256 - TRAMPOLINE_SIZE, DW_OP_and, DW_OP_plus_uconst,    \
		end, DW_OP_dup, DW_OP_lit(8), DW_OP_minus, DW_OP_deref, DW_OP_const1u, 32,         \
		DW_OP_shr, DW_OP_plus

	.balign TRAMPOLINE_SIZE
	.globl gmon_timed_return
	.hidden gmon_timed_return
	.type gmon_timed_return, @function
gmon_timed_return:
	.cfi_startproc simple
	.cfi_return_column RSI
	.cfi_escape DW_CFA_def_cfa_expression, 11, CALLERS_RSP
	.cfi_escape DW_CFA_val_expression, RSP, 13, CALLERS_RSP, DW_OP_plus_uconst, 4
	.cfi_escape DW_CFA_val_expression, RCX, 16, NAMED_BY(PUSH_END), DW_OP_deref
	.cfi_escape DW_CFA_val_expression, RSI, 15, NAMED_BY(JUMP_END)
	.set position, 0
	.rept TRAMPOLINES
	.byte 0xcc, 0xcc, 0xff, 0xd0 /* never runs; a return address should follow a call */
	pushq timing_return_addresses + 8 * position(%rip)
	.byte 0xe9
	.long timing_exit_hook - . - 4
	int3
	.set position, position + 1
	.endr
	.cfi_endproc

/* The second frame: unwinders look up the byte before the address that they return to. */
	.cfi_startproc simple
	.cfi_return_column RCX
	.cfi_def_cfa RSP, 0
	.cfi_escape DW_CFA_val_expression, RSP, 2, DW_OP_breg(RSP, -4)
	.cfi_escape DW_CFA_val_expression, RCX, 2, DW_OP_breg(RCX, 0)
	int3
	.cfi_endproc
	.size gmon_timed_return, . - gmon_timed_return

/* A trampoline jumps here, having put the true return address back in the frame. */
	.globl timing_exit_hook
	.hidden timing_exit_hook
	.type timing_exit_hook, @function
timing_exit_hook:
	.cfi_startproc
	SAVE_REGISTERS
	push %r11
	lahf
	seto %al
	push %rax
	and $-16, %rsp
	lea 8(%rbp), %rdi
	HASH_PRESERVED_REGISTERS %rsi
	call timing_leave
	mov -80(%rbp), %rax
	add $127, %al /* which overflows if that flag was set */
	sahf
	mov -72(%rbp), %r11
	RESTORE_REGISTERS
	/* The function's own return has used up the CPU's prediction, so this one is a jump. */
	lea 8(%rsp), %rsp
	.cfi_def_cfa_offset 0
	jmp *-8(%rsp)
	.cfi_endproc
	.size timing_exit_hook, . - timing_exit_hook

	.section .note.GNU-stack, "", @progbits
