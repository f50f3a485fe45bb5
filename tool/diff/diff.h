/* Comparing the runs before a change with those after it. */
#ifndef TOOL_DIFF_DIFF_H
#define TOOL_DIFF_DIFF_H

#include "tool/diff/noise.h"
#include "tool/latency/latency.h"
#include "tool/model/selection.h"
#include "tool/report/report.h"

enum side { BEFORE, AFTER, SIDES };

struct compared_run {
	char *name, *path, *program; /* a PROGRAM, or NULL, is for a gmon.out */
	size_t packed_run;	     /* as for load_run() */
	enum side side;
	struct profile profile;
	uint32_t *change_of_function;
	struct time time; /* of all its samples */
	struct quality quality;
};

enum verdict {
	SAME,
	MORE_CALLS,
	FEWER_CALLS,
	SLOWER_CALLS,
	FASTER_CALLS,
	SLOWER,
	FASTER,
	NEW,
	GONE,
	UNDECIDED /* the same as far as noise shows, but it may be over a limit */
};

/* So few samples may be in any function by luck. */
enum { STRAY_SAMPLES = 3 };

struct estimate {
	double value, error; /* half the 95% interval */
};

/* Of a false alarm, in each direction. */
struct chances {
	double self, time, calls;
};

enum standing { WITHIN_LIMIT, MAY_BE_OVER_LIMIT, OVER_LIMIT };

/* A function, with its clones, in all the runs; or the whole of each run. */
struct change {
	char *name, *display;
	const char *file;
	const struct module *module;
	struct figures *by_run;
	uint32_t number; /* as in CHANGE_OF_FUNCTION; not its position once they are judged */
	bool is_chosen, has_inlined_part;
	bool is_named;			      /* a pattern of --function chose it alone */
	bool is_unreliable;		      /* its times are, in some run */
	bool is_inexact[SIDES], lacks_counts; /* its count is missing or short in some run */
	bool is_imported;	      /* its counts are only of the calls that patched code made */
	const char *uncounted_caller; /* the chief one, if much of its time is from such calls */
	bool may_hide_calls;	      /* a run took its address, and has too few samples to tell */

	/* The rest is from diff_judge().  TIME is total time, or self time if there is none. */
	struct series self[SIDES], time[SIDES], calls[SIDES];
	struct estimate self_change, time_change;
	struct estimate from_calls, from_cost; /* the parts of TIME_CHANGE, if HAS_COST */
	bool has_cost, has_self_changed;
	bool is_root; /* it only stands for the whole run, as _start does */
	enum verdict verdict;
	struct chances chances;

	/* The rest is from diff_apply_limits().  The names are of other functions, or NULL. */
	enum standing calls_standing, time_standing;
	size_t runs_needed;	 /* if it may be over a limit; see noise_runs_needed() */
	const char *follows;	 /* the failure that accounts for its being over a limit */
	const char *main_caller; /* which makes most of its new calls */
	size_t rises_alike;	 /* other functions whose calls have risen with its own */
	const char *main_part;	 /* in which most of its new time is */
};

/* A timed function, or the spans with one label, in all the runs. */
struct timing_change {
	const char *name, *display;
	bool is_missing[SIDES]; /* in some run */
	double calls[SIDES], unfinished[SIDES];
	struct series lengths[LATENCY_PERCENTILES][SIDES]; /* in nanoseconds */
	enum verdict verdicts[LATENCY_PERCENTILES]; /* UNDECIDED if a run has too few calls */
	enum standing standing;			    /* of its p99 */
	size_t runs_needed;
};

/* An object that threads waited for, in all the runs. */
struct waits_change {
	double size; /* of the change, in seconds */
	char *object;
	enum wait_type kind;
	bool is_idle, has_changed;
	double count, thread_seconds;
	struct series seconds[SIDES];
};

/* Shares by which a figure may rise; negative for no limit. */
struct limits {
	double calls, time, p99;
};

enum { STATUSES = 256 };

enum gate_outcome { GATE_PASSED, GATE_FAILED, GATE_UNDECIDED, GATE_NOT_JUDGED };

struct gate_state {
	enum gate_outcome outcome;
	string_list obstacles;		     /* why nothing can be judged */
	string_list gaps;		     /* what cannot be, though the rest may fail */
	size_t failures, undecided, trifles; /* how many changes are */
};

struct comparison {
	/* Set by the command. */
	LIST(struct compared_run) runs; /* those before come first */
	const char *modules, *functions;
	struct selection selection;
	struct load_options options;
	struct limits limits;
	bool allowed_statuses[STATUSES]; /* as a shell reports them */
	double chance_share;	   /* of a false alarm's; 1 unless runs are added between looks */
	const char *labels[SIDES]; /* NULL for the paths */
	size_t row_limit;
	bool shows_unchanged;

