#include "tool/figures/interpreter_lock.h"

#include "tool/model/selection.h"

/* A build without the lock has a "t" after its version. */
#define INTERPRETERS "python[23].*[0-9],libpython[23].*[0-9].so*"

/* Other libraries are often called with the lock released. */
#define PASSED_THROUGH "libc.so*,libc-*,libm.so*,libm-*"

enum kind { OTHER, INTERPRETER, AS_ITS_CALLER };

bool *interpreter_lock_find(const struct profile *profile)
{
	enum kind *kinds = allocate(profile->modules.count, sizeof *kinds);
	bool *is_held = NULL;

	EACH(module, profile->modules) {
		enum kind kind = selection_takes(INTERPRETERS, module->name, 0)	    ? INTERPRETER
				 : selection_takes(PASSED_THROUGH, module->name, 0) ? AS_ITS_CALLER
										    : OTHER;

		kinds[module - profile->modules.items] = kind;
		if (kind == INTERPRETER && !is_held)
			is_held = allocate(profile->frames.count, sizeof *is_held);
	}
	for (size_t i = 0; is_held && i < profile->frames.count; i++) {
		const struct frame *frame = AT(profile->frames, i);
		enum kind kind = kinds[frame->at.module];

		is_held[i] =
			kind == INTERPRETER ||
			(kind == AS_ITS_CALLER && frame->caller != NONE && is_held[frame->caller]);
	}
	free(kinds);
	return is_held;
}
