/* Where a running process has code. */
#ifndef TOOL_ATTACH_ADDRESS_SPACE_H
#define TOOL_ATTACH_ADDRESS_SPACE_H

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
	Dwfl *session;		     /* the unwinder's; dropped at each change */
};

/* MAPPING takes the place of whatever was there.  Returns its file. */
struct code_file *address_space_map(struct address_space *space, pid_t tid,
				    const struct proc_mapping *mapping);

/* Returns false if there is no code at ADDRESS, which is then left as it is. */
bool address_space_find(const struct address_space *space, uint64_t address, struct place *place);

struct address_space address_space_copy(const struct address_space *space);
void address_space_free(struct address_space *space);

#endif
