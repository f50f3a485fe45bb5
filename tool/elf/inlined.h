/* Which functions of a binary the compiler has inlined somewhere, by its debug information. */
#ifndef TOOL_ELF_INLINED_H
#define TOOL_ELF_INLINED_H

#include "tool/elf/binary.h"

/* One for each name.  They have no address. */
symbol_list inlined_symbols(struct binary *binary);

#endif
