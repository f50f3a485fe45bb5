#include "frame.h"

#include <signal.h>

#define ADRP_X16 0x90000010U
#define ADRP_REGISTER_MASK 0x9f00001fU
#define BR_X17 0xd61f0220U
#define BL 0x94000000U
#define BL_MASK 0xfc000000U
#define BLR 0xd63f0000U /* and its forms that check a signature */
#define BLR_MASK 0xfefff000U
#define MOV_X8_SIGRETURN 0xd2801168U
#define SVC_0 0xd4000001U

uintptr_t frame_pc(const ucontext_t *context)
{
	return context->uc_mcontext.pc;
}

void frame_read_registers(const ucontext_t *context, uintptr_t registers[REGISTER_COUNT])
{
	for (int i = 0; i < STACK_POINTER; i++)
		registers[i] = context->uc_mcontext.regs[i];
	registers[STACK_POINTER] = context->uc_mcontext.sp;
}

uintptr_t frame_plain_address(uintptr_t saved)
{
	register uintptr_t x30 __asm__("x30") = saved;

	__asm__("hint #7" : "+r"(x30)); /* xpaclri */
	return x30;
}

bool frame_is_plt_stub(struct peek *peek, uintptr_t pc)
{
	uint32_t stub[4];

	return peek_copy(peek, pc & -sizeof stub, stub, sizeof stub) &&
	       (stub[0] & ADRP_REGISTER_MASK) == ADRP_X16 && stub[3] == BR_X17;
}

bool frame_follows_call(struct peek *peek, uintptr_t return_address)
{
	uint32_t call;

	return return_address % sizeof call == 0 &&
	       peek_copy(peek, return_address - sizeof call, &call, sizeof call) &&
	       ((call & BL_MASK) == BL || (call & BLR_MASK) == BLR);
}

const ucontext_t *frame_signal_context(struct peek *peek, uintptr_t pc, uintptr_t sp)
{
	uintptr_t context = sp + sizeof(siginfo_t);
	uint32_t code[2];

	if (!peek_copy(peek, pc, code, sizeof code) || code[0] != MOV_X8_SIGRETURN ||
	    code[1] != SVC_0 ||
	    !peek_readable(peek, context, offsetof(ucontext_t, uc_mcontext.pstate)))
		return NULL;
	return (const ucontext_t *)context;
}

/* Not needed: every function that calls another saves its caller's frame pointer. */
bool frame_pointer_offset(struct peek *peek, uintptr_t function, uintptr_t *offset)
{
	(void)peek, (void)function;
	*offset = 0;
	return false;
}
