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
#define RET 0xd65f03c0U
#define LDR_X17_X16 0xf9400211U
#define ADD_X29_SP 0x910003fdU /* and so mov x29, sp */
#define IMMEDIATE_12_MASK 0xffc003ffU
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

/*
 * SVE code sizes its frames by the vector length, which DWARF calls VG and counts in 64 bits.  The
 * kernel puts it in one of the records that follow the general registers.
 */
bool frame_read_extra_register(struct peek *peek, const ucontext_t *context, uint64_t number,
			       uintptr_t *value)
{
	enum { VECTOR_GRANULES = 46, MOST_RECORDS = 16 };
	uintptr_t at = (uintptr_t)context->uc_mcontext.__reserved;
	union {
		struct _aarch64_ctx head;
		struct sve_context sve;
		struct extra_context extra;
	} record;

	for (int i = 0; number == VECTOR_GRANULES && i < MOST_RECORDS; i++) {
		if (!peek_copy(peek, at, &record, sizeof record) || record.head.magic == 0)
			break;
		if (record.head.magic == SVE_MAGIC) {
			*value = record.sve.vl / 8;
			return true;
		}
		/* Long vectors do not fit, and then their record is elsewhere. */
		at = record.head.magic == EXTRA_MAGIC ? record.extra.datap : at + record.head.size;
	}
	return false;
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

static bool is_call(uint32_t instruction)
{
	return (instruction & BL_MASK) == BL || (instruction & BLR_MASK) == BLR;
}

bool frame_follows_call(struct peek *peek, uintptr_t return_address)
{
	return return_address % 4 == 0 && is_call(instruction_at(peek, return_address - 4));
}

static uintptr_t signed_field(uint32_t instruction, unsigned lowest, unsigned width)
{
	return (uintptr_t)((int32_t)(instruction << (32 - lowest - width)) >> (32 - width));
}

uintptr_t frame_callee(struct peek *peek, uintptr_t return_address)
{
	uint32_t call = instruction_at(peek, return_address - 4);

	if ((call & BL_MASK) != BL)
		return 0;

	uintptr_t target = return_address - 4 + 4 * signed_field(call, 0, 26);
	uintptr_t stub = instruction_at(peek, target) == BTI_C ? target + 4 : target;
	uint32_t adrp = instruction_at(peek, stub), load = instruction_at(peek, stub + 4);

	if ((adrp & ADRP_REGISTER_MASK) != ADRP_X16 || (load & IMMEDIATE_12_MASK) != LDR_X17_X16)
		return target;

	uintptr_t page = (stub >> 12) + 4 * signed_field(adrp, 5, 19) + (adrp >> 29 & 3);

	peek_copy(peek, (page << 12) + sizeof target * (load >> 10 & 0xfff), &target,
		  sizeof target);
	return frame_plain_address(target);
}

bool frame_follows_system_call(struct peek *peek, uintptr_t pc)
{
	return instruction_at(peek, pc - 4) == SVC_0;
}

/* A call that is to be restarted has the PC at it.  */
bool frame_is_in_system_call(struct peek *peek, const ucontext_t *context)
{
	uintptr_t pc = frame_pc(context);

	return frame_follows_system_call(peek, pc) || frame_follows_system_call(peek, pc + 4);
}

/* No register tells a fault from an interrupt. */
bool frame_may_be_in_fault(const ucontext_t *context)
{
	(void)context;
	return true;
}

bool frame_is_return(struct peek *peek, uintptr_t pc)
{
	return instruction_at(peek, pc) == RET;
}

bool frame_is_made_between(struct peek *peek, uintptr_t start, uintptr_t end)
{
	for (uintptr_t at = start; at < end; at += 4) {
		uint32_t instruction = instruction_at(peek, at);

		if ((instruction & IMMEDIATE_12_MASK) == ADD_X29_SP || is_call(instruction))
			return true;
	}
	return false;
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
