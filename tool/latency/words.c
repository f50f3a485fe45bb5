/* Putting lengths and the finding into words, for the text, the JSON and the page. */
#include "tool/latency/latency.h"

#include <string.h>

enum { CONCLUDED_CALLS = 10 };

/* The slow calls that have one cause. */
struct group {
	enum cause cause;
	size_t count;
	uint64_t ns, doubtful_ns;
};

const char *latency_name(const struct profile *profile, const struct timing *timing)
{
	return timing->label ? timing->label : AT(profile->functions, timing->function)->display;
}

char *latency_length(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	if (ns == 0)
		return format_string("0");
	for (; ns >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		ns /= 1000;
	return format_string("%.*f %s",
			     unit == 0 || ns >= 99.95 ? 0
			     : ns >= 9.995	      ? 1
						      : 2,
			     ns, units[unit]);
}

static const char *culprit_of(const struct profile *profile, const struct explained_call *call)
{
	if (call->cause == CAUSE_RUNQUEUE)
		return call->rival;
	return call->inside == NONE ? NULL : AT(profile->functions, call->inside)->display;
}

/* Name the rival or function that has over half of GROUP's time, if one has. */
static void add_culprit(char **sentence, const struct profile *profile, const struct timing *timing,
			size_t calls, struct group group)
{
	const struct explained_call *first = timing->slowest.items, *end = first + calls;

	for (const struct explained_call *call = first; call < end; call++) {
		const char *name = culprit_of(profile, call);
		uint64_t ns = 0;

		for (const struct explained_call *other = first; name && other < end; other++)
			if (other->cause == group.cause && culprit_of(profile, other) &&
			    strcmp(culprit_of(profile, other), name) == 0)
				ns += other->ns;
		if (ns > group.ns / 2) {
			append_string(sentence, "", "%s %s %s", ns < group.ns ? ", mostly" : "",
				      group.cause == CAUSE_RUNQUEUE ? "behind" : "in", name);
			return;
		}
	}
}

static int compare_groups(const void *left, const void *right)
{
	return ORDER(((const struct group *)right)->ns, ((const struct group *)left)->ns);
}

char *latency_conclude(const struct profile *profile, const struct timing *timing)
{
	static const char *const verbs[CAUSES] = { "did more work", "took page faults", "blocked",
						   "waited for a CPU", "moved between threads" };
	size_t calls = lesser(timing->slowest.count, CONCLUDED_CALLS);
	const char *noun = timing->label ? "span" : "call";
	struct group groups[CAUSES] = { 0 };
	char *sentence = copy_string(NULL, 0);

	while (calls > 0 && AT(timing->slowest, calls - 1)->is_usual)
		calls--;
	for (size_t i = 0; i < calls; i++) {
		const struct explained_call *call = AT(timing->slowest, i);

		groups[call->cause].cause = call->cause;
		groups[call->cause].count++;
		groups[call->cause].ns += call->ns;
		groups[call->cause].doubtful_ns += call->is_doubtful ? call->ns : 0;
	}
	qsort(groups, CAUSES, sizeof *groups, compare_groups);
	if (calls == 0)
		append_string(&sentence, "", "No %s %s", noun,
			      timing->slowest.count ? "took much longer than the median"
						    : "was timed to its end");
	for (const struct group *group = groups; group < groups + CAUSES && group->count; group++) {
		if (calls == 1)
			append_string(&sentence, "", "The slowest %s", noun);
		else if (group == groups)
			append_string(&sentence, "", "%zu of the %zu slowest %ss", group->count,
				      calls, noun);
		else
			append_string(&sentence, "; ", "%zu", group->count);
		append_string(&sentence, " ", "%s%s",
			      group->doubtful_ns > group->ns / 2 ? "perhaps " : "",
			      verbs[group->cause]);
		add_culprit(&sentence, profile, timing, calls, *group);
	}
	append_string(&sentence, "", ".");
	return sentence;
}
