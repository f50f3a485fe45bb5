/*
 * The way from a stub into C.  It is jumped to, with
 *
 *     x0     caller
 *     x30    callee, which is also where to return
 *
 * The hook is an ordinary call here, so there is nothing to save.
 */
#include "mcount/stub_abi.h"
#include "property.h"

	.text
	.globl MCOUNT_SLOW_ENTRY, mcount_slow_entry
	.hidden mcount_slow_entry
	.type MCOUNT_SLOW_ENTRY, %function
MCOUNT_SLOW_ENTRY:
mcount_slow_entry:
	.cfi_startproc
	hint #34 /* bti c */
	mov x1, x30
	b mcount_miss
	.cfi_endproc
	.size MCOUNT_SLOW_ENTRY, . - MCOUNT_SLOW_ENTRY

	.section .note.GNU-stack, "", %progbits
