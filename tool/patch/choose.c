#include "tool/patch/choose.h"

#include "tool/patch/instruction.h"

/* What the start of a function looks like. */
struct head {
	struct piece *piece;
	uint64_t entry; /* past any endbr64, which must stay where indirect branches land */
	uint64_t
		frame_made; /* the last instruction that builds the frame before any branch; or 0 */
	bool begins_anew;   /* a jump to it from the function itself is a call, and not a loop */
};

/* The instructions that would have to move. */
struct move {
	enum obstacle obstacle;
	uint64_t end;
};

static struct head head_of(const struct code *code, struct piece *piece)
{
	struct head head = { .piece = piece, .entry = piece->start };
	struct instruction instruction;

	for (uint64_t at = piece->start;
	     at < piece->start + LONGEST_MOVE / 4 &&
	     instruction_at(code, at, piece->end, &instruction) && !instruction.is_branch &&
	     !instruction.is_terminal && !instruction.is_call;
	     at = instruction.end) {
		if (at == piece->start && instruction.form.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
			head.entry = instruction.end;
		else if (instruction_builds_frame(&instruction))
			head.frame_made = at;
	}
	head.begins_anew = head.entry > piece->start || head.frame_made;
	return head;
}

static bool is_call_of(const struct code *code, const struct head *head,
		       const struct branch *branch)
{
	const struct piece *source = AT(code->pieces, branch->piece);
	bool is_own = source == head->piece ||
		      (source->owner != NONE && AT(code->pieces, source->owner) == head->piece);

	return branch->to == head->piece->start &&
	       (branch->is_call || head->begins_anew || !is_own);
}

static bool is_editable(const struct code *code, const struct branch *branch)
{
	return branch->is_wide && code_has(code, branch->from, MARK_REACHED);
}

/*
 * With labels as values, or in assembly, a jump may be computed to any instruction.  A function's
 * own start is less telling: gcc compares it with a virtual function's, to skip the call.
 */
static bool may_jump_anywhere(const struct piece *piece)
{
	return (piece->takes_own_label && piece->jumps_indirectly) ||
	       (piece->takes_own_start && piece->jumps_to_sum);
}

static bool has_unknown_arrivals(const struct code *code, const struct head *head, uint64_t address)
{
	const struct piece *piece = head->piece;

	if (address == piece->start)
		return !head->begins_anew && code_has(code, address, MARK_LOOP);
	return code_has(code, address, MARK_OPEN | MARK_LOOP) ||
	       (may_jump_anywhere(piece) && address > head->frame_made);
}

/*
 * A branch into the moved code must be led to the copy.  One too short for that has to move as
 * well, which raises *NEEDED.  Returns false if neither can be done.
 */
static bool admit_arrivals(const struct code *code, const struct head *head,
			   const struct instruction *instruction, uint64_t *needed)
{
	if (has_unknown_arrivals(code, head, instruction->start))
		return false;
	for (uint64_t at = instruction->start + 1; at < instruction->end; at++)
		if (code_has(code, at, MARK_TARGET))
			return false;
	EACH_BRANCH_TO(branch, code, instruction->start) {
		if (is_call_of(code, head, branch) || is_editable(code, branch))
			continue;
		if (AT(code->pieces, branch->piece) != head->piece)
			return false;
		if (branch->from + branch->size > *needed)
			*needed = branch->from + branch->size;
	}
	return true;
}

static bool all_have(const struct code *code, uint64_t start, uint64_t end, unsigned marks)
{
	while (start < end && code_has(code, start, marks))
		start++;
	return start >= end;
}

/* Whether the bytes never run, and nothing leads to them. */
static bool are_spare(const struct code *code, const struct piece *piece, uint64_t start,
		      uint64_t end)
{
	for (uint64_t at = start; at < end; at++)
		if (at < piece->end ? !code_has(code, at, MARK_NOP) ||
					      code_has(code, at, MARK_REACHED | MARK_OPEN)
				    : !code_has(code, at, MARK_FREE))
			return false;
	return true;
}

static struct move plan_move(const struct code *code, const struct head *head, size_t jump_size)
{
	const uint64_t jump_end = head->entry + jump_size;
	struct move move = { .end = head->entry };
	struct instruction instruction = { 0 };

