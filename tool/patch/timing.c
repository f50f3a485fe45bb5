#include "tool/patch/timing.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "tool/patch/imports.h"
#include "tool/patch/instruction.h"
#include "tool/util/index.h"

enum { WORD = 8 };

/* Registers, as instructions and as unwind tables number them. */
enum { RSP = 4, RBP = 5, RBP_COLUMN = 6, RSP_COLUMN = 7 };

/* A timed call returns to a trampoline, which code that reads the return address would see. */
struct readers {
	struct code *code;
	Dwarf_CFI *frames; /* or NULL */
};

static bool depends_on_caller(const char *name)
{
	static const char *const names[] = { "dlopen", "dlmopen", "dlsym", "dlvsym" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/* Whether it reads the stack, at *OFFSET from the register whose *COLUMN that is. */
static bool reads_stack(const ZydisDecodedInstruction *form, unsigned *column, int64_t *offset)
{
	enum { MOD_REGISTER = 3, RM_SIB = 4, NO_INDEX = 4, STORE = 0x89, STORE_CONSTANT = 0xc7 };
	const bool has_sib = form->raw.modrm.rm == RM_SIB;
	const unsigned base = has_sib ? form->raw.sib.base : form->raw.modrm.rm;

	*column = base == RBP && form->mnemonic != ZYDIS_MNEMONIC_POP ? RBP_COLUMN : RSP_COLUMN;
	*offset = form->raw.disp.value;
	if (form->mnemonic == ZYDIS_MNEMONIC_POP)
		return true;
	/* A fence is often "lock or $0, (%rsp)". */
	if (!(form->attributes & ZYDIS_ATTRIB_HAS_MODRM) || form->raw.modrm.mod == MOD_REGISTER ||
	    form->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || form->raw.rex.B ||
	    form->mnemonic == ZYDIS_MNEMONIC_LEA || form->mnemonic == ZYDIS_MNEMONIC_NOP ||
	    form->mnemonic == ZYDIS_MNEMONIC_OR || form->opcode == STORE ||
	    form->opcode == STORE_CONSTANT ||
	    (has_sib && (form->raw.sib.index != NO_INDEX || form->raw.rex.X)))
		return false;
	return base == RSP || (base == RBP && form->raw.modrm.mod != 0);
}

/* Where the unwind tables do not say, the frame is taken to be a frame pointer's. */
static bool reads_return_address(const struct readers *readers,
				 const struct instruction *instruction)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Op *rule;
	size_t size;
	unsigned column;
	int64_t offset;

	if (!reads_stack(&instruction->form, &column, &offset))
		return false;

	bool is_known = dwarf_cfi_addrframe(readers->frames, instruction->start, &frame) == 0 &&
			dwarf_frame_cfa(frame, &rule, &size) == 0 && size == 1 &&
			rule->atom == DW_OP_bregx;
	bool reads = is_known ? rule->number == column && (int64_t)rule->number2 == offset + WORD
			      : column == RBP_COLUMN && offset == WORD;

	free(frame);
	return reads;
}

static bool jumps_to_reading_import(const struct code *code, const struct instruction *jump)
{
	const uint32_t slot = jump->is_jump || jump->is_branch ? imports_slot_of(code, jump) : NONE;

	return slot != NONE && depends_on_caller(AT(code->slots, slot)->name);
}

/* Its parts and its tail calls have the same return address, so jumps are followed. */
static bool is_reader(const struct readers *readers, const struct piece *function)
{
	struct index reached = { 0 };
	struct instruction instruction;
	bool reads = false;

	index_add(&reached, function->start, 0);
	for (size_t i = 0; i < reached.keys.count && !reads; i++) {
		const struct piece *piece = code_piece_at(readers->code, AT(reached.keys, i)->a);

		for (uint64_t at = piece->start;
		     !reads && instruction_at(readers->code, at, piece->end, &instruction);
		     at = instruction.end) {
			const struct piece *next =
				instruction.is_branch && !instruction.is_call
					? code_piece_at(readers->code, instruction.target)
					: NULL;

			if (next)
				index_add(&reached, next->start, 0);
			reads = !instruction.is_call &&
				(reads_return_address(readers, &instruction) ||
				 jumps_to_reading_import(readers->code, &instruction));
		}
	}
	index_free(&reached);
	return reads;
}

static enum obstacle mark(const struct readers *readers, struct piece *piece, uint64_t timed_as)
{
	if (!piece->is_function)
		return piece->is_unsure ? OBSTACLE_UNSURE : OBSTACLE_UNUSUAL;
	if (is_reader(readers, piece))
		return OBSTACLE_READS_RETURN;
	piece->timed_as = piece->timed_as ? piece->timed_as : timed_as;
	return OBSTACLE_NONE;
}

/*
 * An IFUNC stands for each function whose address its RESOLVER takes.  One that calls through a
 * pointer is asking the loader for code that lies elsewhere, as libc's time() does.
 */
static enum obstacle mark_choices(const struct readers *readers, const struct piece *resolver)
{
	const struct code *code = readers->code;
	enum obstacle obstacle = OBSTACLE_NONE;
	struct instruction instruction;
	bool has_choice = false;

	for (uint64_t at = resolver->start;
	     !obstacle && instruction_at(code, at, resolver->end, &instruction);
	     at = instruction.end) {
		const uint64_t taken = instruction.form.mnemonic == ZYDIS_MNEMONIC_LEA
					       ? instruction.operand
					       : instruction.form.raw.imm[0].value.u;
		const bool is_address = instruction.is_rip_relative ||
					(code->header.e_type == ET_EXEC && !instruction.is_branch);
		struct piece *choice = is_address ? code_piece_at(code, taken) : NULL;

		if (instruction.is_call && !instruction.is_branch) {
			obstacle = OBSTACLE_RESOLVER;
		} else if (choice && choice->start == taken) {
			choice->timed_as = 0;
			obstacle = mark(readers, choice, resolver->start);
			has_choice = true;
		}
	}
	return has_choice ? obstacle : OBSTACLE_RESOLVER;
}

void timing_mark(struct code *code, struct plan_request *request)
{
	if (request->timed.count == 0)
		return;

	struct readers readers = { .code = code, .frames = dwarf_getcfi_elf(code->elf) };

	EACH(timed, request->timed) {
		struct piece *piece = code_piece_at(code, timed->address);

		if (!piece || piece->start != timed->address)
			timed->obstacle = OBSTACLE_NO_BOUNDS;
		else if (code_has(code, piece->start, MARK_EARLY))
			timed->obstacle = mark_choices(&readers, piece);
		else
			timed->obstacle = mark(&readers, piece, piece->start);
	}
	dwarf_cfi_end(readers.frames);
}

void timing_settle(struct code *code, struct plan_request *request)
{
	struct index given_up = { 0 };

	SORT_BY_KEY(request->timed);
	EACH(piece, code->pieces)
		if (piece->timed_as && piece->obstacle && piece->obstacle != OBSTACLE_EARLY)
			AT(request->timed, RANK(request->timed, piece->timed_as) - 1)->obstacle =
				piece->obstacle;
	EACH(timed, request->timed)
		if (timed->obstacle)
			index_add(&given_up, timed->address, 0);
	EACH(piece, code->pieces) {
		if (!piece->timed_as || index_find(&given_up, piece->timed_as, 0) == NONE)
			continue;
		piece->timed_as = 0;
		if (code->counts || piece->entry)
			continue;
		piece->site_count = 0;
		EACH_BRANCH_TO(branch, code, piece->start)
			branch->use = BRANCH_LEFT;
	}
	index_free(&given_up);
}
