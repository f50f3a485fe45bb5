#include "tool/patch/instruction.h"

/* Values of a ModRM byte's fields. */
enum { MOD_NO_DISPLACEMENT = 0, MOD_REGISTER = 3, RM_SIB = 4, RM_RIP = 5, RSP = 4 };

bool instruction_in(const struct code *code, uint64_t address, const uint8_t *bytes, size_t size,
		    struct instruction *instruction)
{
	const ZydisDecodedInstruction *form = &instruction->form;

	if (!bytes || ZYAN_FAILED(ZydisDecoderDecodeInstruction(&code->brief_decoder, NULL, bytes,
								size, &instruction->form)))
		return false;
	instruction->bytes = bytes;
	instruction->start = address;
	instruction->end = address + form->length;
	instruction->is_branch = form->raw.imm[0].is_relative;
	instruction->target = instruction->end + (uint64_t)form->raw.imm[0].value.s;
	instruction->is_rip_relative = form->raw.disp.size == 32 &&
				       form->raw.modrm.mod == MOD_NO_DISPLACEMENT &&
				       form->raw.modrm.rm == RM_RIP;
	instruction->operand = instruction->end + (uint64_t)form->raw.disp.value;
	instruction->is_call = form->mnemonic == ZYDIS_MNEMONIC_CALL;
	instruction->is_jump = form->mnemonic == ZYDIS_MNEMONIC_JMP;
	instruction->is_terminal = instruction->is_jump || form->mnemonic == ZYDIS_MNEMONIC_RET ||
				   form->mnemonic == ZYDIS_MNEMONIC_UD2 ||
				   form->mnemonic == ZYDIS_MNEMONIC_HLT;
	instruction->is_nop =
		form->mnemonic == ZYDIS_MNEMONIC_NOP || form->mnemonic == ZYDIS_MNEMONIC_INT3;
	return true;
}

bool instruction_at(const struct code *code, uint64_t address, uint64_t limit,
		    struct instruction *instruction)
{
	size_t size;
	const uint8_t *bytes = code_bytes(code, address, &size);

	return address < limit &&
	       instruction_in(code, address, bytes, size < limit - address ? size : limit - address,
			      instruction);
}

bool instruction_builds_frame(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *form = &instruction->form;

	if (form->mnemonic == ZYDIS_MNEMONIC_PUSH)
		return (form->opcode & 0xf8) == 0x50;
	return form->mnemonic == ZYDIS_MNEMONIC_SUB && form->raw.imm[0].size &&
	       form->raw.modrm.mod == MOD_REGISTER && form->raw.modrm.rm == RSP &&
	       !form->raw.rex.B && form->raw.rex.W;
}

bool instruction_jumps_to_sum(const struct instruction *instruction, unsigned *sums)
{
	enum { TO_REG = 2, WITH_CONSTANT = 0x80, LOAD = 0x8b }; /* of opcodes */
	const ZydisDecodedInstruction *form = &instruction->form;
	const bool is_direct = form->raw.modrm.mod == MOD_REGISTER;
	const unsigned reg = 1U << (form->raw.modrm.reg + 8 * form->raw.rex.R);
	const unsigned rm = is_direct ? 1U << (form->raw.modrm.rm + 8 * form->raw.rex.B) : 0;

	switch (form->mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		if (!(form->attributes & ZYDIS_ATTRIB_HAS_MODRM))
			*sums |= 1; /* %rax */
		else
			*sums |= form->opcode < WITH_CONSTANT && form->opcode & TO_REG ? reg : rm;
		return false;
	case ZYDIS_MNEMONIC_LEA:
		*sums = instruction->is_rip_relative ? *sums & ~reg : *sums | reg;
		return false;
	case ZYDIS_MNEMONIC_MOV:
		if (form->opcode == LOAD && !is_direct)
			*sums &= ~reg;
		else if (is_direct && *sums & (reg | rm))
			*sums |= reg | rm;
		return false;
	default:
		return instruction->is_jump && *sums & rm;
	}
}

int instruction_condition(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *form = &instruction->form;
	int first = form->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;

	return instruction->is_branch && (form->opcode & 0xf0) == first ? form->opcode & 0x0f : -1;
}

/* A moved call pushes its return address first, which would shift an operand on the stack. */
static bool is_movable_call(const ZydisDecodedInstruction *form)
{
	enum { NEAR_CALL = 2 };
	bool names_rsp = form->raw.modrm.rm == RM_SIB && !form->raw.rex.B &&
			 (form->raw.modrm.mod == MOD_REGISTER || form->raw.sib.base == RSP);

	return form->raw.modrm.reg == NEAR_CALL && !names_rsp;
}

bool instruction_is_movable(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *form = &instruction->form;

	if (instruction->is_rip_relative && form->address_width != 64)
		return false;
	if (instruction->is_branch)
		return instruction->is_call || instruction->is_jump ||
		       instruction_condition(instruction) >= 0;
	if (instruction->is_call)
		return is_movable_call(form);
	/* A signal handler knows these by their address. */
	switch (form->mnemonic) {
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return false;
	default:
		return true;
	}
}
