/* Decoding the text.  What cannot be proven to be code is taken for everything that it might be. */
#include <string.h>

#include "tool/patch/imports.h"
#include "tool/patch/progress.h"
#include "tool/patch/survey.h"
#include "tool/util/parallel.h"

enum { LOCK_PREFIX = 0xf0, SHARD_BYTES = 128 * 1024 };

/* An address that an instruction has, which may be that of a jump table. */
struct table {
	uint64_t address;
	uint32_t user, entry_size;
};

struct marking {
	uint32_t address, marks;
};

/* Of all the text, or of a shard that one thread decodes, which leaves the others' marks for later.
 */
struct sweep {
	struct code *code;
	uint64_t low, high;
	struct piece *first, *end;
	LIST(struct table) tables;
	LIST(struct branch) branches;
	LIST(struct marking) elsewhere;
};

static void mark(struct sweep *sweep, uint64_t address, unsigned marks)
{
	if (address >= sweep->low && address < sweep->high)
		code_mark(sweep->code, address, marks);
	else if (code_holds(sweep->code, address))
		PUSH(sweep->elsewhere, (struct marking){ (uint32_t)address, marks });
}

static void mark_range(struct code *code, uint64_t start, uint64_t end, unsigned marks)
{
	for (; start < end; start++)
		code->marks[start - code->low] |= (uint16_t)marks;
}

static uint32_t position_of(const struct code *code, const struct piece *piece)
{
	return piece ? (uint32_t)(piece - code->pieces.items) : NONE;
}

static void note_address(struct sweep *sweep, struct piece *user, uint64_t address)
{
	mark(sweep, address, MARK_OPEN);
	if (user && address == user->start)
		user->takes_own_start = true;
	else if (user && address > user->start && address < user->end)
		user->takes_own_label = true;
}

/* USER is NULL if the bytes may not be an instruction at all. */
static void note_operands(struct sweep *sweep, struct piece *user,
			  const struct instruction *instruction)
{
	struct code *code = sweep->code;
	const ZydisDecodedInstruction *form = &instruction->form;
	const bool is_fixed = code->header.e_type == ET_EXEC;
	const uint64_t constant = form->raw.imm[0].value.u, offset = (uint64_t)form->raw.disp.value;

	if (instruction->is_rip_relative && form->mnemonic == ZYDIS_MNEMONIC_LEA) {
		note_address(sweep, user, instruction->operand);
		PUSH(sweep->tables,
		     (struct table){ instruction->operand, position_of(code, user), 4 });
	} else if (instruction->is_rip_relative) {
		mark(sweep, instruction->operand, user ? MARK_OPEN | MARK_READ : MARK_OPEN);
	} else if (is_fixed && form->raw.disp.size >= 32) {
		note_address(sweep, user, offset);
		if (form->raw.sib.scale == 3)
			PUSH(sweep->tables, (struct table){ offset, position_of(code, user), 8 });
	}
	if (instruction->is_branch)
		return;
	if (is_fixed && form->raw.imm[0].size >= 32)
		note_address(sweep, user, constant);
	if (form->raw.imm[0].size == 64)
		note_address(sweep, user, code->got + constant);
}

static void note_branch(struct sweep *sweep, struct piece *piece,
			const struct instruction *instruction)
{
	const struct code *code = sweep->code;
	const uint64_t to = instruction->target;
	const bool is_conditional = !instruction->is_call && !instruction->is_jump;

	if (!code_holds(code, to))
		return;
	mark(sweep, to, MARK_TARGET);
	if (to >= piece->start + ENDBR_SIZE + LONGEST_MOVE && to < piece->end)
		return;
	PUSH(sweep->branches, (struct branch){ .key = to << 32 | instruction->start,
					       .to = (uint32_t)to,
					       .from = (uint32_t)instruction->start,
					       .piece = position_of(code, piece),
					       .size = instruction->form.length,
					       .is_call = instruction->is_call,
					       .is_conditional = is_conditional,
					       .is_wide = instruction->form.raw.imm[0].size == 32 &&
							  instruction_is_movable(instruction) });
}

/* Returns whether INSTRUCTION names an import.  A comparison only tests whether there is one. */
static bool note_import(struct sweep *sweep, const struct piece *piece,
			const struct instruction *instruction)
{
	const struct code *code = sweep->code;
	const ZydisDecodedInstruction *form = &instruction->form;
	const uint32_t slot = imports_slot_of(code, instruction);
	const bool is_load =
		!instruction->is_branch && !instruction->is_call && !instruction->is_jump;
	const uint64_t to = instruction->is_branch ? instruction->target : instruction->operand;

	if (slot == NONE || form->mnemonic == ZYDIS_MNEMONIC_CMP)
		return slot != NONE;
	PUSH(sweep->branches, (struct branch){ .key = to << 32 | instruction->start,
					       .to = (uint32_t)to,
					       .from = (uint32_t)instruction->start,
					       .piece = position_of(code, piece),
					       .size = form->length,
					       .is_wide = instruction_is_movable(instruction),
					       .import = slot + 1,
					       .reads_slot = !instruction->is_branch,
					       .is_load = is_load });
	return true;
}

