/*
 * The hooks that -pg calls from every function.
 *
 *   mcount, after the prologue          __fentry__, before it
 *     8(%rbp)  caller                     8(%rsp)  caller
 *      (%rsp)  callee                      (%rsp)  callee
 *    -8(%rsp)  saved %rax                -8(%rsp)  saved %rax
 *
 * Only %r11 and the flags may change.  A hit writes nothing but one count, in one instruction, so
 * a signal handler may interrupt it anywhere, call it again, or never return to it.
 */
#include <cet.h>

#include "base/stub_mark.h"
#include "mcount/layout.h"

.macro EXPORT name
	.globl \name
	.type \name, @function
#ifdef STUB_IS_LINKED_IN
	.hidden \name
#endif
\name:
.endm

/* Count the arc from CALLER and return; if the table lacks it, fall through with %rax saved. */
.macro PROBE caller
	mov MCOUNT_GATE@GOTPCREL(%rip), %r11
	mov (%r11), %r11
	test %r11, %r11
	jz 2f
	mov %rax, -8(%rsp)
	imul $HASH_CALLER, \caller, %eax
	add (%rsp), %eax
	imul $HASH_MIX, %rax, %rax
	mov %fs:(%r11), %r11
	shr $HASH_SHIFT, %rax
	and TABLE_MASK(%r11), %rax
	add %rax, %r11
1:	mov (%rsp), %rax
	cmp %rax, TABLE_SLOTS + SLOT_CALLEE(%r11)
	jne 3f
	mov \caller, %rax
	cmp %rax, TABLE_SLOTS + SLOT_CALLER(%r11)
	jne 3f
	incq TABLE_SLOTS + SLOT_COUNT(%r11)
	mov -8(%rsp), %rax
2:	ret

3:	add $SLOT_SIZE, %r11
	cmpq $0, TABLE_SLOTS - SLOT_SIZE + SLOT_CALLEE(%r11)
	jne 1b
	mov -8(%rsp), %rax
	/* An empty slot with a caller means that the thread is paused. */
	cmpq $0, TABLE_SLOTS - SLOT_SIZE + SLOT_CALLER(%r11)
	je 4f
	/* Unless a handler has just filled the slot, which is then worth another look. */
	cmpq $0, TABLE_SLOTS - SLOT_SIZE + SLOT_CALLEE(%r11)
	je 2b
4:
.endm

.macro SLOW_PATH caller
	mov \caller, %r11
	jmp *MCOUNT_SLOW_ENTRY@GOTPCREL(%rip)
.endm

.macro END_BLOCK name
	.cfi_endproc
	.org \name + STUB_BLOCK - 8, 0xcc
	.quad STUB_MARK
	.size \name, . - \name
.endm

	.text
	.balign STUB_BLOCK
EXPORT _mcount
EXPORT mcount
	.cfi_startproc
	_CET_ENDBR
	PROBE 8(%rbp)
	SLOW_PATH 8(%rbp)
	END_BLOCK mcount

EXPORT __fentry__
	.cfi_startproc
	_CET_ENDBR
	PROBE 8(%rsp)
	/* A nested function pushes its static chain around the call, and then does pop %r10. */
	mov (%rsp), %r11
	cmpw $0x5a41, (%r11)
	je count_nested
	SLOW_PATH 8(%rsp)
	END_BLOCK __fentry__

count_nested:
	.cfi_startproc
	PROBE 16(%rsp)
	SLOW_PATH 16(%rsp)
	END_BLOCK count_nested

#ifdef STUB_IS_LINKED_IN
/* gcrt1.o asks for this, which brings the stubs in even when LTO has not yet emitted any call. */
EXPORT __monstartup
	.cfi_startproc
	_CET_ENDBR
	jmp *__libgmon_start@GOTPCREL(%rip)
	.cfi_endproc
	.size __monstartup, . - __monstartup
#endif

	.section .note.GNU-stack, "", @progbits
