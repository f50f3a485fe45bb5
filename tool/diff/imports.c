#include "tool/diff/imports.h"

#include "tool/model/imports.h"

void diff_level_imports(struct comparison *comparison)
{
	const char *without = NULL;
	bool has_any = false;

	EACH(run, comparison->runs) {
		has_any |= imports_are_counted(&run->profile);
		without = imports_are_counted(&run->profile) ? without : run->path;
	}
	if (!has_any || !without)
		return;
	EACH(run, comparison->runs)
		imports_drop(&run->profile);
	warnings_add(&comparison->warnings, "imports-not-compared",
		     "calls into libraries that were not patched are not compared, since %s has "
		     "none; record it again with --count",
		     without);
}

/* A run that only sampled such a function made no calls of it.  One that patched it has more. */
void diff_mark_imports(struct comparison *comparison)
{
	bool *is_patched = allocate(comparison->changes.count, sizeof *is_patched);

	EACH(run, comparison->runs) {
		for (uint32_t i = 0; i < run->profile.functions.count; i++) {
			const uint32_t change = run->change_of_function[i];
			const bool is_imported = AT(run->profile.functions, i)->is_imported;

			AT(comparison->changes, change)->is_imported |= is_imported;
			is_patched[change] |=
				!is_imported && module_of(&run->profile, i)->has_calls;
		}
	}
	EACH(change, comparison->changes)
		if (change->is_imported)
			change->lacks_counts = is_patched[change - comparison->changes.items];
	free(is_patched);
}
