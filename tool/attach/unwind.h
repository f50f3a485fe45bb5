/* Walking the copy of a stack that a sample has, with libdwfl. */
#ifndef TOOL_ATTACH_UNWIND_H
#define TOOL_ATTACH_UNWIND_H

#include "format/detail.h"
#include "tool/attach/address_space.h"
#include "tool/attach/events.h"

enum { MOST_DEPTH = 512 };

struct stack {
	struct place frames[MOST_DEPTH]; /* the innermost first */
	size_t depth;			 /* 0 if the sample has no place in the program */
	enum { STACK_WHOLE, STACK_WITHOUT_RULES, STACK_TOO_DEEP, STACK_SWITCHED } ending;
	enum cpu_mode mode;
};

void unwind_sample(struct address_space *space, const struct record *sample, struct stack *stack);

#endif
