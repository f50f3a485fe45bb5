#include <inttypes.h>
#include <math.h>

#include "tool/report/grid.h"
#include "tool/report/report.h"
#include "tool/util/escape.h"
#include "tool/waits/waits.h"

/* Without --all, a waiter or holder with less of its object's time is left out, and so is an object
 * with less of its group's. */
#define LEAST_SHARE 0.01

/* And so is a group whose time would be shown as 0. */
#define LEAST_SECONDS 0.0005

/* The profiler's CPU time is mentioned from this share, and from so many seconds. */
#define NOTABLE_COST_SHARE 0.15
#define NOTABLE_COST_SECONDS 0.05

const char *waits_group_title(enum wait_group group)
{
	static const char *const titles[WAIT_GROUPS] = {
		"Contention: waiting for what another thread has",
		"Imbalance: waiting for the last thread or task",
		"Idle: waiting for work, or for a thread to end",
	};

	return titles[group];
}

static char *name_with_offset(const struct wait_object *object)
{
	char *words = format_string("%s", object->name);

	if (object->is_variable && object->offset && !object->is_many)
		append_string(&words, "", "+%" PRIu64, object->offset);
	return words;
}

char *waits_object_words(const struct wait_object *object)
{
	char *words = name_with_offset(object);

	if (object->is_variable)
		append_string(&words, " ", "(%s%s)", wait_kind_name(object->kind),
			      object->is_many ? ", several" : "");
	return words;
}

char *waits_party_words(const struct profile *profile, const struct wait_place *place,
			enum wait_ending ending)
{
	static const char *const explanations[] = {
		[ENDED_BY_TIMEOUT] = "nobody: the wait timed out",
		[ENDED_UNSEEN] = "not seen: another process, a signal or a cancellation",
		[ENDED_UNSEEN_AT_LOCK] =
			"not seen: it let go as the wait began, or is another process",
		[ENDED_UNSEEN_IN_TEAM] = "not seen: a thread lost its CPU as the wait began",
		[NOT_ENDED] = "not known: the wait had not ended",
		[NOT_RELEASED] = "not known: the holder had not let go",
	};

	if (place->function == NONE && ending)
		return format_string("%s", explanations[ending]);

	char *words = wait_place_words(profile, place);

	if (ending == NOT_ENDED)
		append_string(&words, ", ", "which was still waiting there");
	if (ending == NOT_RELEASED)
		append_string(&words, ", ", "which took it there and had not let go");
	return words;
}

char *waits_chain_words(const struct profile *profile, const struct wait_chain *chain)
{
	char *cause = wait_place_words(profile, &chain->cause);
	char *name = chain->object ? name_with_offset(chain->object) : NULL;
	char *words = name ? format_string("of which it waited for %s, kept by %s", name, cause)
			   : format_string("of which it ran %s", cause);

	free(name);
	free(cause);
	return words;
}

static char *length_words(double seconds)
{
	return seconds >= 0.9995     ? format_string("%.2f s", seconds)
	       : seconds >= 9.995e-4 ? format_string("%.3g ms", seconds * 1e3)
				     : format_string("%.3g µs", seconds * 1e6);
}

/* Takes WORDS. */
static void print_entry(const char *label, double seconds, double whole, char *words)
{
	printf("  %-9s %9.3f s %4.0f%%  ", label, seconds, 100 * seconds / whole);
	put_text(stdout, words);
	putchar('\n');
	free(words);
}

static bool is_shown(size_t position, size_t most, double seconds, double whole)
{
	return most == SIZE_MAX ||
	       (position < most && (position == 0 || seconds >= LEAST_SHARE * whole));
}

static void print_chains(const struct profile *profile, const struct wait_party *party,
			 double whole, size_t most)
{
	EACH(chain, party->chains) {
		if (!is_shown((size_t)(chain - party->chains.items) + 1, most, chain->seconds,
			      whole))
			break;

		char *words = waits_chain_words(profile, chain);

		print_entry("", chain->seconds, whole, format_string("  %s", words));
		free(words);
	}
}

static void print_parties(const struct profile *profile, const char *label,
			  const party_list *parties, double whole, size_t most)
{
	for (size_t i = 0; i < parties->count; i++, label = "") {
		const struct wait_party *party = AT(*parties, i);

		if (!is_shown(i, most, party->seconds, whole))
			break;
		for (size_t j = 0; j < party->lines.count; j++, label = "") {
			const struct wait_line *line = AT(party->lines, j);

			if (!is_shown(j, most, line->seconds, whole))
				break;
			print_entry(label, line->seconds, whole,
				    waits_party_words(profile, &line->place, party->ending));
		}
		print_chains(profile, party, whole, most);
	}
}

