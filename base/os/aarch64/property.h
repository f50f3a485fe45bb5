/* For assembly files: says that they are fit for BTI and PAC, or a link would drop both marks. */
#ifndef BASE_PROPERTY_H
#define BASE_PROPERTY_H

#ifdef __ASSEMBLER__
/* clang-format off */
	.pushsection .note.gnu.property, "a"
	.balign 8
	.long 4, 16, 5 /* the sizes of the name and the content; NT_GNU_PROPERTY_TYPE_0 */
	.asciz "GNU"
	.long 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, both bits */
	.popsection
/* clang-format on */
#endif

#endif
