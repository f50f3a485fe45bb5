/* A function whose last instruction is a call into a library, right before one that never runs. */
#include "subject.h"

/* A byte of padding moves the boundary to the other half of a 2-byte bin. */
#ifndef PADDING
#define PADDING ""
#endif

void ends_with_a_call(void);

/* The call goes to exit(), which runs the handler that takes the time. */
__asm__(".text; .p2align 4; .globl ends_with_a_call; .type ends_with_a_call, @function\n"
	"ends_with_a_call: .cfi_startproc\n" PADDING "push %rax; .cfi_adjust_cfa_offset 8\n"
	"xor %edi, %edi; call exit@PLT\n"
	".cfi_endproc; .size ends_with_a_call, . - ends_with_a_call\n"
	".globl never_called; .type never_called, @function\n"
	"never_called: .cfi_startproc; nop; nop; nop; ret; .cfi_endproc\n"
	".size never_called, . - never_called");

extern void slow_handler(void);

int main(void)
{
	atexit(slow_handler);
	ends_with_a_call();
}
