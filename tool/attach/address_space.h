/* Where a running process has code, and walking a copy of a stack through that, with libdwfl. */
#ifndef TOOL_ATTACH_ADDRESS_SPACE_H
#define TOOL_ATTACH_ADDRESS_SPACE_H

#include "format/detail.h"
#include "tool/attach/events.h"
#include "tool/attach/files.h"

/* Code in no file has a null one, and its address in memory. */
struct place {
	struct code_file *file;
	uint64_t address;
};

struct region {
	uint64_t start, end, bias;
	struct code_file *file;
};

/* All zeros is an empty one. */
struct address_space {
	LIST(struct region) regions; /* in order, and apart */
	Dwfl *session;		     /* made when it is first needed after a change */
};

enum { MOST_DEPTH = 512 };

struct stack {
	struct place frames[MOST_DEPTH]; /* the innermost first */
	size_t depth;			 /* 0 if the sample has no place in the program */
	enum { STACK_WHOLE, STACK_WITHOUT_RULES, STACK_TOO_DEEP } ending;
	enum cpu_mode mode;
};

/* MAPPING takes the place of whatever was there.  Returns its file. */
struct code_file *address_space_map(struct address_space *space, pid_t tid,
				    const struct proc_mapping *mapping);

void address_space_unwind(struct address_space *space, const struct record *sample,
			  struct stack *stack);

struct address_space address_space_copy(const struct address_space *space);
void address_space_free(struct address_space *space);

#endif
