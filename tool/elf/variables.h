/* Which variable each address of a binary's data is in. */
#ifndef TOOL_ELF_VARIABLES_H
#define TOOL_ELF_VARIABLES_H

#include "tool/elf/binary.h"

/* In order of address, for symbols_find().  Their strings last as long as BINARY. */
symbol_list variables_read(struct binary *binary);

#endif
