#include "tool/diff/imports.h"

#include "tool/elf/demangle.h"
#include "tool/model/imports.h"

/* Of an import's time; libc makes a few calls of its own of most. */
#define MOST_UNCOUNTED_SHARE 0.25

/* With fewer samples in an import, over half of its time could be in such calls and not show. */
enum { FEWEST_SAMPLES = 4 * STRAY_SAMPLES };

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

/* After a tail call, a stack has the counted caller's own caller in its place. */
static bool may_be_counted(const struct summary *summary, const struct index *counted,
			   const struct edge *edge)
{
	const struct edge *first = edge, *end = summary->edges.items + summary->edges.count;

	while (first > summary->edges.items && first[-1].caller == edge->caller)
		first--;
	for (const struct edge *next = first; next < end && next->caller == edge->caller; next++)
		if (next->calls > 0 && index_find(counted, next->callee, edge->callee) != NONE)
			return true;
	return false;
}

/* By name, since a run that makes every call through a pointer may not have the function at all. */
static void find_taken(struct comparison *comparison, const struct compared_run *run)
{
	const size_t position = (size_t)(run - comparison->runs.items);
	struct index taken = { 0 };

	EACH(import, run->profile.imports) {
		char *name = import->is_taken ? demangle(import->name, FORM_STABLE, false) : NULL;

		if (name)
			index_add_string(&taken, 0, name);
		free(name);
	}
	EACH(change, comparison->changes)
		change->may_hide_calls |=
			index_find_string(&taken, 0, change->name) != NONE &&
			change->by_run[position].total.all * (double)run->profile.rate <
				FEWEST_SAMPLES;
	index_free(&taken);
}

void diff_find_uncounted_callers(struct comparison *comparison, const struct compared_run *run,
				 const struct summary *summary)
{
	const struct profile *profile = &run->profile;
	struct index counted = { 0 };
	struct uncounted {
		double seconds;
		const struct edge *chief;
	} *sums = allocate(profile->functions.count, sizeof *sums);

	EACH(edge, summary->edges)
		if (edge->calls > 0 && AT(profile->functions, edge->callee)->is_imported)
			index_add(&counted, edge->caller, edge->callee);
	EACH(edge, summary->edges) {
		struct uncounted *sum = &sums[edge->callee];

		if (!AT(profile->functions, edge->callee)->is_imported || edge->calls > 0 ||
		    edge->caller == edge->callee || may_be_counted(summary, &counted, edge))
			continue;
		sum->seconds += edge->total.all;
		if (!sum->chief || edge->total.all > sum->chief->total.all)
			sum->chief = edge;
	}
	for (uint32_t i = 0; i < profile->functions.count; i++)
		if (sums[i].chief && sums[i].seconds - STRAY_SAMPLES / (double)profile->rate >
					     MOST_UNCOUNTED_SHARE * summary->functions[i].total.all)
			AT(comparison->changes, run->change_of_function[i])->uncounted_caller =
				AT(profile->functions, sums[i].chief->caller)->display;
	find_taken(comparison, run);
	index_free(&counted);
	free(sums);
}