	size_t run_counts[SIDES];
	bool has_totals, has_calls, is_wall_clock;
	bool is_unlike; /* the sides did not record the same job */
	LIST(struct change) changes;
	size_t numbers; /* how many changes there were, chosen or not */
	struct change whole;
	struct change chosen; /* the sum of those, if there is a choice */
	LIST(struct timing_change) timings;
	LIST(struct waits_change) waits; /* largest first */
	struct gate_state gate;
	warning_list warnings;
};

extern const char *const verdict_words[];

static inline bool diff_has_limits(const struct comparison *comparison)
{
	return comparison->limits.calls >= 0 || comparison->limits.time >= 0 ||
	       comparison->limits.p99 >= 0;
}

static inline bool diff_has_choice(const struct comparison *comparison)
{
	return comparison->modules || comparison->functions;
}

/* All that the limits apply to. */
static inline const struct change *diff_subject(const struct comparison *comparison)
{
	return diff_has_choice(comparison) ? &comparison->chosen : &comparison->whole;
}

static inline bool diff_has_counts(const struct comparison *comparison, const struct change *change)
{
	return comparison->has_calls && !change->lacks_counts;
}

static inline bool diff_is_absent(const struct change *change, enum side side)
{
	return change->time[side].mean == 0 && change->calls[side].mean == 0;
}

static inline bool diff_is_over(const struct change *change)
{
	return change->calls_standing == OVER_LIMIT || change->time_standing == OVER_LIMIT;
}

static inline bool diff_is_failure(const struct change *change)
{
	return diff_is_over(change) && !change->follows;
}

static inline bool diff_is_undecided(const struct change *change)
{
	return !diff_is_over(change) && (change->calls_standing == MAY_BE_OVER_LIMIT ||
					 change->time_standing == MAY_BE_OVER_LIMIT);
}

/* Why the outcome is GATE_NOT_JUDGED. */
static inline const string_list *diff_unjudged(const struct comparison *comparison)
{
	return comparison->gate.obstacles.count ? &comparison->gate.obstacles
						: &comparison->gate.gaps;
}

/* operands.c.  OPERANDS are as gmon-diff(1) has them; misuse is blamed on COMMAND. */
struct command;
void diff_add_runs(struct comparison *comparison, const struct command *command, char **operands);

/* load.c.  Load the runs, and fill in each change's figures.  Fails if they cannot be compared. */
void diff_load(struct comparison *comparison);

/* match.c.  Make a change for each function, and set each run's CHANGE_OF_FUNCTION. */
void diff_match(struct comparison *comparison);

/* checks.c.  Find the obstacles to comparing the loaded runs, and whether counts can be. */
void diff_check(struct comparison *comparison);
bool diff_lacks_kernel_time(const struct compared_run *run);

/* Add an obstacle, if there are limits. */
void diff_refuse(struct comparison *comparison, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* choose.c.  Mark the chosen changes; and sum them. */
void diff_choose(struct comparison *comparison);
void diff_sum_chosen(struct comparison *comparison);

/* judge.c.  Give the verdicts, keep only the chosen changes, and apply the limits. */
void diff_judge(struct comparison *comparison);

/* gate.c */
void diff_apply_limits(struct comparison *comparison);

/* Whether the change in its calls is too small a part of the run to matter, under LIMIT. */
bool diff_is_trifling_count(const struct comparison *comparison, const struct change *change,
			    double limit);

/* The undecided change that the fewest runs would settle, or NULL. */
const struct change *diff_nearest_undecided(const struct comparison *comparison);

/* Whether SIDE is so surely within LIMIT of the other that runs may end early. */
bool diff_is_below(const struct comparison *comparison, const struct series sides[SIDES],
		   enum side side, double limit);

/* Whether more runs are needless; and the CHANCE_SHARE for asking that after so many PAIRS. */
enum { DIFF_FIRST_LOOK = 3 };
bool diff_is_settled(const struct comparison *comparison);
double diff_chance_share(size_t pairs);

/* percentiles.c.  Fill in TIMINGS; apply the limit; ask whether more runs could break it. */
void diff_compare_percentiles(struct comparison *comparison);
void diff_limit_p99(struct comparison *comparison);
bool diff_is_surely_within_p99(const struct comparison *comparison);

/* The first whose p99 is undecided, or NULL; and the runs that would settle what is, or 0. */
const struct timing_change *diff_undecided_p99(const struct comparison *comparison);
size_t diff_runs_needed(const struct comparison *comparison);

/* causes.c.  Of the changes that are over a limit, find those that only follow from another. */
void diff_find_causes(struct comparison *comparison);

enum diff_order { ORDER_CHANGE, ORDER_SELF, ORDER_TOTAL, ORDER_CALLS, ORDER_NAME };
void diff_sort(struct comparison *comparison, enum diff_order order);

void diff_print_text(const struct comparison *comparison, bool as_markdown);
void diff_print_json(const struct comparison *comparison);

#endif
