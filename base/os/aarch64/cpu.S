/* See base/os/cpu_calls.h for the contracts. */
#include <sys/syscall.h>
#include "property.h"

	.text

	.globl cpu_call_on_stack
	.hidden cpu_call_on_stack
	.type cpu_call_on_stack, %function
cpu_call_on_stack:
	.cfi_startproc
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov x29, sp
	.cfi_def_cfa_register x29
	mov x16, x0
	mov x0, x1
	mov sp, x2
	blr x16
	mov sp, x29
	ldp x29, x30, [sp], #16
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
	.size cpu_call_on_stack, . - cpu_call_on_stack

/* Debuggers know a signal frame by exactly these instructions, with no unwind entry before them. */
	nop
	.globl cpu_signal_return
	.hidden cpu_signal_return
	.type cpu_signal_return, %function
cpu_signal_return:
	mov x8, #SYS_rt_sigreturn
	svc #0
	.size cpu_signal_return, . - cpu_signal_return

	.section .note.GNU-stack, "", %progbits
