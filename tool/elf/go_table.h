/* The names of a stripped Go program's functions, from the table that its runtime needs. */
#ifndef TOOL_ELF_GO_TABLE_H
#define TOOL_ELF_GO_TABLE_H

#include "tool/elf/binary.h"

/* For Go 1.18 and later.  Returns whether there were any. */
bool go_table_add(symbol_list *symbols, const struct binary *binary);

#endif
