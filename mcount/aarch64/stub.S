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

/* Go to OTHERWISE unless the slot at x12 is the arc's.  Leaves its callee in x13. */
.macro CHECK_SLOT otherwise
	ldp x13, x14, [x12, #SLOT_CALLEE]
	cmp x13, x17
	ccmp x14, x16, #0, eq
	b.ne \otherwise
.endm

.macro LOAD_U32 register, value
	movz \register, #(\value & 0xffff)
	movk \register, #(\value >> 16), lsl #16
.endm

	.text
	.balign STUB_BLOCK
EXPORT _mcount
	NAME_FOR_PATCHES
	.cfi_startproc
	hint #34 /* bti c */
#ifdef STUB_IS_LINKED_IN
	adrp x9, :got:MCOUNT_GATE
	ldr x9, [x9, :got_lo12:MCOUNT_GATE]
	cbz x9, 4f
	ldr x9, [x9]
#else
	adrp x9, mcount_gate
	ldr x9, [x9, :lo12:mcount_gate]
#endif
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
	ldp x10, x11, [x9, #VIEW_HOT_SLOTS] /* and the mask */
	and w12, w11, w16, lsl #HOT_SHIFT
	add x12, x12, x10
	CHECK_SLOT 2f
1:	add x12, x12, #SLOT_COUNT
7:	ldxr x13, [x12]
	add x13, x13, #1
	stxr w14, x13, [x12]
	cbnz w14, 7b
	ret

2:	add x12, x12, #SLOT_SIZE
	CHECK_SLOT 8f
	b 1b

8:	ldr w12, [x9, #VIEW_PAUSES]
	cbnz w12, 4f
	ldp x10, x11, [x9, #VIEW_BUCKETS] /* and the mask */
	lsr w13, w17, #HASH_REGION_SHIFT
	LOAD_U32 w12, HASH_MIX
	madd w15, w12, w13, w16
	umull x12, w12, w15
	add x12, x17, x12, lsr #HASH_SHIFT
	and w12, w11, w12, lsr #1
	ldr x12, [x10, x12]
3:	cbz x12, 6f
	CHECK_SLOT 5f
	ldrh w13, [x12, #SLOT_COUNT]
	cmp w13, #WARM_COUNT
	b.ne 1b
	b 6f
5:	ldr x12, [x12, #ENTRY_NEXT]
	b 3b
6:	mov x0, x16
#ifdef STUB_IS_LINKED_IN
	adrp x16, :got:MCOUNT_SLOW_ENTRY
	ldr x16, [x16, :got_lo12:MCOUNT_SLOW_ENTRY]
	cbz x16, 4f
	br x16
#else
	b mcount_slow_entry
#endif
4:	ret
	END_BLOCK _mcount

#ifdef STUB_IS_IN_EXECUTABLE
EXPORT __monstartup
	.cfi_startproc
	hint #34
	mov x2, #0 /* no shortcut */
	b __libgmon_start
	.cfi_endproc
	.size __monstartup, . - __monstartup
#endif

	.section .note.GNU-stack, "", %progbits
