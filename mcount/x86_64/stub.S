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

.macro LOAD_GATE closed
#ifdef STUB_IS_LINKED_IN
	mov MCOUNT_GATE@GOTPCREL(%rip), %r11
	test %r11, %r11
	jz \closed
	mov (%r11), %r11
#else
	mov mcount_gate(%rip), %r11
#endif
	test %r11, %r11
	jz \closed
.endm

/*
 * With the caller in %r11, go to OTHERWISE unless the slot at %rax is the arc's.  There is one
 * branch, since each that has ever been taken slows every call.  No callee is a slot's address.
 */
.macro CHECK_SLOT otherwise
	cmp %r11, SLOT_CALLER(%rax)
	mov %rax, %r11
	cmove 8(%rsp), %r11
	cmp %r11, SLOT_CALLEE(%rax)
	jne \otherwise
.endm

.macro COUNT_AND_RETURN
	incq SLOT_COUNT(%rax)
2:	RESTORE_RAX
9:	ret
	.cfi_adjust_cfa_offset 8
.endm

/* Leave the arc's home in %rax and the caller in %r11, unless the hot table is of no use. */
.macro FIND_HOME caller
#ifdef STUB_IS_IN_EXECUTABLE
	SAVE_RAX
	mov \caller, %r11
	lea (, %r11, 1 << HOT_SHIFT), %eax
	and shortcut + SHORTCUT_MASK(%rip), %eax
	/* Both are 0 in an ifunc resolver, which runs before TLS has its first values. */
	add %fs:hot_slots@tpoff, %rax
	jle 7f
#else
	LOAD_GATE 9f
	SAVE_RAX
	mov \caller, %eax
	shl $HOT_SHIFT, %eax
	and %fs:VIEW_HOT_MASK(%r11), %eax
	add %fs:VIEW_HOT_SLOTS(%r11), %rax
	mov \caller, %r11
#endif
.endm

/*
 * Count the arc and return, or fall through if that takes C.  CALLER is where that is once %rax is
 * pushed.  The way to the first return fits in one cache line, and takes no branch.
 */
.macro PROBE caller
	FIND_HOME \caller
	CHECK_SLOT 3f
	COUNT_AND_RETURN

3:	add $SLOT_SIZE, %rax
	mov \caller, %r11
	CHECK_SLOT 7f
	COUNT_AND_RETURN

7:	LOAD_GATE 2b
	cmpl $0, %fs:VIEW_PAUSES(%r11)
	jne 2b
	mov 8(%rsp), %eax
	shr $HASH_REGION_SHIFT, %eax
	imul $HASH_MIX, %eax, %eax
	add \caller, %eax
	imul $HASH_MIX, %rax, %rax
	shr $HASH_SHIFT, %rax
	add 8(%rsp), %eax
	shr %eax
	and %fs:VIEW_BUCKET_MASK(%r11), %eax
	add %fs:VIEW_BUCKETS(%r11), %rax
	sub $ENTRY_NEXT, %rax
4:	mov ENTRY_NEXT(%rax), %rax
	test %rax, %rax
	jz 6f
	mov \caller, %r11
	CHECK_SLOT 4b
	movzwl SLOT_COUNT(%rax), %r11d
	cmp $WARM_COUNT, %r11d
	je 6f
	COUNT_AND_RETURN
6:	RESTORE_RAX
.endm

.macro SLOW_PATH caller
	mov \caller, %r11
#ifdef STUB_IS_LINKED_IN
	cmpq $0, MCOUNT_SLOW_ENTRY@GOTPCREL(%rip)
	je 8f
	jmp *MCOUNT_SLOW_ENTRY@GOTPCREL(%rip)
8:	ret
#else
	jmp mcount_slow_entry
#endif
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
	NAME_FOR_PATCHES
	.cfi_startproc
	_CET_ENDBR
	PROBE 16(%rsp)
	jmp fentry_miss
	END_BLOCK __fentry__

fentry_miss:
	.cfi_startproc
	/* A nested function pushes its static chain around the call, and then does pop %r10. */
	mov (%rsp), %r11
	cmpw $0x5a41, (%r11)
	je count_nested
	SLOW_PATH 8(%rsp)
nested_miss:
	SLOW_PATH 16(%rsp)
	END_BLOCK fentry_miss

count_nested:
	.cfi_startproc
	PROBE 24(%rsp)
	jmp nested_miss
	END_BLOCK count_nested

#ifdef STUB_IS_IN_EXECUTABLE
EXPORT __monstartup
	.cfi_startproc
	_CET_ENDBR
	lea shortcut(%rip), %rdx
	movq $hot_slots@tpoff, SHORTCUT_TLS_OFFSET(%rdx)
	jmp *__libgmon_start@GOTPCREL(%rip)
	.cfi_endproc
	.size __monstartup, . - __monstartup

	.bss
	.balign 8
shortcut:
	.zero 16

	.section .tdata, "awT", @progbits
	.balign 8
	.type hot_slots, @tls_object
hot_slots:
	.quad NO_HOT_SLOTS
#endif

	.section .note.GNU-stack, "", @progbits
