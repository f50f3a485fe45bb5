/*
 * The hooks that -pg calls from every function.
 *
 *   mcount, after the prologue          __fentry__, before it
 *     8(%rbp)  caller                     8(%rsp)  caller
 *      (%rsp)  callee                      (%rsp)  callee
 *
 * Only %r11 and the flags may change.  A hit writes nothing but one count, in one instruction, so
 * a signal handler may interrupt it anywhere, call it again, or never return to it.
 */
#include <cet.h>

#include "mcount/stub_macros.h"

.macro SAVE_RAX
	push %rax
	.cfi_adjust_cfa_offset 8
.endm

.macro RESTORE_RAX
	pop %rax
	.cfi_adjust_cfa_offset -8
.endm

.macro LOAD_GATE
	mov MCOUNT_GATE@GOTPCREL(%rip), %r11
	mov (%r11), %r11
	test %r11, %r11
.endm

/* Turn the hash in %eax into a slot's address. */
.macro FIND_SLOT
	and %fs:VIEW_MASK(%r11), %eax
	add %fs:VIEW_SLOTS(%r11), %rax
.endm

/* If the slot at %rax is the arc's, count it and return; else go to OTHERWISE. */
.macro TRY_SLOT caller, otherwise, if_busy
	mov 8(%rsp), %r11
	cmp %r11, SLOT_CALLEE(%rax)
	jne \otherwise
	mov \caller, %r11
	cmp %r11, SLOT_CALLER(%rax)
	jne \otherwise
.ifnb \if_busy
	cmpq $BUSY_COUNT, SLOT_COUNT(%rax)
	je \if_busy
.endif
	incq SLOT_COUNT(%rax)
	RESTORE_RAX
2:	ret
	.cfi_adjust_cfa_offset 8
.endm

/*
 * Count the arc and return; if the table lacks it, fall through.  CALLER is where that is once %rax
 * is pushed.  The way to the first return fits in one cache line, and takes no branch.
 */
.macro PROBE caller
#ifdef STUB_IS_LINKED_IN
	mov near_gate(%rip), %r11
	test %r11, %r11
	jz 8f
#else
	LOAD_GATE
	jz 2f
#endif
1:	SAVE_RAX
	imul $HASH_CALLER, \caller, %eax
	FIND_SLOT
	TRY_SLOT \caller, 3f

3:	LOAD_GATE
	jz 6f
	cmpl $0, %fs:VIEW_PAUSES(%r11)
	jne 6f
	imul $HASH_CALLER, \caller, %eax
	add 8(%rsp), %eax
	imul $HASH_MIX, %rax, %rax
	shr $HASH_SHIFT, %rax
	FIND_SLOT
4:	TRY_SLOT \caller, 5f, 7f
6:	RESTORE_RAX
9:	ret
#ifdef STUB_IS_LINKED_IN
8:	LOAD_GATE
	jz 9b
	jmp 1b
#endif
	.cfi_adjust_cfa_offset 8
5:	add $SLOT_SIZE, %rax
	cmpq $0, SLOT_CALLEE - SLOT_SIZE(%rax)
	jne 4b
7:	RESTORE_RAX
.endm

.macro SLOW_PATH caller
	mov \caller, %r11
	jmp *MCOUNT_SLOW_ENTRY@GOTPCREL(%rip)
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
	PROBE 16(%rsp)
	/* A nested function pushes its static chain around the call, and then does pop %r10. */
	mov (%rsp), %r11
	cmpw $0x5a41, (%r11)
	je count_nested
	SLOW_PATH 8(%rsp)
	END_BLOCK __fentry__

count_nested:
	.cfi_startproc
	PROBE 24(%rsp)
	SLOW_PATH 16(%rsp)
	END_BLOCK count_nested

#ifdef STUB_IS_LINKED_IN
/* gcrt1.o asks for this, which brings the stubs in even when LTO has not yet emitted any call. */
EXPORT __monstartup
	.cfi_startproc
	_CET_ENDBR
	lea near_gate(%rip), %rdx
	jmp *__libgmon_start@GOTPCREL(%rip)
	.cfi_endproc
	.size __monstartup, . - __monstartup

/* In an executable, the runtime keeps a copy of the gate here, which saves a load.  Else it is 0. */
	.bss
	.balign 8
near_gate:
	.zero 8
#endif

	.section .note.GNU-stack, "", @progbits
