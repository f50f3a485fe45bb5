#include "tool/diff/words.h"

#include <math.h>
#include <string.h>

#include "tool/diff/kernel_change.h"
#include "tool/diff/waits_change.h"
#include "tool/report/grid.h"

/* A rise in elapsed time is mentioned from so many seconds, and from this share. */
#define LEAST_ELAPSED_RISE 0.1
#define LEAST_ELAPSED_SHARE 0.2

char *diff_quoted(struct printer printer, const char *name)
{
	return printer.as_markdown ? grid_markdown_code(name) : format_string("%s", name);
}

/* As in "12,345", or on the page "12,345.5". */
static char *count_text(struct printer printer, double count)
{
	double tenths = round(10 * count);
	char *text = printer.as_page ? format_string("%.*f", fmod(tenths, 10) != 0, tenths / 10)
				     : format_string("%.0f", count);

	for (int at = (int)strcspn(text, ".") - 3; at > 0; at -= 3) {
		char *longer = format_string("%.*s,%s", at, text, text + at);

		free(text);
		text = longer;
	}
	return text;
}

char *diff_mean_text(const struct series sides[SIDES], enum side side)
{
	return interval_bounded_text(interval_text, sides[side].mean,
				     noise_half_width(sides[side], sides[!side]),
				     sides[side].suspected);
}

/* A row that is there for its calls may rest on a few samples, or none. */
static bool shows_times(const struct change *change)
{
	const struct series *time = change->time;

	return change->is_named || fabs(change->time_change.value) > change->time_change.error ||
	       interval_supports(time[BEFORE].mean, noise_half_width(time[BEFORE], time[AFTER])) ||
	       interval_supports(time[AFTER].mean, noise_half_width(time[AFTER], time[BEFORE]));
}

bool diff_is_split(const struct change *change)
{
	return change->has_cost && change->time_change.value != 0 && shows_times(change);
}

char *diff_time_cell(const struct change *change, enum side side)
{
	if (!shows_times(change))
		return NULL;
	return change->time[side].mean + change->time[side].suspected == 0
		       ? format_string("-")
		       : diff_mean_text(change->time, side);
}

char *diff_change_text(struct estimate change)
{
	return change.value == 0 ? NULL : interval_change_text(change.value, change.error);
}

/* As in "+3.0%", "12x" or "-7". */
char *diff_calls_text(struct printer printer, const struct change *change)
{
	double before = change->calls[BEFORE].mean, after = change->calls[AFTER].mean;
	double ratio = after / before, percent = 100 * (ratio - 1);

	if (!printer.comparison->has_calls || change->lacks_counts || before + after == 0)
		return NULL;
	if (before == after)
		return format_string("=");
	if (before == 0 || after == 0 || fabs(percent) < 0.1) {
		double rise = printer.as_page ? floor(after - before + 0.5) : after - before;
		char *count = count_text(printer, fabs(rise));
		char *text = format_string("%c%s", after > before ? '+' : '-', count);

		free(count);
		return text;
	}
	if (ratio >= 10)
		return format_string("%.0fx", ratio);
	return format_string("%+.*f%%", fabs(percent) < 10 || ratio < 0.01 ? 1 : 0, percent);
}

const char *diff_verdict_text(const struct change *change)
{
	const struct estimate total = change->time_change;

	if (change->verdict != SAME || !change->has_self_changed)
		return verdict_words[change->verdict];
	/* The total has a stricter test, which it may fail though it has moved with the self time.
	 */
	if (fabs(total.value) <= total.error || total.value * change->self_change.value < 0)
		return "same total";
	return total.value > 0 ? "self slower" : "self faster";
}

char *diff_side_text(struct printer printer, enum side side)
{
	const struct comparison *comparison = printer.comparison;
	size_t count = comparison->run_counts[side];
	const struct compared_run *first =
		AT(comparison->runs, side == BEFORE ? 0 : comparison->run_counts[BEFORE]);
	const char *label = comparison->labels[side];
	char *path = diff_quoted(printer, label ? label : first->path);
	char *text =
		count == 1 ? format_string("%s", path)
			   : format_string("%zu runs (%s%s)", count, path,
					   label || first[count - 1].path == first->path ? ""
											 : ", ...");

	free(path);
	return text;
}

string_list diff_runs_sentences(struct printer printer)
{
	const struct series *time = printer.comparison->whole.time;
	char *before = diff_side_text(printer, BEFORE), *after = diff_side_text(printer, AFTER);
	string_list sentences = { 0 };

	PUSH(sentences,
	     format_string("Before: %s. After: %s. ± gives 95%% intervals.", before, after));
	if (printer.comparison->runs.count > SIDES)
		PUSH(sentences,
		     format_string("Figures are means. The whole time varies by %.1f%% from "
				   "run to run.",
				   100 * noise_between_runs(time[BEFORE], time[AFTER])));
	else
		PUSH(sentences, format_string("Run-to-run noise is taken to be %.0f%%; give "
					      "several runs a side to measure it.",
					      100 * ASSUMED_NOISE));
	free(before);
	free(after);
	return sentences;
}

