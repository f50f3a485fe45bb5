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
	call timed_calls_enter
	RESTORE_REGISTERS
	ret
	.cfi_endproc
	.size timing_entry_hook, . - timing_entry_hook

/* A trampoline jumps here, having put the true return address back in the frame. */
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

/*
 * Each trampoline stands for one return address for good, and keeps it in timing_return_addresses.
 * So an unwinder needs nothing but the trampoline's own address, in any thread and at any time.
 * The rules below find that word by the distance in the trampoline's push.
 *
 * libgcc tells frames apart by the stack pointer that their callees' rules give, and would take a
 * trampoline for the caller that is to catch an exception.  So the frame is given a size of 4, and
 * the stack pointer a rule of its own.
 */
#define PUSH_END (TRAMPOLINE_ENTRY + 6)
#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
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
#define DW_OP_const1u 0x08
#define RSP_PLUS 0x77
#define RIP_PLUS 0x80

/* %rsp, plus 8 once the push is done. */
#define CALLERS_RSP                                                                                \
	RSP_PLUS, 0, RIP_PLUS, 0, DW_OP_lit(TRAMPOLINE_SIZE - 1), DW_OP_and, DW_OP_lit(PUSH_END),  \
		DW_OP_ge, DW_OP_lit(3), DW_OP_shl, DW_OP_plus

	.balign TRAMPOLINE_SIZE
	.globl gmon_timed_return
	.hidden gmon_timed_return
	.type gmon_timed_return, @function
gmon_timed_return:
	.cfi_startproc
	.cfi_escape DW_CFA_def_cfa_expression, 13, CALLERS_RSP, DW_OP_plus_uconst, 4
	.cfi_escape DW_CFA_val_expression, 7, 11, CALLERS_RSP
	/* The end of the push, plus the upper half of the 8 bytes before that. */
	.cfi_escape DW_CFA_expression, 16, 15, RIP_PLUS, 0, DW_OP_const1s, 256 - TRAMPOLINE_SIZE
	.cfi_escape DW_OP_and, DW_OP_plus_uconst, PUSH_END, DW_OP_dup, DW_OP_lit(8), DW_OP_minus
	.cfi_escape DW_OP_deref, DW_OP_const1u, 32, DW_OP_shr, DW_OP_plus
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
	.size gmon_timed_return, . - gmon_timed_return

	.section .note.GNU-stack, "", @progbits
