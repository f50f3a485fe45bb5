/* What timed.c cannot say in C. */
.macro FUNCTION name
	.balign 16
	.globl \name
	.type \name, @function
\name:
.endm

	.text
/* Returns with the flags that it was given, and with 100, 101... in the registers. */
FUNCTION sets_state
	push %rdi
	.set value, 100
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov $value, %\register
	.set value, value + 1
	.endr
	popf
	ret
	.size sets_state, . - sets_state

/* state_after(flags, seen) stores those registers, and then the flags. */
FUNCTION state_after
	push %rbx
	mov %rsi, %rbx
	call sets_state
	.set offset, 0
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov %\register, offset(%rbx)
	.set offset, offset + 8
	.endr
	pushf
	popq offset(%rbx)
	pop %rbx
	ret
	.size state_after, . - state_after

/* More places than there are trampolines. */
FUNCTION calls_from_everywhere
	push %rax
	.rept 10000
	call crowded
	.endr
	pop %rax
	ret
	.size calls_from_everywhere, . - calls_from_everywhere

	.section .note.GNU-stack, "", @progbits