/* Returns whether control may run on past its end.  After a last call, it is known not to. */
static bool sweep_piece(struct sweep *sweep, struct piece *piece)
{
	struct code *code = sweep->code;
	struct instruction instruction;
	bool runs_on = true;
	unsigned sums = 0;
	size_t size;
	const uint8_t *bytes = code_bytes(code, piece->start, &size);

	for (uint64_t at = piece->start; at < piece->end && !piece->flaw; at = instruction.end) {
		if (size < piece->end - piece->start ||
		    !instruction_in(code, at, bytes + (at - piece->start), piece->end - at,
				    &instruction)) {
			piece->flaw = OBSTACLE_UNDECODED;
			return true;
		}
		mark_range(code, at + 1, instruction.end, MARK_INSIDE);
		if (instruction.is_nop) {
			mark_range(code, at, instruction.end, MARK_NOP);
			continue;
		}
		runs_on = !instruction.is_terminal && !instruction.is_call;
		if (instruction.is_terminal)
			mark(sweep, instruction.end, MARK_STOP);

		const bool is_import = note_import(sweep, piece, &instruction);

		if (!instruction.is_branch) {
			piece->jumps_indirectly |= instruction.is_jump;
			piece->uses_pointers |=
				!is_import && (instruction.is_call || instruction.is_jump);
		} else if (!is_import) {
			note_branch(sweep, piece, &instruction);
		}
		piece->jumps_to_sum |= instruction_jumps_to_sum(&instruction, &sums);
		note_operands(sweep, piece, &instruction);
	}
	return runs_on;
}

/* What is not a piece is never patched.  Unless it IS_IN_STEP, any byte may begin an instruction.
 */
static void sweep_unknown(struct sweep *sweep, uint64_t start, uint64_t end, bool is_in_step)
{
	struct instruction instruction = { 0 };

	for (uint64_t at = start; at < end; at = is_in_step ? instruction.end : at + 1) {
		sweep->code->marks[at - sweep->code->low] &= (uint16_t) ~(MARK_INSIDE | MARK_NOP);
		if (!instruction_at(sweep->code, at, end, &instruction))
			continue;
		if (instruction.is_branch)
			code_mark(sweep->code, instruction.target, MARK_OPEN);
		note_operands(sweep, NULL, &instruction);
	}
	code_mark(sweep->code, end, MARK_OPEN);
}

/* As start-up code does: after each jump or return comes a branch's target or an aligned function.
 */
static bool reads_as_compiled(const struct code *code, uint64_t start, uint64_t end)
{
	enum { FUNCTION_ALIGNMENT = 16 };
	bool *is_target = allocate(end - start, sizeof *is_target), is_reached = false;
	struct instruction instruction;
	uint64_t at = start;

	for (; instruction_at(code, at, end, &instruction); at = instruction.end) {
		is_reached |= is_target[at - start] ||
			      (!instruction.is_nop && at % FUNCTION_ALIGNMENT == 0);
		if ((!is_reached && !instruction.is_nop) ||
		    memchr(is_target + (at - start) + 1, true, instruction.form.length - 1U))
			break;
		if (instruction.is_branch && instruction.target >= start &&
		    instruction.target < end)
			is_target[instruction.target - start] = true;
		is_reached &= !instruction.is_terminal;
	}
	free(is_target);
	return at == end;
}

static bool is_padding(const struct code *code, uint64_t start, uint64_t end)
{
	struct instruction instruction;

	for (; start < end; start = instruction.end)
		if (!instruction_at(code, start, end, &instruction) || !instruction.is_nop)
			return false;
	return true;
}

/* Go over what lies between the pieces of each section. */
static void each_gap(struct sweep *sweep, void (*visit)(struct sweep *, uint64_t, uint64_t))
{
	const struct code *code = sweep->code;
	size_t next = 0;

	EACH(section, code->sections) {
		const uint64_t end = section->start + section->size;

		for (uint64_t at = section->start; section->is_text && at < end;) {
			const struct piece *piece =
				next < code->pieces.count && AT(code->pieces, next)->start < end
					? AT(code->pieces, next++)
					: NULL;

			if (at < (piece ? piece->start : end))
				visit(sweep, at, piece ? piece->start : end);
			at = piece ? piece->end : end;
		}
	}
}

