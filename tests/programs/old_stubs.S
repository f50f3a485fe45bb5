/*
 * Stubs as programs may have them linked in.  They name no header, and must never be changed.
 * LAYOUT 0 knows no table and always takes the slow entry; LAYOUT 1 tries the hot table; and
 * LAYOUT 2 does so by the shortcut, on x86-64.
 */
	.text
	.globl mcount, _mcount
	.hidden mcount, _mcount
mcount:
_mcount:
#ifdef __x86_64__
	mov __libgmon_gate_1@GOTPCREL(%rip), %r11
	mov (%r11), %r11
	test %r11, %r11
	jz 2f
#if LAYOUT > 0
	push %rax
	imul $8, 8(%rbp), %eax
#if LAYOUT == 1
	and %fs:8(%r11), %eax
	add %fs:(%r11), %rax
#else
	and shortcut(%rip), %eax
	add %fs:slots@tpoff, %rax
	jle 1f
#endif
	mov 8(%rsp), %r11
	xor (%rax), %r11
	jnz 1f
	mov 8(%rbp), %r11
	xor 8(%rax), %r11
	jnz 1f
	incq 16(%rax)
1:	pop %rax
	test %r11, %r11
	jz 2f
#endif
	mov 8(%rbp), %r11
	jmp *__libgmon_count@GOTPCREL(%rip)
#else
	adrp x9, :got:__libgmon_gate_1
	ldr x9, [x9, :got_lo12:__libgmon_gate_1]
	ldr x9, [x9]
	cbz x9, 2f
#if LAYOUT == 1
	mrs x10, tpidr_el0
	add x9, x9, x10
	ldp x10, x11, [x9]
	and w12, w11, w0, lsl #3
	add x12, x12, x10
	ldp x13, x14, [x12], #16
	cmp x13, x30
	ccmp x14, x0, #0, eq
	b.ne 1f
3:	ldxr x13, [x12]
	add x13, x13, #1
	stxr w14, x13, [x12]
	cbnz w14, 3b
	ret
#endif
1:	b __libgmon_count
#endif
2:	ret

#if LAYOUT == 2 && defined __x86_64__
	.globl __monstartup
	.hidden __monstartup
__monstartup:
	lea shortcut(%rip), %rdx
	movq $slots@tpoff, 8(%rdx)
	jmp *__libgmon_start@GOTPCREL(%rip)

	.lcomm shortcut, 16
	.section .tdata, "awT", @progbits
	.balign 8
slots:
	.quad -0x40000000
#endif

	.section .note.GNU-stack, "", %progbits
