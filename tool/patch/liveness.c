#include "tool/patch/liveness.h"

/* An unwinder restores the others, so they can matter without being read. */
enum { SCRATCH_REGISTERS = 0x0fc7, MOST_STEPS = 48 };

/* %rcx, %rdx, %rsi, %rdi, %r8 and %r9; and how far a loaded address is followed. */
enum { ARGUMENT_REGISTERS = 0x03c6, MOST_PLACES = 8192 };

struct effect {
	unsigned read, overwritten;
};

static unsigned bit_of(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? 1U << (whole - ZYDIS_REGISTER_RAX)
		       : 0;
}

/* Others keep some of the flags, or for some operands all. */
static bool sets_all_flags(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_NEG:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_COMISD:
	case ZYDIS_MNEMONIC_COMISS:
	case ZYDIS_MNEMONIC_UCOMISD:
	case ZYDIS_MNEMONIC_UCOMISS:
		return true;
	default:
		return false;
	}
}

/* Others may keep their destination, as bsf and cmov do. */
static bool sets_destination(ZydisMnemonic mnemonic)
{
	return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_LEA ||
	       mnemonic == ZYDIS_MNEMONIC_MOVZX || mnemonic == ZYDIS_MNEMONIC_MOVSX ||
	       mnemonic == ZYDIS_MNEMONIC_MOVSXD;
}

static struct effect effect_of(const ZydisDecodedInstruction *form,
			       const ZydisDecodedOperand *operands)
{
	const bool is_whole = form->operand_count > 0 &&
			      operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			      operands[0].size >= 32;
	const bool zeroes = is_whole && form->mnemonic == ZYDIS_MNEMONIC_XOR &&
			    operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			    operands[1].reg.value == operands[0].reg.value;
	struct effect effect = { form->cpu_flags && form->cpu_flags->tested ? LIVENESS_FLAGS : 0,
				 sets_all_flags(form->mnemonic) ? LIVENESS_FLAGS : 0 };

	for (size_t i = 0; i < form->operand_count && form->mnemonic != ZYDIS_MNEMONIC_NOP; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			effect.read |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
		else if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
			continue;
		else if (zeroes || (i == 0 && is_whole && sets_destination(form->mnemonic)))
			effect.overwritten |= bit_of(operand->reg.value);
		else
			effect.read |= bit_of(operand->reg.value);
	}
	return effect;
}

/* Whether what runs next is not known, or may see any register. */
static bool leaves_sight(const ZydisDecodedInstruction *form)
{
	switch (form->meta.category) {
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return !form->raw.imm[0].is_relative;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_LOGICAL_FP:
	case ZYDIS_CATEGORY_SHIFT:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_CMOV:
	case ZYDIS_CATEGORY_SETCC:
	case ZYDIS_CATEGORY_CONVERT:
	case ZYDIS_CATEGORY_PUSH:
	case ZYDIS_CATEGORY_POP:
	case ZYDIS_CATEGORY_SSE:
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		return false;
	default:
		return form->mnemonic != ZYDIS_MNEMONIC_LEA &&
		       form->mnemonic != ZYDIS_MNEMONIC_ENDBR64;
	}
}

/* The part of OPEN that every path from ADDRESS overwrites, within *STEPS in all. */
static unsigned dead_among(const struct code *code, uint64_t address, unsigned open, int *steps)
{
	ZydisDecodedInstruction form;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const bool is_first_path = *steps == MOST_STEPS;
	unsigned dead = 0;

	while (open && code_has(code, address, MARK_REACHED) && --*steps > 0) {
		size_t size;
		const uint8_t *bytes = code_bytes(code, address, &size);

		if (ZYAN_FAILED(
			    ZydisDecoderDecodeFull(&code->decoder, bytes, size, &form, operands)) ||
		    leaves_sight(&form))
			break;

		struct effect effect = effect_of(&form, operands);
		uint64_t target = address + form.length + (uint64_t)form.raw.imm[0].value.s;

		dead |= open & effect.overwritten & ~effect.read;
		open &= ~(effect.read | effect.overwritten);
		address += form.length;
		/* One register is all that a stub wants. */
		if (is_first_path && dead & SCRATCH_REGISTERS)
			open &= LIVENESS_FLAGS;
		if (form.meta.category == ZYDIS_CATEGORY_COND_BR)
			return dead | dead_among(code, target,
						 dead_among(code, address, open, steps), steps);
		if (form.raw.imm[0].is_relative)
			address = target;
	}
	return dead;
}

unsigned liveness_dead_at(const struct code *code, uint64_t address)
{
	return dead_among(code, address, SCRATCH_REGISTERS | LIVENESS_FLAGS, &(int){ MOST_STEPS });
}

static unsigned register_of(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? bit_of(operand->reg.value) : 0;
}

