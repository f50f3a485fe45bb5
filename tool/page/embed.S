/* The page's files, as C strings. */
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
STRING page_body
	.incbin "tool/page/body.html"
	.byte 0
STRING page_script
	.incbin "tool/page/model.js"
	.incbin "tool/page/flames.js"
	.incbin "tool/page/table.js"
	.incbin "tool/page/timeline.js"
	.incbin "tool/page/main.js"
	.byte 0

	.section .note.GNU-stack, "", %progbits
