#include <inttypes.h>

#include "tool/escape.h"
#include "tool/sched.h"

enum { RIVALS_SHOWN = 5 };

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

static char *describe_holder(const struct holder *holder)
{
	if (holder->thread != NONE && holder->tid)
		return format_string("%s (tid %" PRIu64 ")", holder->name, holder->tid);
	if (holder->pid)
		return format_string("%s (pid %" PRIu64 ")", holder->name, holder->pid);
	return format_string("%s", holder->name);
}

static void print_holder(const struct holder *holder, int width)
{
	char *text = describe_holder(holder);

	put_padded(stdout, text, width);
	free(text);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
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

	char *who = describe_holder(&best->holder);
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

	char *who = describe_holder(&worst->rival);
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

static void print_worst(const struct worst_case *worst)
{
	printf("    %10.6f s %10s  CPU %-3" PRIu32 " ", seconds_of(worst->start),
	       sched_span(worst->ns), worst->cpu);
	if (worst->wakeups > 1)
		printf("after %" PRIu32 " wake-ups in all, the likeliest behind ", worst->wakeups);
	else
		fputs(worst->wakeups ? "after waking, behind " : "preempted by ", stdout);
	print_holder(&worst->rival, 0);
	if (worst->mark) {
		printf(", %s after mark \"", sched_span(worst->mark_age));
		put_text(stdout, worst->mark->label);
		putchar('"');
	}
	if (worst->function) {
		fputs(", last sampled in ", stdout);
		put_text(stdout, worst->function);
	}
	putchar('\n');
}

static void print_preemptions(const struct finding *finding, size_t limit)
{
	const uint64_t *percentiles = finding->percentiles;
	size_t shown = limit == SIZE_MAX ? SIZE_MAX : RIVALS_SHOWN;

	printf("  lost %s to preemption: median %s, 90%% %s, 99%% %s, longest %s\n  preempted by\n",
	       sched_span(finding->lost_ns), sched_span(percentiles[MEDIAN]),
	       sched_span(percentiles[P90]), sched_span(percentiles[P99]),
	       sched_span(percentiles[LONGEST]));
	for (size_t i = 0; i < finding->rivals.count && i < shown; i++) {
		const struct rivalry *rival = &finding->rivals.items[i];

		fputs("    ", stdout);
		print_holder(&rival->holder, 36);
		printf(" %8" PRIu64 " time%-1s %10s\n", rival->count, plural(rival->count),
		       sched_span(rival->ns));
	}
	if (finding->rivals.count > shown)
		printf("    ... and %zu more\n", finding->rivals.count - shown);
}

static void print_finding(const struct finding *finding, size_t limit)
{
	char *heading = format_string("%s (tid %" PRIu64 ", pid %" PRIu64 ")%s",
				      finding->thread->name, finding->thread->numbers[THREAD_TID],
				      finding->pid, finding->is_sampled ? ", sampled" : "");

	print_heading(heading);
	free(heading);
	printf("  ran %s", sched_span(finding->running_ns));
	EACH(cpu, finding->cpus)
		printf("%s %s on CPU %" PRIu64, cpu == finding->cpus.items ? ":" : ",",
		       sched_span(cpu->ns), cpu->cpu);
	printf("\n  %" PRIu64 " preemption%s, %" PRIu64 " voluntary switch%s, %s%" PRIu64
	       " migration%s\n",
	       finding->preemptions, plural(finding->preemptions), finding->voluntary,
	       finding->voluntary == 1 ? "" : "es", finding->is_sampled ? "at least " : "",
	       finding->migrations, plural(finding->migrations));
	if (finding->lost_records)
		printf("  %" PRIu64 " records were lost, so these figures are too low\n",
		       finding->lost_records);
	if (finding->wakeup_wait_ns)
		printf("  waited %s for a CPU after waking\n", sched_span(finding->wakeup_wait_ns));
	if (finding->is_sampled)
		printf("  waited %s for a CPU\n", sched_span(finding->lost_ns));
	else if (finding->preemptions)
		print_preemptions(finding, limit);
	if (finding->worst.count > 0)
		puts("  worst cases");
	EACH(worst, finding->worst)
		print_worst(worst);
	putchar('\n');
}

void sched_print_text(const finding_list *findings, size_t limit)
{
	char *conclusion = sched_conclude(findings);
	bool is_sampled = false;

	for (size_t i = 0; i < findings->count; i++) {
		is_sampled |= findings->items[i].is_sampled;
		if (i < limit)
			print_finding(&findings->items[i], limit);
	}
	if (findings->count > limit)
		printf("... and %zu more threads; --all shows them\n\n", findings->count - limit);
	if (is_sampled)
		puts("This log is sampled from /proc every 10 ms, because perf events were "
		     "refused.\n"
		     "For the exact log, set kernel.perf_event_paranoid to 2 or less, allow\n"
		     "perf_event_open in the container (--cap-add PERFMON), or raise ulimit -l.\n");
	put_text(stdout, conclusion);
	putchar('\n');
	free(conclusion);
}
