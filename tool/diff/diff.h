/* Comparing the runs before a change with those after it. */
#ifndef TOOL_DIFF_DIFF_H
#define TOOL_DIFF_DIFF_H

#include "tool/diff/noise.h"
#include "tool/model/selection.h"
#include "tool/report/report.h"

enum side { BEFORE, AFTER, SIDES };

struct compared_run {
	char *path, *program; /* a PROGRAM, or NULL, is for a gmon.out */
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
	GONE
};

struct estimate {
	double value, error; /* half the 95% interval */
};

/* A function, with its clones, in all the runs; or the whole of each run. */
struct change {
	char *name, *display;
	const char *file;
	const struct module *module;
	struct figures *by_run;
	uint32_t number; /* as in CHANGE_OF_FUNCTION, which is not its position once they are judged
			  */
	bool is_chosen, has_inlined_part;
	bool is_unreliable; /* its times are, in some run */
	bool lacks_counts;  /* its module has none in some run */
	bool is_imported;   /* its counts are only of the calls that patched code made */

	/* The rest is from diff_judge().  TIME is total time, or self time if there is none. */
	struct series self[SIDES], time[SIDES], calls[SIDES];
	struct estimate self_change, time_change;
	struct estimate from_calls, from_cost; /* the parts of TIME_CHANGE, if HAS_COST */
	bool has_cost, has_self_changed;
	bool is_root; /* it only stands for the whole run, as _start does */
	enum verdict verdict;
	bool is_over_calls, is_over_time; /* the limits */
};

/* Shares by which a figure may rise; negative for no limit. */
struct limits {
	double calls, time;
};

struct comparison {
	/* Set by the command. */
	LIST(struct compared_run) runs; /* those before come first */
	const char *modules, *functions;
	struct selection selection;
	struct load_options options;
	struct limits limits;
	size_t row_limit;
	bool shows_unchanged;

	size_t run_counts[SIDES];
	bool has_totals, has_calls, is_wall_clock;
	LIST(struct change) changes;
	struct change whole;
	size_t over_limits; /* how many changes are */
	size_t unjudged;    /* how many have a limit on their time, and unreliable times */
	warning_list warnings;
};

extern const char *const verdict_words[];

/* load.c.  OPERANDS are as gmon-diff(1) has them; misuse is blamed on COMMAND. */
struct command;
void diff_add_runs(struct comparison *comparison, const struct command *command, char **operands);

/* Load the runs, and fill in each change's figures.  Fails if they cannot be compared. */
void diff_load(struct comparison *comparison);

/* match.c.  Make a change for each function, and set each run's CHANGE_OF_FUNCTION. */
void diff_match(struct comparison *comparison);

/* judge.c.  Give the verdicts, and keep only the chosen changes. */
void diff_judge(struct comparison *comparison);

enum diff_order { ORDER_CHANGE, ORDER_SELF, ORDER_TOTAL, ORDER_CALLS, ORDER_NAME };
void diff_sort(struct comparison *comparison, enum diff_order order);

void diff_print_text(const struct comparison *comparison, bool as_markdown);
void diff_print_json(const struct comparison *comparison);

#endif
