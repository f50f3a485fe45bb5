/*
 * Telling functions from the parts that a compiler has split from them, such as f.cold.  A jump to
 * a function is a call; one to a part, or from a part back to its function, is not.
 */

#include "tool/patch/survey.h"
#include "tool/util/text.h"

/* How a piece is tied to the one whose unwind entry comes just before its own. */
struct ties {
	bool is_led_to, is_led_to_by_condition, has_other_source;
	bool shares_body; /* one of the two jumps past the start of the other */
	bool leads_back;  /* to that one's start */
};

static struct piece *previous_of(const struct code *code, const struct piece *piece)
{
	return code_piece_at(code, piece->previous);
}

static void note_ties(struct code *code, struct ties *ties, const struct branch *branch)
{
	const struct piece *source = AT(code->pieces, branch->piece);
	struct piece *target = code_piece_at(code, branch->to);
	const struct section *home = code_section_at(code, branch->to);
	const bool is_to_start = target && target->start == branch->to;

	if (source->flaw || !home || !home->is_text)
		return;
	if (branch->is_call && is_to_start)
		target->is_called = true;
	else if (branch->is_call && target != source)
		PUSH(code->strays, branch->to);
	if (branch->is_call || !target || target == source)
		return;

	struct ties *inward = &ties[target - code->pieces.items], *outward = &ties[branch->piece];

	if (previous_of(code, target) == source) {
		inward->is_led_to = true;
		inward->is_led_to_by_condition |= branch->is_conditional;
		inward->shares_body |= !is_to_start;
	} else {
		inward->has_other_source = true;
	}
	if (previous_of(code, source) == target) {
		outward->leads_back |= is_to_start;
		outward->shares_body |= !is_to_start;
	}
}

static bool is_named_as_part(const struct piece *piece)
{
	return text_has_mark(piece->name, ".cold") || text_has_mark(piece->name, ".__part");
}

/*
 * A part has rules for its first byte, unless gcc has split it from a function with no frame.  Its
 * unwind entry then follows the function's, and only its jumps tell it from a function.  One that
 * never comes back is a tail call in all but name.
 */
static void judge_nameless(const struct code *code, struct piece *piece, const struct ties *ties,
			   bool has_conditional_calls)
{
	struct piece *previous = previous_of(code, piece);

	if (!previous || !previous->has_usual_entry || ties->has_other_source ||
	    !(ties->is_led_to ||
	      (previous->jumps_indirectly && code_has(code, piece->start, MARK_CASE))))
		return;

	/* Linkers keep a file's functions in order, and most put the cold parts elsewhere. */
	bool lies_as_function = previous + 1 == piece && ties->is_led_to &&
				(has_conditional_calls || !ties->is_led_to_by_condition);

	piece->is_unsure = !ties->shares_body && ties->leads_back && !lies_as_function;
	piece->is_function = !ties->shares_body && !piece->is_unsure;
}

/* A part belongs to the function that jumps to it, or else to the last one described before it. */
static void find_owners(struct code *code)
{
	EACH(branch, code->branches) {
		struct piece *target = code_piece_at(code, branch->to);

		if (target && !target->is_function && AT(code->pieces, branch->piece)->is_function)
			target->owner = branch->piece;
	}
	EACH(part, code->pieces) {
		const struct piece *other = part;

		/* Damaged tables may lead in a circle. */
		for (size_t steps = code->pieces.count;
		     steps > 0 && other && !other->is_function && other->owner == NONE; steps--)
			other = previous_of(code, other);
		if (other && other != part)
			part->owner = other->is_function ? (uint32_t)(other - code->pieces.items)
							 : other->owner;
	}
}

void survey_parts(struct code *code)
{
	struct ties *ties = allocate(code->pieces.count, sizeof *ties);
	/* Only LLVM makes a tail call with a conditional jump. */
	const bool has_conditional_calls = code_section_holds(code, ".comment", "clang ", 6) ||
					   code_section_holds(code, ".comment", "rustc ", 6);

	EACH(branch, code->branches)
		note_ties(code, ties, branch);
	EACH(piece, code->pieces) {
		/* The kernel starts the program there, with no return address. */
		bool is_start =
			piece->start == code->header.e_entry && code_section_named(code, ".interp");

		piece->is_function =
			piece->is_called || (!is_start && (piece->name ? !is_named_as_part(piece)
								       : piece->has_usual_entry));
		if (piece->is_function && !piece->is_called && !piece->name)
			judge_nameless(code, piece, &ties[piece - code->pieces.items],
				       has_conditional_calls);
	}
	find_owners(code);
	/* With no function before it, there is none that it could be a part of. */
	EACH(piece, code->pieces) {
		piece->is_function |= piece->is_unsure && piece->owner == NONE;
		piece->is_unsure &= !piece->is_function;
		if (piece->owner != NONE && AT(code->pieces, piece->owner)->owner == NONE) {
			piece->next_part = AT(code->pieces, piece->owner)->next_part;
			AT(code->pieces, piece->owner)->next_part =
				(uint32_t)(piece - code->pieces.items) + 1;
		}
	}
	free(ties);
}