static char *percent_text(const struct series time[SIDES])
{
	if (time[BEFORE].mean == 0)
		return copy_string(NULL, 0);

	double ratio = time[AFTER].mean / time[BEFORE].mean;
	double error = hypot(noise_half_width(time[AFTER], time[BEFORE]),
			     ratio * noise_half_width(time[BEFORE], time[AFTER]));
	char *percent = interval_change_text(100 * (ratio - 1), 100 * error / time[BEFORE].mean);
	char *text = format_string(" (%s%%)", percent);

	free(percent);
	return text;
}

/* As in "from 3 to 7".  Frees BEFORE and AFTER. */
static char *from_to(char *before, char *after, const char *unit)
{
	char *text = format_string("from %s%s to %s%s", before, unit, after, unit);

	free(before);
	free(after);
	return text;
}

char *diff_time_from_to(const struct series time[SIDES])
{
	return from_to(diff_mean_text(time, BEFORE), diff_mean_text(time, AFTER), " s");
}

char *diff_calls_from_to(struct printer printer, const struct series calls[SIDES])
{
	return from_to(count_text(printer, calls[BEFORE].mean),
		       count_text(printer, calls[AFTER].mean), "");
}

static char *whole_verdict_text(const struct comparison *comparison)
{
	const struct change *whole = &comparison->whole;
	enum side more = whole->time_change.value > 0 ? AFTER : BEFORE;
	struct series high = whole->time[more], low = whole->time[!more];

	if (comparison->is_unlike)
		return format_string("not comparable");
	if (whole->verdict == UNDECIDED)
		return format_string("undecided");
	if (whole->verdict != SAME)
		return format_string("%s beyond noise", verdict_words[whole->verdict]);
	if (fabs(whole->time_change.value) <= whole->time_change.error &&
	    !noise_seems_to_exceed(high, low, 1, whole->chances.time))
		return format_string("no change beyond noise");

	size_t runs = noise_runs_needed(high, low, 1, whole->chances.time);

	return runs ? format_string("not yet beyond noise; about %zu runs a side would tell", runs)
		    : format_string("not yet beyond noise; more runs would tell");
}

/* Of the commands, as gmon run timed them; 0 if a run has no record. */
static double mean_elapsed(const struct comparison *comparison, enum side side)
{
	double sum = 0;

	EACH(run, comparison->runs) {
		uint64_t longest = 0;

		EACH(record, run->profile.runs)
			if (record->ended > record->started)
				longest = greater(longest, record->ended - record->started);
		if (longest == 0 || run->profile.range.words)
			return 0;
		sum += run->side == side ? seconds_of(longest) : 0;
	}
	return sum / (double)comparison->run_counts[side];
}

static double mean_runqueue(const struct comparison *comparison, enum side side)
{
	double sum = 0;

	EACH(run, comparison->runs)
		EACH(thread, run->profile.threads)
			if (run->side == side)
				sum += seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]);
	return sum / (double)comparison->run_counts[side];
}

/* A new sleep or wait takes no CPU time, so nothing else would show it, or its cure. */
static void add_elapsed(string_list *sentences, const struct comparison *comparison)
{
	double before = mean_elapsed(comparison, BEFORE), after = mean_elapsed(comparison, AFTER);
	double crowding = mean_runqueue(comparison, AFTER) - mean_runqueue(comparison, BEFORE);
	double unexplained =
		after - before - fmax(0, comparison->whole.time_change.value) - fmax(0, crowding);

	if (!comparison->is_wall_clock && before > 0 &&
	    unexplained > fmax(LEAST_ELAPSED_RISE, LEAST_ELAPSED_SHARE * before))
		PUSH(*sentences,
		     format_string("Elapsed time rose from %.2f s to %.2f s, by more than CPU time "
				   "did; record with --clock wall to compare waiting too.",
				   before, after));
	else if (comparison->waits.count > 0 && before > 0)
		PUSH(*sentences,
		     format_string("Elapsed time went from %.2f s to %.2f s.", before, after));
}

string_list diff_whole_sentences(struct printer printer)
{
	const struct comparison *comparison = printer.comparison;
	const struct change *whole = &comparison->whole;
	bool is_same = whole->calls[BEFORE].mean == whole->calls[AFTER].mean;
	char *time = diff_time_from_to(whole->time), *percent = percent_text(whole->time);
	char *calls = is_same ? count_text(printer, whole->calls[AFTER].mean)
			      : diff_calls_from_to(printer, whole->calls);
	char *verdict = whole_verdict_text(comparison);
	string_list sentences = { 0 };

	PUSH(sentences,
	     format_string("%s time went %s%s: %s.", comparison->is_wall_clock ? "Wall" : "CPU",
			   time, percent, verdict));
	if (comparison->has_calls)
		PUSH(sentences,
		     format_string("Calls %s %s.", is_same ? "stayed at" : "went", calls));
	add_elapsed(&sentences, comparison);
	kernel_change_add_sentences(&sentences, comparison);
	waits_change_add_sentences(&sentences, comparison);
	free(time);
	free(percent);
	free(verdict);
	free(calls);
	EACH(change, comparison->timings)
		PUSH(sentences, diff_percentiles_sentence(printer, change));
	return sentences;
}
