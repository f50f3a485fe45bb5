/* The parts of gmon report. */
#ifndef TOOL_REPORT_REPORT_H
#define TOOL_REPORT_REPORT_H

#include "tool/figures/concurrency.h"
#include "tool/figures/table.h"
#include "tool/model/own_code.h"
#include "tool/report/grid.h"
#include "tool/report/idle.h"
#include "tool/report/spread.h"
#include "tool/util/warnings.h"

/* The selected processes' clocks, summed, in seconds.  UNPROFILED is no part of CPU. */
struct balance {
	double cpu, sampled, profiler, paused, unexplained, unprofiled;
	double kernel; /* the part of UNEXPLAINED that was in the kernel, where no sample may be */
};

/* How far a profile's figures can be trusted. */
struct quality {
	struct balance balance;
	bool has_exact_calls;
	double unreliable;	/* CPU seconds */
	double unsampled;	/* of the selected threads, where only user code was sampled */
	uint64_t achieved_rate; /* 0 if it is not known */
	double cut_share;	/* of the samples, whose stack ended early */
	double hook_seconds, hook_error; /* for each call; 0 if the run does not show it */
};

struct report {
	struct profile profile;
	struct summary summary;
	size_t function_count; /* in the sums; looking at inlined code adds more */
	struct own_code own_code;
	struct spinning spinning;
	row_list rows;
	struct quality quality;
	warning_list warnings;
	uint32_t main_program; /* the module of the process that used the most CPU time */

	struct concurrency concurrency; /* all zeros unless it is to be shown */
	bool is_by_elapsed;
	sample_list elapsed_samples; /* the profile's, each with its share of elapsed time */
	struct summary elapsed;	     /* of those */

	struct idle idle; /* empty if they are ranked like the others */
	struct groups groups;
	struct spread *spreads; /* by function; NULL without --by */

	bool is_screen;
	size_t limit; /* of rows, as text; on the screen, 0 for those that are supported and fit */
	const char *modules;
	enum sort_key sort_key;
	bool by_line, is_by_thread, is_by_function;
	bool with_arcs; /* in JSON */
};

static inline bool report_has_totals(const struct report *report)
{
	return !report->profile.is_plain && !report->by_line;
}

/* The samples that the first screen ranks, their sums, and the seconds that its shares are of. */
static inline const sample_list *report_samples(const struct report *report)
{
	return report->is_by_elapsed ? &report->elapsed_samples : &report->profile.samples;
}

static inline const struct summary *report_summary(const struct report *report)
{
	return report->is_by_elapsed ? &report->elapsed : &report->summary;
}

static inline double report_whole(const struct report *report)
{
	return report->is_by_elapsed ? report->concurrency.elapsed : report->summary.time.all;
}

/* Half the 95% interval of TIME. */
static inline double report_error(const struct report *report, struct time time)
{
	return interval_half_width(time, report->summary.time, report->profile.rate);
}

static inline bool report_supports(const struct report *report, struct time time)
{
	return interval_supports(time.all, report_error(report, time));
}

/* A line's calls are those that it made, of which any may have been missed. */
static inline bool report_has_lower_bound(const struct report *report, const struct row *row)
{
	return report->by_line ? row->module->coverage.inexact.count > 0
			       : exactness_of(&report->profile, row->function) != CALLS_EXACT;
}

/* The callee's figures, for the calls that one caller made. */
static inline struct figures edge_figures(const struct edge *edge)
{
	return (struct figures){ .self = edge->self, .total = edge->total, .calls = edge->calls };
}

/* The figure whose spread ranks the rows, and is shown as text. */
static inline enum measure report_measure(const struct report *report)
{
	return report->sort_key == SORT_CALLS	? MEASURE_CALLS
	       : report->sort_key == SORT_TOTAL ? MEASURE_TOTAL
						: MEASURE_SELF;
}

enum idle_treatment { IDLE_RANKED, IDLE_FOUND, IDLE_DROPPED, IDLE_AND_JOINS_DROPPED };

/* sum.c.  Fill in the sums, quality and warnings of REPORT, whose profile has been resolved. */
void report_sum(struct report *report, enum idle_treatment idle);

/* Free those, and its rows; but not its profile, nor what --by adds. */
void report_free(struct report *report);

/* quality.c.  HAS_ALL_THREADS says that SUMMARY has every call of the selected processes. */
struct quality quality_of(const struct profile *profile, const struct summary *summary,
			  bool has_all_threads);
void quality_add_warnings(struct report *report);

/* The rate at which stacks were really taken, as in "250 Hz"; allocated. */
char *quality_rate(const struct report *report);

/* Smaller shares of the time go unmentioned above the table. */
#define LEAST_MENTIONED_SHARE 0.005

/* What the text and the page say above their tables.  Each is allocated, or NULL if not notable. */
struct remarks {
	char *unprofiled, *misjudged, *cut_stacks; /* whole sentences */
	char *balance, *hook_cost;
};

/* MARK is what the table puts beside a function whose times are unreliable. */
struct remarks quality_remarks(const struct report *report, const char *mark);

/* Sentences on how many functions --count could count. */
string_list quality_coverage(const struct report *report);

/* cells.c: each returns an allocated text for a grid, or NULL. */
char *cell_seconds(const struct report *report, struct time time);
char *cell_share(const struct report *report, struct time time);
char *cell_calls(uint64_t calls, enum exactness exactness);
char *cell_per_call(const struct report *report, struct time time, uint64_t calls);
char *cell_name(const struct report *report, const char *before, uint32_t function);

/* Two columns for the part of a time that was in the kernel, and a row's cells for them. */
void cells_add_kernel_columns(struct grid *grid);
void cells_put_kernel_time(struct grid *grid, const struct report *report, struct time time);

/* scaling.c.  Fill in the concurrency and the elapsed times, if REPORT shows them. */
void scaling_measure(struct report *report);
string_list scaling_sentences(const struct report *report);
void scaling_put_json(struct json *json, const struct concurrency *run);

/* A sentence if RUN was mostly serial, allocated; or NULL. */
char *scaling_mention(const struct concurrency *run);

/* heading.c */
const char *heading_title(const struct report *report);
string_list heading_sentences(struct report *report);

/* notes.c.  Sentences on the first of COUNT ROWS, the most useful first. */
string_list notes_on_rows(struct report *report, const struct row *rows, size_t count);

/* How to get a name for FUNCTION if its file is stripped, allocated; else NULL. */
char *notes_on_name(const struct profile *profile, uint32_t function);

/* screen_rows.c.  All the rows that the first screen may show, in order. */
row_list screen_rows(struct report *report);

/* This one says the warnings too. */
void report_print_screen(struct report *report);
void report_print_text(struct report *report);
void report_print_graph(const struct report *report);
void report_print_json(const struct report *report);
void report_put_warnings(struct json *json, const warning_list *warnings);

/* VALUE to four digits, which is more than any interval supports; or null. */
void report_put_estimate(struct json *json, const char *key, double value, bool is_known);

#endif
