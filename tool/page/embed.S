/* The page's files, as C strings.  PAGE_SCRIPTS has the paths of the scripts. */
.macro STRING name
	.globl \name
	.type \name, %object
\name:
.endm

	.section .rodata
STRING page_head
	.incbin "tool/page/head.html"
	.byte 0
STRING page_style
	.incbin "tool/page/style.css"
	.byte 0
STRING page_scripts
	.irp path, PAGE_SCRIPTS
	.asciz "\path"
	.incbin "\path"
	.byte 0
	.endr
	.byte 0

	.section .note.GNU-stack, "", %progbits
