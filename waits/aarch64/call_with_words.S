/* See waits/call_with_words.h. */
#include "property.h"

	.text
	.globl call_with_words
	.hidden call_with_words
	.type call_with_words, %function
call_with_words:
	.cfi_startproc
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov x29, sp
	.cfi_def_cfa_register x29
	mov x16, x0
	mov x17, x1
	sub x9, x2, #8
	add x10, x9, #1
	and x10, x10, #-2
	sub sp, sp, x10, lsl #3
	add x11, x17, #64
1:	cbz x9, 2f
	sub x9, x9, #1
	ldr x10, [x11, x9, lsl #3]
	str x10, [sp, x9, lsl #3]
	b 1b
2:	ldp x0, x1, [x17]
	ldp x2, x3, [x17, #16]
	ldp x4, x5, [x17, #32]
	ldp x6, x7, [x17, #48]
	blr x16
	mov sp, x29
	ldp x29, x30, [sp], #16
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
	.size call_with_words, . - call_with_words

	.section .note.GNU-stack, "", %progbits
