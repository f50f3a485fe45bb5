#include "tool/model/selection.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tool/util/say.h"

bool selection_takes(const char *patterns, const char *name, uint64_t id)
{
	char number[24];

	if (!patterns || strcmp(patterns, name) == 0)
		return true;
	snprintf(number, sizeof number, "%" PRIu64, id);

	char *copy = format_string("%s", patterns), *rest = copy;
	bool takes = false;

	for (char *pattern; !takes && (pattern = strsep(&rest, ","));)
		takes = (id && strcmp(pattern, number) == 0) || strcmp(pattern, name) == 0 ||
			fnmatch(pattern, name, 0) == 0;
	free(copy);
	return takes;
}

static void select_threads(struct profile *profile, struct selection selection)
{
	bool has_process = false, has_thread = false;

	EACH(process, profile->processes) {
		process->is_selected = selection_takes(selection.process, process->name,
						       process->numbers[PROCESS_PID]);
		has_process |= process->is_selected;
	}
	EACH(thread, profile->threads) {
		thread->is_selected = !thread->is_sampler &&
				      process_of(profile, thread)->is_selected &&
				      selection_takes(selection.thread, thread->name,
						      thread->numbers[THREAD_TID]);
		has_thread |= thread->is_selected;
	}
	if (selection.process && !has_process)
		fail("no process matches '%s'; 'gmon threads' lists them", selection.process);
	if (selection.thread && !has_thread)
		fail("no thread matches '%s'; 'gmon threads' lists them", selection.thread);
}

void selection_apply(struct profile *profile, struct selection selection)
{
	if (profile->is_plain && (selection.thread || selection.process))
		fail("a gmon.out has no threads or processes to choose from; use 'gmon run'");
	select_threads(profile, selection);
	if (range_is_chosen(selection.range))
		range_apply(profile, selection.range);
	EACH(arc, profile->arcs)
		if (!AT(profile->threads, arc->thread)->is_selected)
			PUSH(profile->unselected_arcs, *arc);
	KEEP(arc, profile->arcs, AT(profile->threads, arc->thread)->is_selected);
	KEEP(amount, profile->waits.amounts, AT(profile->threads, amount->thread)->is_selected);
	KEEP(sample, profile->samples, AT(profile->threads, sample->thread)->is_selected);
}
