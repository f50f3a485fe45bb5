/* The result of --fail-over, in words. */
#include <math.h>
#include <string.h>

#include "tool/diff/words.h"

enum { MOST_OBSTACLES_SHOWN = 3 };

static char *subject_text(struct printer printer, const struct change *change)
{
	const struct comparison *comparison = printer.comparison;

	if (change == &comparison->whole)
		return format_string("the whole run");
	if (change == &comparison->chosen && comparison->changes.count != 1)
		return format_string("the chosen functions");
	return diff_quoted(printer,
			   change->display ? change->display : AT(comparison->changes, 0)->display);
}

static void add_hint(char **text, struct printer printer, const char *words, const char *name)
{
	char *quoted = diff_quoted(printer, name);

	append_string(text, "; ", "%s %s", words, quoted);
	free(quoted);
}

/* As in "f: calls went from 3 to 7 (+133%), over the limit of 50%", for figures of STANDING. */
static char *rise_text(struct printer printer, const struct change *change, enum standing standing)
{
	struct limits limits = printer.comparison->limits;
	char *name = subject_text(printer, change), *rises = copy_string(NULL, 0);

	if (change->calls_standing == standing) {
		char *calls = diff_calls_from_to(printer, change->calls);
		char *rise = diff_calls_text(printer, change);

		append_string(&rises, "", "calls went %s (%s), over the limit of %g%%", calls, rise,
			      100 * limits.calls);
		free(calls);
		free(rise);
	}
	if (change->time_standing == standing) {
		char *time = diff_time_from_to(change->time);

		append_string(&rises, ", and ", "time went %s, over the limit of %g%%", time,
			      100 * limits.time);
		free(time);
	}

	char *text = format_string("%s: %s", name, rises);

	if (change->main_caller)
		add_hint(&text, printer, "most of the new calls are from", change->main_caller);
	else if (change->main_part && (change->display || printer.comparison->changes.count > 1))
		add_hint(&text, printer, "most of the rise is in", change->main_part);
	if (change->rises_alike)
		append_string(&text, "; ", "%zu more functions rose alike", change->rises_alike);
	free(name);
	free(rises);
	return text;
}

static string_list failures_of(struct printer printer, size_t most)
{
	const struct change *all = diff_subject(printer.comparison);
	string_list failures = { 0 };
	size_t count = 0;

	if (diff_is_failure(all))
		PUSH(failures, rise_text(printer, all, OVER_LIMIT));
	EACH(change, printer.comparison->changes)
		if (diff_is_failure(change) && ++count <= most)
			PUSH(failures, rise_text(printer, change, OVER_LIMIT));
	EACH(change, printer.comparison->timings)
		if (change->standing == OVER_LIMIT && ++count <= most)
			PUSH(failures, diff_p99_text(printer, change));
	if (count > most)
		PUSH(failures, format_string("and %zu more, which --json lists", count - most));
	return failures;
}

static char *undecided_reason(struct printer printer)
{
	const struct change *change = diff_nearest_undecided(printer.comparison);
	char *text = change ? rise_text(printer, change, MAY_BE_OVER_LIMIT)
			    : diff_p99_text(printer, diff_undecided_p99(printer.comparison));
	size_t runs_needed = diff_runs_needed(printer.comparison);

	if (runs_needed)
		append_string(&text, ", ",
			      "but not beyond noise. About %zu runs a side would settle it.",
			      runs_needed);
	else
		append_string(&text, ", ",
			      "but too narrowly to tell how many more runs would settle it.");
	return text;
}

static char *unjudged_reason(struct printer printer)
{
	const string_list *problems = diff_unjudged(printer.comparison);
	char *text = copy_string(NULL, 0);

	for (size_t i = 0; i < problems->count && i < MOST_OBSTACLES_SHOWN; i++) {
		/* They mostly begin alike. */
		const char *problem = *AT(*problems, i), *colon = strchr(problem, ':');
		bool repeats =
			i > 0 && colon &&
			strncmp(problem, *AT(*problems, 0), (size_t)(colon - problem) + 1) == 0;
		char *quoted = diff_quoted(printer, repeats ? colon + strlen(": ") : problem);

		append_string(&text, ". Also, ", "%s", quoted);
		free(quoted);
	}
	if (problems->count > MOST_OBSTACLES_SHOWN)
		append_string(&text, ". ", "There are %zu more such reasons",
			      problems->count - MOST_OBSTACLES_SHOWN);
	append_string(&text, "", ".");
	return text;
}

static char *passed_reason(const struct comparison *comparison)
{
	const struct change *all = diff_subject(comparison);
	double most = (all->time_change.value + all->time_change.error) / all->time[BEFORE].mean;
	size_t trifles = comparison->gate.trifles;
	char *text = format_string("no limit is exceeded beyond noise.");

	if (trifles)
		append_string(&text, " ", "%zu rise%s too small a part of the run to count.",
			      trifles, trifles == 1 ? " is" : "s are");
	if (comparison->limits.time >= 0 && most > comparison->limits.time)
		append_string(&text, " ",
			      "The noise could hide a rise in time of up to %.0f%%; more runs "
			      "narrow that.",
			      ceil(100 * most));
	if (comparison->limits.p99 >= 0 && !diff_is_surely_within_p99(comparison))
		append_string(&text, " ",
			      "The noise could hide a rise in p99 that is over its limit; more "
			      "runs narrow that.");
	return text;
}

struct gate diff_gate(struct printer printer, size_t most_functions)
{
	switch (printer.comparison->gate.outcome) {
	case GATE_FAILED:
		return (struct gate){ "Failed", .failures = failures_of(printer, most_functions) };
	case GATE_UNDECIDED:
		return (struct gate){ "Undecided", .reason = undecided_reason(printer) };
	case GATE_NOT_JUDGED:
		return (struct gate){ "Not judged", .reason = unjudged_reason(printer) };
	default:
		return (struct gate){ "Passed", .reason = passed_reason(printer.comparison) };
	}
}
