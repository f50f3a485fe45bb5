/* See waits/call_with_words.h. */
#include <cet.h>

	.text
	.globl call_with_words
	.hidden call_with_words
	.type call_with_words, @function
call_with_words:
	.cfi_startproc
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov %rdi, %r11
	mov %rsi, %r10
	test $1, %dl
	jz 1f
	push %rax /* for alignment */
1:	push -8(%r10, %rdx, 8)
	dec %rdx
	cmp $6, %rdx
	ja 1b
	mov (%r10), %rdi
	mov 8(%r10), %rsi
	mov 16(%r10), %rdx
	mov 24(%r10), %rcx
	mov 32(%r10), %r8
	mov 40(%r10), %r9
	xor %eax, %eax
	call *%r11
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size call_with_words, . - call_with_words

	.section .note.GNU-stack, "", @progbits
