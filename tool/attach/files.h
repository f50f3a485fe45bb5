/* The files whose code a running process has mapped.  Each is kept open for its names. */
#ifndef TOOL_ATTACH_FILES_H
#define TOOL_ATTACH_FILES_H

#include "tool/elf/binary.h"
#include "tool/run/proc.h"

struct code_file {
	char *path;	      /* as the process knows it */
	struct binary binary; /* without code if it could not be read */
	uint64_t low, high;   /* of its segments, in its own addresses */
	uint64_t text_high;
	bool is_go;
	symbol_list symbols; /* read only for Go, and code without unwind rules */
};

/* The file of MAPPING, which the thread TID has or had; NULL if that is anonymous memory. */
struct code_file *files_find(pid_t tid, const struct proc_mapping *mapping);

/* What MAPPING adds to FILE's own addresses.  Those of an unreadable file are its offsets. */
uint64_t files_bias(const struct code_file *file, const struct proc_mapping *mapping);

/* Or NULL.  The first call for a file is slow. */
const struct symbol *files_symbol_at(struct code_file *file, uint64_t address);

/* The function that a direct call before RETURN_ADDRESS goes to, or NULL. */
const struct symbol *files_called_before(struct code_file *file, uint64_t return_address);

/* Whether ADDRESS is where Go has moved to another stack.  FILE may be NULL. */
bool files_switches_stacks(struct code_file *file, uint64_t address);

/* Whether ADDRESS is in a call with which a thread begins, in musl or Go. */
bool files_is_outermost(struct code_file *file, uint64_t address);

void files_free(void);

#endif
