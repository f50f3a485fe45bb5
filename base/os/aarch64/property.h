/*
 * For assembly files.  A link keeps the marks for BTI, PAC and GCS only if every object has them.
 *
 * BTI asks for a landing pad wherever an indirect branch may lead.  GCS asks that each function
 * that was called returns by ret, to where it was called from, and that ret is used for nothing
 * else.  Moving the stack pointer is no matter, since the guarded stack is a separate one.
 */
#ifndef BASE_PROPERTY_H
#define BASE_PROPERTY_H

#ifdef __ASSEMBLER__
/* clang-format off */
	.pushsection .note.gnu.property, "a"
	.balign 8
	.long 4, 16, 5 /* the sizes of the name and the content; NT_GNU_PROPERTY_TYPE_0 */
	.asciz "GNU"
	.long 0xc0000000, 4, 7, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, the three bits */
	.popsection
/* clang-format on */
#endif

#endif