/* Update *HELD, the registers that have the address.  Returns false if it is used as a number. */
static bool follow_data(const ZydisDecodedInstruction *form, const ZydisDecodedOperand *operands,
			unsigned *held)
{
	const bool is_unread = form->mnemonic == ZYDIS_MNEMONIC_NOP;
	const unsigned zeroed =
		form->mnemonic == ZYDIS_MNEMONIC_XOR ? effect_of(form, operands).overwritten : 0;
	unsigned read = 0, written = 0;

	if (form->mnemonic == ZYDIS_MNEMONIC_MOV && form->operand_width == 64 &&
	    register_of(&operands[0]) && register_of(&operands[1]) & *held) {
		*held |= register_of(&operands[0]);
		return true;
	}
	for (size_t i = 0; i < form->operand_count && !is_unread; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			read |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
		else if (operand->actions == ZYDIS_OPERAND_ACTION_WRITE)
			written |= register_of(operand);
		else
			read |= register_of(operand);
	}
	read &= *held & ~zeroed;
	*held &= ~(written | zeroed);
	return !read;
}

static void reach(struct index *places, uint64_t address, unsigned held)
{
	if (held)
		index_add(places, address, held);
}

/* Returns false if a jump through a pointer in PIECE may go to a label that is in no table. */
static bool reach_cases(const struct code *code, struct index *places, const struct piece *piece,
			unsigned held)
{
	const struct piece *part = piece->owner == NONE ? piece : AT(code->pieces, piece->owner);

	for (; part; part = part->next_part ? AT(code->pieces, part->next_part - 1) : NULL) {
		if (part->takes_own_label)
			return false;
		for (uint64_t at = part->start; at < part->end; at++)
			if (code_has(code, at,
				     part->is_function ? MARK_CASE : MARK_CASE | MARK_OPEN))
				reach(places, at, held);
	}
	return true;
}

static void reach_landing_pad(const struct code *code, struct index *places, uint64_t end,
			      unsigned held)
{
	const size_t rank = RANK(code->try_ranges, end - 1);

	if (rank && end <= AT(code->try_ranges, rank - 1)->end)
		reach(places, AT(code->try_ranges, rank - 1)->pad, held);
}

/* Add to PLACES where control goes after ADDRESS.  Returns false if the program may see HELD. */
static bool follow_instruction(const struct code *code, struct index *places, uint64_t address,
			       unsigned held)
{
	ZydisDecodedInstruction form;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const struct piece *piece = code_piece_at(code, address);
	size_t size;
	const uint8_t *bytes = code_bytes(code, address, &size);

	if (!piece || !code_has(code, address, MARK_REACHED) ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&code->decoder, bytes, size, &form, operands)))
		return false;

	const uint64_t next = address + form.length;
	const uint64_t target = next + (uint64_t)form.raw.imm[0].value.s;
	const bool is_call = form.mnemonic == ZYDIS_MNEMONIC_CALL;
	const bool is_jump = form.mnemonic == ZYDIS_MNEMONIC_JMP;
	const bool is_direct = form.raw.imm[0].is_relative;
	const unsigned called = is_call || is_jump ? register_of(&operands[0]) & held : 0;
	const struct piece *other = is_direct && !is_call ? code_piece_at(code, target) : NULL;

	/* LLVM returns results in more than %rax and %rdx. */
	if (form.mnemonic == ZYDIS_MNEMONIC_RET)
		return !(held & SCRATCH_REGISTERS);
	/* For dladdr(dladdr, ...), clang writes "call *%rdi". */
	if (called & ARGUMENT_REGISTERS)
		return false;
	/* With -fnon-call-exceptions, any instruction may throw. */
	reach_landing_pad(code, places, next, held & ~(unsigned)SCRATCH_REGISTERS);
	if (!called && !follow_data(&form, operands, &held))
		return false;
	if (other && (other == piece || !other->is_function || other->start != target))
		reach(places, target, held);
	else if ((is_call || is_jump || is_direct) && held & SCRATCH_REGISTERS & ~called)
		return false; /* It may be an argument. */
	if (is_jump && !is_direct && !called && held && !reach_cases(code, places, piece, held))
		return false;
	if (is_call)
		held &= ~(unsigned)SCRATCH_REGISTERS;
	if (!code_has(code, next, MARK_STOP) && !(is_call && next >= piece->end))
		reach(places, next, held);
	return true;
}

bool liveness_is_only_called(const struct code *code, uint64_t address)
{
	ZydisDecodedInstruction form;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	struct index places = { 0 }; /* pairs of an address and the registers that have it there */
	size_t size;
	const uint8_t *bytes = code_bytes(code, address, &size);
	bool is_hidden = ZYAN_SUCCESS(ZydisDecoderDecodeFull(&code->decoder, bytes, size, &form,
							     operands)) &&
			 form.mnemonic == ZYDIS_MNEMONIC_MOV && form.operand_width == 64 &&
			 register_of(&operands[0]);

	if (is_hidden)
		reach(&places, address + form.length, register_of(&operands[0]));
	for (size_t i = 0; is_hidden && i < places.keys.count; i++)
		is_hidden =
			i < MOST_PLACES && follow_instruction(code, &places, AT(places.keys, i)->a,
							      (unsigned)AT(places.keys, i)->b);
	index_free(&places);
	return is_hidden;
}