const char *waits_holders_label(enum wait_type kind)
{
	return kind == WAIT_CONDITION || kind == WAIT_SEMAPHORE || kind == WAIT_FUTEX ? "woken by"
	       : kind == WAIT_BARRIER || kind == WAIT_OPENMP_BARRIER		      ? "last came"
	       : kind == WAIT_JOIN || kind == WAIT_OPENMP_TASKS			      ? "for"
										      : "held by";
}

static double share_of_life(const struct wait_row *row)
{
	return row->seconds / fmax(row->thread_seconds, row->seconds);
}

static void print_row(const struct profile *profile, const struct wait_row *row, size_t most)
{
	char *words = waits_object_words(row->object);
	double count = fmax(ceil(row->count), 1);
	char *mean = length_words(row->seconds / count);

	putchar('\n');
	put_text(stdout, words);
	printf("\n  %.3f s in %.0f wait%s of %s: %.0f%% of the time of %" PRIu64 " thread%s\n",
	       row->seconds, count, count == 1 ? "" : "s", mean, 100 * share_of_life(row),
	       row->threads, row->threads == 1 ? "" : "s");
	if (row->waking_seconds >= fmax(LEAST_SHARE * row->seconds, 0.005))
		printf("  and about %.2f s of CPU time to wake them\n", row->waking_seconds);
	print_parties(profile, "waited in", &row->waiters, row->seconds, most);
	print_parties(profile, waits_holders_label(row->object->kind), &row->holders, row->seconds,
		      most);
	free(words);
	free(mean);
}

static void print_group(const struct waits *waits, enum wait_group group, size_t most)
{
	double seconds = 0, left_out = 0;
	size_t count = 0, shown = 0;

	EACH(row, waits->rows)
		seconds += row->group == group ? row->seconds : 0;
	if (seconds == 0 || (seconds < LEAST_SECONDS && most < SIZE_MAX))
		return;

	char *title = format_string("%s (%.3f s)", waits_group_title(group), seconds);

	putchar('\n');
	print_heading(title);
	free(title);
	EACH(row, waits->rows) {
		if (row->group != group)
			continue;
		if (is_shown(count++, most, row->seconds, seconds)) {
			print_row(waits->profile, row, most);
			shown++;
		} else {
			left_out += row->seconds;
		}
	}
	if (shown < count)
		printf("\n%zu more with %.3f s; --all shows them.\n", count - shown, left_out);
}

/* Threads that are idle when a program exits are no news. */
static bool is_news(const struct profile *profile, const struct unfinished_wait *wait)
{
	return wait->owner_tid ||
	       process_of(profile, wait->thread)->numbers[PROCESS_ENDING] != ENDING_EXIT;
}

static void print_unfinished(const struct waits *waits, size_t most)
{
	struct grid grid = { 0 };
	size_t count = 0;

	grid_add_column(&grid, "seconds", COLUMN_NUMBER);
	grid_add_column(&grid, "tid", COLUMN_NUMBER);
	grid_add_column(&grid, "thread", COLUMN_NAME);
	grid_add_column(&grid, "owner", COLUMN_NUMBER);
	grid_add_column(&grid, "waiting for", COLUMN_NAME);
	EACH(wait, waits->unfinished) {
		if ((most < SIZE_MAX && !is_news(waits->profile, wait)) || count++ / 4 >= most)
			continue;

		char *words = waits_object_words(wait->object);
		char *place = wait_place_words(waits->profile, &wait->place);

		grid_put(&grid, format_string("%.3f", wait->seconds));
		grid_put_count(&grid, wait->thread->numbers[THREAD_TID]);
		grid_put(&grid, format_string("%s", wait->thread->name));
		grid_put_count(&grid, wait->owner_tid);
		grid_put(&grid, format_string("%s in %s",
					      wait->object->is_variable
						      ? words
						      : wait_kind_name(wait->object->kind),
					      place));
		free(words);
		free(place);
	}
	if (count == 0) {
		free(grid.columns.items);
		return;
	}
	putchar('\n');
	print_heading("Still waiting when the profile was written");
	grid_print(&grid);
	if (count / 4 >= most && count > 4 * most)
		printf("%zu more; --all shows them.\n", count - 4 * most);
}

