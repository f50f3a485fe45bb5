#include "tool/sched/words.h"

#include <inttypes.h>
#include <stdio.h>

const char *sched_span(uint64_t ns)
{
	static char texts[8][24];
	static size_t next;
	char *text = texts[next++ % COUNT_OF(texts)];

	if (ns < 1000000)
		snprintf(text, sizeof texts[0], "%.0f us", (double)ns / 1e3);
	else if (ns < 1000000000)
		snprintf(text, sizeof texts[0], "%.2f ms", (double)ns / 1e6);
	else
		snprintf(text, sizeof texts[0], "%.3f s", (double)ns / 1e9);
	return text;
}

char *sched_describe_holder(const struct holder *holder)
{
	if (holder->thread != NONE && holder->tid)
		return format_string("%s (tid %" PRIu64 ")", holder->name, holder->tid);
	if (holder->pid)
		return format_string("%s (pid %" PRIu64 ")", holder->name, holder->pid);
	return format_string("%s", holder->name);
}

/* Threads of one name count together: many short ones may be the trouble. */
static char *blame(const struct finding *finding)
{
	struct index names = { 0 };
	struct rivalry *groups = allocate(finding->rivals.count, sizeof *groups), *best = groups;

	EACH(rival, finding->rivals) {
		struct rivalry *group = &groups[index_add_string(&names, 0, rival->holder.name)];

		group->holder = group->count++ ? (struct holder){ rival->holder.name, 0, 0, NONE }
					       : rival->holder;
		group->ns += rival->ns;
		best = group->ns > best->ns ? group : best;
	}

	char *who = sched_describe_holder(&best->holder);
	char *words = format_string(
		"%s to %s", best->ns > finding->lost_ns / 2 ? "mostly" : "the largest part", who);

	index_free(&names);
	free(groups);
	free(who);
	return words;
}

static char *conclude_wakeups(const struct finding *finding)
{
	const struct worst_case *worst = finding->worst.items;

	if (!worst || !worst->wakeups)
		return copy_string(NULL, 0);

	char *who = sched_describe_holder(&worst->rival);
	char *sentence = format_string(
		" Its worst delay was not a preemption: it waited %s after waking, behind %s.",
		sched_span(worst->ns), who);

	free(who);
	return sentence;
}

static char *conclude_exactly(const struct finding *finding)
{
	char *wakeups = conclude_wakeups(finding),
	     *rival = finding->rivals.count ? blame(finding) : NULL;
	char *preemptions =
		rival ? format_string("was preempted %" PRIu64
				      " time%s and lost %s, %s, with %s at worst",
				      finding->preemptions, plural(finding->preemptions),
				      sched_span(finding->lost_ns), rival,
				      sched_span(finding->percentiles[LONGEST]))
		      : format_string("was never preempted");
	char *sentence = format_string("%s %s; it changed CPU %" PRIu64 " time%s.%s",
				       finding->thread->name, preemptions, finding->migrations,
				       plural(finding->migrations), wakeups);

	free(preemptions);
	free(rival);
	free(wakeups);
	return sentence;
}

char *sched_conclude(const finding_list *findings)
{
	const struct finding *first = findings->items;

	if (findings->count == 0)
		return format_string("No thread was logged.");
	if (!first->is_sampled)
		return conclude_exactly(first);
	return format_string("%s was preempted %" PRIu64
			     " time%s and waited %s for a CPU. A sampled log "
			     "cannot say who had it.",
			     first->thread->name, first->preemptions, plural(first->preemptions),
			     sched_span(first->lost_ns));
}
