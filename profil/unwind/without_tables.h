/* Finding the caller of code that has no unwind entry.  Signal-safe, and never faults. */
#ifndef PROFIL_UNWIND_WITHOUT_TABLES_H
#define PROFIL_UNWIND_WITHOUT_TABLES_H

#include "profil/unwind/registers.h"

/*
 * Turn REGISTERS, which are those of the frame at ADDRESS, into its caller's, with the return
 * address in the return column.  WAS_INTERRUPTED says that ADDRESS is no call.
 *
 * Returns false, and changes nothing, unless the code agrees with what the stack seems to say.
 */
bool without_tables_restore_caller(uintptr_t address, bool was_interrupted,
				   struct registers *registers, struct stack_view *view);

#endif