static void append_gain(char **verdict, const struct waits *waits, const struct wait_row *row)
{
	char *cores = waits->cores ? format_string("its %" PRIu64 " core%s", waits->cores,
						   waits->cores == 1 ? "" : "s")
				   : format_string("enough cores");

	if (row->gain_seconds < LEAST_SHARE * waits->elapsed)
		append_string(verdict, "  ",
			      "But without those waits, this run would be no shorter on %s.",
			      cores);
	else
		append_string(verdict, "  ",
			      "%s, this run of %.2f s might take about %.2f s on %s, which is "
			      "%.0f%% less.",
			      row->group == GROUP_IMBALANCE
				      ? "If the work before it can be shared evenly"
				      : "Without those waits",
			      waits->elapsed, waits->elapsed - row->gain_seconds, cores,
			      100 * row->gain_seconds / waits->elapsed);
	free(cores);
}

static void print_verdict(const struct waits *waits)
{
	const struct wait_row *worst = NULL;

	EACH(sentence, waits->deadlocks) {
		char *text = as_text(*sentence);

		grid_print_paragraph("%s", text);
		free(text);
	}
	EACH(row, waits->rows)
		worst = worst || row->group == GROUP_IDLE ? worst : row;
	if (waits->deadlocks.count)
		return;
	if (!worst || share_of_life(worst) < LEAST_SHARE) {
		grid_print_paragraph(
			"%s", waits->rows.count ? "Threads lost next to no time to locks and "
						  "barriers.  'gmon report --elapsed' shows what "
						  "runs alone."
						: "No thread waited for another.");
		return;
	}

	char *words = name_with_offset(worst->object), *name = as_text(words);
	char *verdict = format_string("The most time is lost to %s%s.",
				      worst->object->is_variable ? "" : "the ", name);

	if (waits->elapsed > 0)
		append_gain(&verdict, waits, worst);
	grid_print_paragraph("%s", verdict);
	free(verdict);
	free(words);
	free(name);
}

/* A holder or a woken thread that has no CPU makes the others wait too. */
static void print_crowding(const struct profile *profile)
{
	double running = 0, queued = 0;

	EACH(thread, profile->threads) {
		running += thread->is_selected ? seconds_of(thread->numbers[THREAD_CPU_NS]) : 0;
		queued += thread->is_selected ? seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]) : 0;
	}
	if (queued > running / 4 && queued > 0.1)
		grid_print_paragraph(
			"Too few cores were free: threads waited %.2f s for a CPU, which "
			"makes waits longer too.  Any estimate here is for a machine as busy as "
			"that.",
			queued);
}

static void print_own_cost(const struct profile *profile)
{
	double cpu = 0, profiler = 0;

	EACH(process, profile->processes) {
		if (!process->is_selected)
			continue;
		cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
		profiler += seconds_of(process->numbers[PROCESS_PROFILER_NS]);
	}
	if (profiler > NOTABLE_COST_SHARE * cpu && profiler > NOTABLE_COST_SECONDS)
		grid_print_paragraph(
			"Recording took %.0f%% of the CPU time, which changes how often "
			"and how long threads wait.  Time a cure without --waits.",
			100 * profiler / fmax(cpu, profiler));
}

static bool has_closures(const struct waits *waits)
{
	EACH(row, waits->rows)
		EACH(waiter, row->waiters)
			if (wait_place_is_in_closure(waits->profile, &AT(waiter->lines, 0)->place))
				return true;
	return false;
}

static void print_naming_advice(const struct waits *waits)
{
	const struct wait_party *waiter = AT(AT(waits->rows, 0)->waiters, 0);
	uint32_t user = AT(waiter->lines, 0)->place.user;
	char *advice = user == NONE ? NULL : notes_on_name(waits->profile, user);

	if (has_closures(waits))
		grid_print_paragraph(
			"__rust_begin_short_backtrace is a thread's closure, with all that was "
			"inlined into it.  For names and lines, build with -g, or with debug = 1 "
			"in Cargo.toml.");
	if (!advice)
		return;

	char *text = as_text(advice);

	grid_print_paragraph("%s", text);
	free(text);
	free(advice);
}

void waits_print(const struct waits *waits, size_t most)
{
	print_verdict(waits);
	if (waits->rows.count) {
		print_crowding(waits->profile);
		print_own_cost(waits->profile);
		print_naming_advice(waits);
	}
	print_unfinished(waits, most);
	for (enum wait_group group = 0; group < WAIT_GROUPS; group++)
		print_group(waits, group, most);
}
