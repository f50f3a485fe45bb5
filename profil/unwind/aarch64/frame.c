#include "frame.h"

#include <signal.h>

#define ADRP_X16 0x90000010U
#define ADRP_REGISTER_MASK 0x9f00001fU
#define BTI_C 0xd503245fU
#define AUTIA1716 0xd503219fU
#define PUSH_X16_X30 0xa9bf7bf0U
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

static uint32_t instruction_at(struct peek *peek, uintptr_t address)
{
	uint32_t instruction = 0;

	peek_copy(peek, address, &instruction, sizeof instruction);
	return instruction;
}

/* A stub is [bti c], adrp, ldr, add, [autia1716], br.  The longer ones have no alignment. */
bool frame_is_plt_stub(struct peek *peek, uintptr_t pc)
{
	uintptr_t inside = instruction_at(peek, pc) == BTI_C ? pc + 4 : pc;

	for (uintptr_t back = 0; back <= 16; back += 4) {
		uintptr_t start = inside - back, jump = start + 12;

		if ((instruction_at(peek, start) & ADRP_REGISTER_MASK) != ADRP_X16)
			continue;
		if (instruction_at(peek, jump) == AUTIA1716)
			jump += 4;
		/* The PLT's header looks the same, but has pushed. */
		return inside <= jump && instruction_at(peek, jump) == BR_X17 &&
		       instruction_at(peek, start - 4) != PUSH_X16_X30;
	}
	return false;
}

bool frame_follows_call(struct peek *peek, uintptr_t return_address)
{
	uint32_t call = return_address % 4 ? 0 : instruction_at(peek, return_address - 4);

	return (call & BL_MASK) == BL || (call & BLR_MASK) == BLR;
}

const ucontext_t *frame_signal_context(struct peek *peek, uintptr_t pc, uintptr_t sp)
{
	uintptr_t context = sp + sizeof(siginfo_t);

	if (instruction_at(peek, pc) != MOV_X8_SIGRETURN || instruction_at(peek, pc + 4) != SVC_0 ||
	    !peek_readable(peek, context, offsetof(ucontext_t, uc_mcontext.pstate)))
		return NULL;
	return (const ucontext_t *)context;
}

/* Not needed: every function that calls another saves its caller's frame pointer. */
bool frame_pointer_offset(struct peek *peek, uintptr_t at, uintptr_t *offset)
{
	(void)peek, (void)at;
	*offset = 0;
	return false;
}
