/* The DWARF expressions of signal frames, realigned stacks and hand-written assembly. */
#ifndef PROFIL_UNWIND_EXPRESSION_H
#define PROFIL_UNWIND_EXPRESSION_H

#include "profil/unwind/cursor.h"
#include "profil/unwind/registers.h"

/* Evaluate PROGRAM with *VALUE on its stack, into *VALUE.  Returns false if that is not possible.
 */
bool expression_evaluate(struct cursor program, const struct registers *registers,
			 struct stack_view *view, uintptr_t *value);

#endif
