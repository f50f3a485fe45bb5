/* A function's instructions, as objdump prints them. */
#ifndef TOOL_ELF_DISASSEMBLE_H
#define TOOL_ELF_DISASSEMBLE_H

#include "tool/elf/symbols.h"

struct instruction {
	uint64_t address;
	char *text;
	uint64_t target; /* the address that it ends with, if it calls or jumps; or 0 */
};

typedef LIST(struct instruction) instruction_list;

/* Empty if BINARY does not have SYMBOL's code.  Fails if objdump cannot be run. */
instruction_list disassemble(const struct binary *binary, const struct symbol *symbol);

#endif
