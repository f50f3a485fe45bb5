/* Assembly that every CPU's stub.S uses. */
#ifndef MCOUNT_STUB_MACROS_H
#define MCOUNT_STUB_MACROS_H

#include "base/stub_mark.h"
#include "mcount/layout.h"

#ifdef __ASSEMBLER__
/* clang-format off */

/* A stub that is linked in serves its own module alone. */
.macro EXPORT name
	.globl \name
	.type \name, %function
#ifdef STUB_IS_LINKED_IN
	.hidden \name
#endif
\name:
.endm

.macro END_BLOCK name
	.cfi_endproc
	.org \name + STUB_BLOCK - 8
	.quad STUB_MARK
	.size \name, . - \name
.endm

/* clang-format on */
#endif

#endif