	for (uint64_t needed = jump_end; move.end < needed; move.end = instruction.end) {
		if (needed == jump_end && move.end > head->entry &&
		    are_spare(code, head->piece, move.end, jump_end))
			break;
		/* A call returns to where it always did, so nothing after it can move. */
		if (instruction.is_call || needed > head->entry + LONGEST_MOVE)
			return (struct move){ .obstacle = OBSTACLE_LANDING };
		if (!instruction_at(code, move.end, head->piece->end, &instruction))
			return (struct move){ .obstacle = OBSTACLE_TOO_SHORT };
		if (!code_has(code, move.end, MARK_REACHED | MARK_NOP))
			return (struct move){ .obstacle = OBSTACLE_DATA };
		if (!instruction_is_movable(&instruction))
			return (struct move){ .obstacle = OBSTACLE_UNMOVABLE };
		if (!admit_arrivals(code, head, &instruction, &needed))
			return (struct move){ .obstacle = OBSTACLE_LANDING };
	}
	return move;
}

static void take_padding(struct code *code, uint64_t start, size_t size)
{
	for (uint64_t at = start; at < start + size; at++)
		code->marks[at - code->low] &= (uint16_t)~MARK_FREE;
}

static void move_entry(struct code *code, const struct head *head, uint64_t end, uint64_t hop)
{
	head->piece->entry = head->entry;
	head->piece->moved_end = end;
	head->piece->hop = hop;
	head->piece->obstacle = OBSTACLE_NONE;
	take_padding(code, head->entry, hop ? SHORT_JUMP_SIZE : JUMP_SIZE);
	if (hop)
		take_padding(code, hop, JUMP_SIZE);
	for (uint64_t at = head->entry; at < end; at++)
		EACH_BRANCH_TO(branch, code, at)
			if (!is_call_of(code, head, branch))
				branch->use = BRANCH_REDIRECTED;
}

/* Padding for a jump, within reach of the short one that ends at FROM; or 0. */
static uint64_t find_hop(const struct code *code, uint64_t from)
{
	for (uint64_t at = from > code->low + 128 ? from - 128 : code->low; at < from + 128; at++)
		if ((at >= from || at + JUMP_SIZE <= from - SHORT_JUMP_SIZE) &&
		    all_have(code, at, at + JUMP_SIZE, MARK_FREE))
			return at;
	return 0;
}

/* A short jump displaces less.  It is the last resort, since padding has no unwind entry. */
static void try_hop(struct code *code, struct piece *piece)
{
	struct head head = head_of(code, piece);
	struct move move = plan_move(code, &head, SHORT_JUMP_SIZE);
	uint64_t hop = move.obstacle ? 0 : find_hop(code, head.entry + SHORT_JUMP_SIZE);

	if (hop)
		move_entry(code, &head, move.end, hop);
}

/*
 * Code that only its address leads to, in a function that jumps to no address, is where a signal
 * handler resumes after a fault.  That handler knows the fault by its address.
 */
static bool recovers_from_faults(const struct code *code, const struct piece *piece)
{
	for (uint64_t at = piece->start; at < piece->end && !piece->jumps_indirectly; at++)
		if (code_has(code, at, MARK_OPEN) &&
		    !code_has(code, at, MARK_REACHED | MARK_INSIDE | MARK_NOP))
			return true;
	return false;
}

static enum obstacle obstacle_to_entry(const struct code *code, const struct piece *piece)
{
	if (piece->flaw)
		return piece->flaw;
	if (!piece->has_usual_entry)
		return OBSTACLE_UNUSUAL;
	return recovers_from_faults(code, piece) ? OBSTACLE_UNMOVABLE : OBSTACLE_NONE;
}

static void choose_for(struct code *code, struct piece *piece)
{
	struct head head = head_of(code, piece);
	bool has_other_way = code_has(code, piece->start, MARK_OPEN) ||
			     (head.begins_anew && code_has(code, piece->start, MARK_LOOP));

	EACH_BRANCH_TO(branch, code, piece->start) {
		if (!is_call_of(code, &head, branch))
			continue;
		if (is_editable(code, branch)) {
			branch->use = BRANCH_COUNTED;
			piece->site_count++;
		} else {
			has_other_way = true;
		}
	}
	/* Nothing is seen to lead to it, so if it runs, that is by a way that is not known. */
	if (!has_other_way && piece->site_count > 0)
		return;
	piece->obstacle = obstacle_to_entry(code, piece);
	if (piece->obstacle)
		return;

	struct move move = plan_move(code, &head, JUMP_SIZE);

	piece->obstacle = move.obstacle;
	if (!move.obstacle)
		move_entry(code, &head, move.end, 0);
}

/* The count is right as far as it goes, unless there is a worse reason already. */
static void mark_as_short(struct piece *piece, enum obstacle obstacle)
{
	piece->obstacle = piece->obstacle ? piece->obstacle : obstacle;
}

/* An IFUNC resolver runs while the loader relocates, and so does whatever it calls. */
static void mark_early_functions(struct code *code)
{
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		EACH(branch, code->branches) {
			const struct piece *target =
				code_has(code, AT(code->pieces, branch->piece)->start, MARK_EARLY)
					? code_piece_at(code, branch->to)
					: NULL;

			if (target && !code_has(code, target->start, MARK_EARLY)) {
				code_mark(code, target->start, MARK_EARLY);
				has_grown = true;
			}
		}
	}
	EACH(piece, code->pieces)
		if (piece->is_function && code_has(code, piece->start, MARK_EARLY))
			mark_as_short(piece, OBSTACLE_EARLY);
}

void choose_patches(struct code *code)
{
	/* A jump that builds the frame again is a call, whatever it comes from. */
	EACH(piece, code->pieces) {
		if (piece->is_unsure && head_of(code, AT(code->pieces, piece->owner)).begins_anew) {
			piece->is_unsure = false;
			piece->is_function = true;
		}
	}
	EACH(piece, code->pieces)
		if (piece->is_function && (code->counts || piece->timed_as))
			choose_for(code, piece);
	/* Only now, since a short function needs the padding after it more than a neighbour does.
	 */
	EACH(piece, code->pieces)
		if (piece->obstacle && !obstacle_to_entry(code, piece))
			try_hop(code, piece);
	EACH(piece, code->pieces) {
		if (piece->is_unsure) {
			mark_as_short(piece, OBSTACLE_UNSURE);
			mark_as_short(AT(code->pieces, piece->owner), OBSTACLE_UNSURE);
		}
	}
	mark_early_functions(code);
	EACH(branch, code->branches) {
		const struct piece *source = AT(code->pieces, branch->piece);

		branch->is_moved =
			branch->from >= source->entry && branch->from < source->moved_end;
	}
}
