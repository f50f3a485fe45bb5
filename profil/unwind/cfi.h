/* Running a call frame program, to learn where a function keeps its caller's registers. */
#ifndef PROFIL_UNWIND_CFI_H
#define PROFIL_UNWIND_CFI_H

#include "frame.h"
#include "profil/unwind/eh_frame.h"

enum rule_kind {
	RULE_UNDEFINED,
	RULE_AT_OFFSET, /* from the CFA */
	RULE_IS_OFFSET,
	RULE_IN_REGISTER,
	RULE_AT_EXPRESSION,
	RULE_IS_EXPRESSION,
};

struct rule {
	uint8_t kind;
	uint8_t base_register; /* for RULE_IN_REGISTER, whose value has the operand added */
	uint32_t expression_size;
	intptr_t operand; /* an offset, or where the expression is */
};

struct row {
	/* The canonical frame address: the stack pointer before the call. */
	struct rule cfa;
	intptr_t cfa_offset; /* outlasts an expression, as hand-written assembly expects */
	uintptr_t frame_pointer_set_at; /* where the CFA last moved to that register, or 0 */
	uint64_t has_rule;		/* a bit for each register; the others are unchanged */
	struct rule rules[REGISTER_COUNT];
};

/* Fill in ROW for PC, which ENTRY covers.  Returns false if the program is bad. */
bool cfi_row_at(const struct unwind_entry *entry, uintptr_t pc, struct row *row);

#endif
