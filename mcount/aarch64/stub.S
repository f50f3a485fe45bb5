/*
 * The hook that -pg calls from every function, as an ordinary call after the prologue.
 *
 *     x30        callee
 *   [x29, #8]    caller, in the function's frame record (gcc also passes it in x0; clang does not)
 *
 * The count is added with an exclusive pair, which starts again if a signal handler comes between.
 */
#include "mcount/stub_macros.h"
#include "property.h"

/* If the slot at x12 is the arc's, count it and return; else leave its callee in x13. */
.macro TRY_SLOT
	ldp x13, x14, [x12, #SLOT_CALLEE]
	cmp x13, x17
	ccmp x14, x16, #0, eq
	b.ne 2f
	add x12, x12, #SLOT_COUNT
1:	ldxr x13, [x12]
	add x13, x13, #1
	stxr w14, x13, [x12]
	cbnz w14, 1b
	ret
2:
.endm

.macro LOAD_U32 register, value
	movz \register, #(\value & 0xffff)
	movk \register, #(\value >> 16), lsl #16
.endm

	.text
	.balign STUB_BLOCK
EXPORT _mcount
	.cfi_startproc
	hint #34 /* bti c */
	adrp x9, :got:MCOUNT_GATE
	ldr x9, [x9, :got_lo12:MCOUNT_GATE]
	ldr x9, [x9]
	cbz x9, 4f
	mov x17, x30
	ldr x30, [x29, #8]
	.cfi_register x30, x17
	hint #7 /* xpaclri: the saved address may be signed */
	mov x16, x30
	mov x30, x17
	.cfi_restore x30
	mrs x10, tpidr_el0
	add x9, x9, x10
	ldp x10, x11, [x9, #VIEW_SLOTS] /* and the mask, with the pauses above it */
	LOAD_U32 w15, HASH_CALLER
	mul w15, w15, w16
	and w12, w15, w11
	add x12, x12, x10
	TRY_SLOT

	lsr x12, x11, #32
	cbnz x12, 4f
	add w15, w15, w17
	LOAD_U32 w12, HASH_MIX
	umull x12, w12, w15
	and x12, x11, x12, lsr #HASH_SHIFT
	add x12, x12, x10
3:	TRY_SLOT
	add x12, x12, #SLOT_SIZE
	cbnz x13, 3b
	mov x0, x16
	adrp x16, :got:MCOUNT_SLOW_ENTRY
	ldr x16, [x16, :got_lo12:MCOUNT_SLOW_ENTRY]
	br x16
4:	ret
	END_BLOCK _mcount

#ifdef STUB_IS_LINKED_IN
/* gcrt1.o asks for this, which brings the stub in even when LTO has not yet emitted any call. */
EXPORT __monstartup
	.cfi_startproc
	hint #34
	mov x2, #0 /* no copy of the gate */
	b __libgmon_start
	.cfi_endproc
	.size __monstartup, . - __monstartup
#endif

	.section .note.GNU-stack, "", %progbits