static void sweep_gap(struct sweep *sweep, uint64_t start, uint64_t end)
{
	if (is_padding(sweep->code, start, end)) {
		mark_range(sweep->code, start, end, MARK_NOP);
		return;
	}
	sweep->code->unknown_bytes += end - start;
	sweep_unknown(sweep, start, end, reads_as_compiled(sweep->code, start, end));
}

/* Control that gets into padding slides on to the next piece. */
static void free_gap(struct sweep *sweep, uint64_t start, uint64_t end)
{
	struct code *code = sweep->code;
	bool is_entered = false;

	for (uint64_t at = start; at < end; at++)
		is_entered |= code_has(code, at, MARK_TARGET | MARK_OPEN);
	if (is_entered)
		code_mark(code, end, MARK_OPEN);
	else if (code_has(code, start, MARK_NOP) && code_has(code, start, MARK_STOP))
		mark_range(code, start, end, MARK_FREE);
}

/* A jump past a lock prefix is the one way into an instruction that compiled code has. */
static enum obstacle find_flaw(const struct code *code, const struct piece *piece)
{
	const uint16_t *marks = code->marks + (piece->start - code->low);
	uint64_t prefix;

	for (size_t i = 0; i < piece->end - piece->start; i++) {
		if (marks[i] & MARK_READ)
			return OBSTACLE_DATA;
		if (marks[i] & MARK_TARGET && marks[i] & MARK_INSIDE &&
		    !(code_number(code, piece->start + i - 1, 1, &prefix) && prefix == LOCK_PREFIX))
			return OBSTACLE_UNDECODED;
	}
	return OBSTACLE_NONE;
}

/* What follows a jump or a return may be data, unless something is known to lead there. */
static void mark_reached(struct code *code, const struct piece *piece)
{
	uint16_t *marks = code->marks + (piece->start - code->low);
	bool is_reached = true;

	for (size_t i = 0; i < piece->end - piece->start; i++) {
		if (marks[i] & (MARK_TARGET | MARK_CASE))
			is_reached = true;
		else if (marks[i] & MARK_STOP && i > 0)
			is_reached = false;
		if (is_reached)
			marks[i] |= MARK_REACHED;
	}
}

/* Many instructions may name one table.  Whole addresses are found with the other pointers anyway.
 */
static void read_tables(struct sweep *sweep)
{
	struct index done = { 0 };

	EACH(table, sweep->tables) {
		const struct piece *user =
			table->user == NONE ? NULL : AT(sweep->code->pieces, table->user);
		const bool may_jump = user && user->jumps_indirectly;
		const size_t before = done.keys.count;

		if ((may_jump || table->entry_size == 4) &&
		    index_add(&done, table->address * 16 + table->entry_size,
			      may_jump ? table->user : NONE) == before)
			survey_table(sweep->code, user, table->address, table->entry_size);
	}
	index_free(&done);
}

static void sweep_shard(void *shards, size_t position)
{
	struct sweep *shard = (struct sweep *)shards + position;

	for (struct piece *piece = shard->first; piece < shard->end; piece++)
		if (sweep_piece(shard, piece))
			mark(shard, piece->end, MARK_OPEN);
	progress_add(shard->high - shard->low);
}

static void sweep_pieces(struct sweep *whole)
{
	struct code *code = whole->code;
	LIST(struct sweep) shards = { 0 };

	EACH(piece, code->pieces) {
		if (shards.count == 0 || piece->start - LAST(shards)->low >= SHARD_BYTES)
			PUSH(shards,
			     (struct sweep){ .code = code, .low = piece->start, .first = piece });
		LAST(shards)->high = piece->end;
		LAST(shards)->end = piece + 1;
	}
	parallel_for(shards.count, sweep_shard, shards.items);
	EACH(shard, shards) {
		EACH(table, shard->tables)
			PUSH(whole->tables, *table);
		EACH(branch, shard->branches)
			PUSH(code->branches, *branch);
		EACH(marking, shard->elsewhere)
			code_mark(code, marking->address, marking->marks);
		free(shard->tables.items);
		free(shard->branches.items);
		free(shard->elsewhere.items);
	}
	free(shards.items);
}

void survey_instructions(struct code *code)
{
	struct sweep sweep = { .code = code, .low = code->low, .high = code->high };

	sweep_pieces(&sweep);
	EACH(piece, code->pieces) {
		piece->flaw = piece->flaw ? piece->flaw : find_flaw(code, piece);
		if (piece->flaw)
			sweep_unknown(&sweep, piece->start, piece->end, false);
	}
	each_gap(&sweep, sweep_gap);
	read_tables(&sweep);
	survey_pointers(code);
	each_gap(&sweep, free_gap);
	EACH(piece, code->pieces)
		if (!piece->flaw)
			mark_reached(code, piece);
	SORT_BY_KEY(code->branches);
	free(sweep.tables.items);
}
