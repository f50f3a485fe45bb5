#include <cet.h>

#include "waits/task_entries.h"

	.text
	.balign TASK_ENTRY_SIZE
	.globl task_entries
	.hidden task_entries
	.type task_entries, @function
task_entries:
	.cfi_startproc
	.set position, 0
	.rept TASK_ENTRIES
	_CET_ENDBR
	mov $position, %edx
	jmp run_task
	.balign TASK_ENTRY_SIZE
	.set position, position + 1
	.endr
	.cfi_endproc
	.size task_entries, . - task_entries

	.section .note.GNU-stack, "", @progbits
