/*
 * The way from a stub into C.  It is jumped to, with
 *
 *     %r11     caller
 *    (%rsp)    callee, which is also where to return
 *
 * and keeps every register but %r11.  The C that it reaches touches no vector register, so this
 * fits on a coroutine's stack, which may be misaligned.
 */
#include <cet.h>

#include "mcount/stub_abi.h"

	.text
	.globl MCOUNT_SLOW_ENTRY, mcount_slow_entry
	.hidden mcount_slow_entry
	.type MCOUNT_SLOW_ENTRY, @function
MCOUNT_SLOW_ENTRY:
mcount_slow_entry:
	.cfi_startproc
	_CET_ENDBR
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
	push %\register
	.endr
	and $-16, %rsp
	mov %r11, %rdi
	mov 8(%rbp), %rsi
	call mcount_miss
	lea -64(%rbp), %rsp
	.irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop %\register
	.endr
	pop %rbp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size MCOUNT_SLOW_ENTRY, . - MCOUNT_SLOW_ENTRY

	.section .note.GNU-stack, "", @progbits
