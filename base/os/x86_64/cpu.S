/* See base/os/cpu_calls.h for the contracts. */
#include <cet.h>
#include <sys/syscall.h>

	.text

	.globl cpu_call_on_stack
	.hidden cpu_call_on_stack
	.type cpu_call_on_stack, @function
cpu_call_on_stack:
	.cfi_startproc
	_CET_ENDBR
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov %rdi, %rax
	mov %rsi, %rdi
	mov %rdx, %rsp
	call *%rax
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size cpu_call_on_stack, . - cpu_call_on_stack

/* Debuggers know a signal frame by exactly these bytes, with no unwind entry before them. */
	nop
	.globl cpu_signal_return
	.hidden cpu_signal_return
	.type cpu_signal_return, @function
cpu_signal_return:
	movq $SYS_rt_sigreturn, %rax
	syscall
	.size cpu_signal_return, . - cpu_signal_return

	.section .note.GNU-stack, "", @progbits
