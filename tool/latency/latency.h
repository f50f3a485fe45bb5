/* How long timed calls took, over the selected processes, and why the slowest were slow. */
#ifndef TOOL_LATENCY_LATENCY_H
#define TOOL_LATENCY_LATENCY_H

#include "tool/model/naming.h"
#include "tool/util/json.h"

enum cause { CAUSE_WORK, CAUSE_FAULTS, CAUSE_BLOCKED, CAUSE_RUNQUEUE, CAUSE_UNKNOWN, CAUSES };

/* "more work" and so on; NULL for the last. */
extern const char *const latency_cause_names[CAUSES];

/* The samples in a slow call that had the same functions on their stacks. */
struct call_stack {
	double ns;
	bool is_blocked;
	LIST(uint32_t) functions; /* innermost first, out to the timed one or the span's */
};

/* A function that a slow call made far more calls of than others do. */
struct busy_callee {
	uint32_t function;
	double calls, usual_calls;
};

struct explained_call {
	const struct slow_call *call; /* its thread, and the file's numbers */
	const struct timed_calls *timed;
	uint64_t start, ns; /* the start counts as --from does */
	uint64_t running_ns, runqueue_ns, blocked_ns;
	bool is_split;	  /* false if it moved between threads */
	bool is_rough;	  /* the parts may be wrong by over a fifth of it */
	bool is_doubtful; /* by over half */
	bool is_usual;	  /* it ran, and for hardly longer than the median of several */
	enum cause cause;
	struct level caller;
	uint32_t inside;		  /* a function, or NONE */
	char *rival;			  /* who had the CPU for longest, or NULL */
	LIST(struct call_stack) stacks;	  /* the largest first */
	LIST(struct busy_callee) callees; /* the same */
};

/* A function, or the spans with one label. */
struct timing {
	uint32_t function; /* NONE for spans */
	const char *label;
	uint64_t calls, unfinished, stray_ends, longest_ns;
	double total_ns;
	bucket_list buckets;		     /* the shortest first */
	LIST(struct explained_call) slowest; /* the longest first */
};

/* The one with the longest call first. */
typedef LIST(struct timing) timing_list;

struct percentile {
	const char *key, *heading;
	double share;
};

enum { LATENCY_P99 = 2, LATENCY_PERCENTILES = 4 };

extern const struct percentile latency_percentiles[LATENCY_PERCENTILES];

/* The counts and lengths alone, with no slow calls.  This may add functions to PROFILE. */
timing_list latency_sum(struct profile *profile);

/*
 * The same with the slow calls that are in the selected threads and range.  Needs
 * summary_resolve(); the callees need KEEP_SLICES, and the rivals KEEP_EVENTS.
 */
timing_list latency_explain(struct profile *profile);

/* Whether PATTERNS, as for -f, is NULL or takes it. */
bool latency_is_named(const struct profile *profile, const struct timing *timing,
		      const char *patterns);

void latency_free(timing_list *timings);

/* The length of TIMING's call that has RANK, from 1; and that which SHARE do not exceed. */
double latency_at_rank(const struct timing *timing, double rank);
double latency_percentile(const struct timing *timing, double share);

/* TIMING's histogram in a few dozen rows with round bounds, empty ones too.  Free its items. */
bucket_list latency_rows(const struct timing *timing);

/* In causes.c and callees.c, for latency_explain(). */
void latency_find_causes(struct profile *profile, timing_list *timings);
void latency_find_callees(const struct profile *profile, struct timing *timing);

/* The name for people.  The rest are allocated. */
const char *latency_name(const struct profile *profile, const struct timing *timing);
char *latency_length(double ns);

/* Its length and cause, and then lines on where it came from, its parts, stacks and callees. */
string_list latency_describe_call(const struct profile *profile, const struct explained_call *call);

/* One sentence on the ten slowest calls. */
char *latency_conclude(const struct profile *profile, const struct timing *timing);

/* Each shows up to SHOWN slow calls of each.  The second writes the member "functions". */
void latency_print(const struct profile *profile, const timing_list *timings, size_t shown);
void latency_put_json(struct json *json, const struct profile *profile, const timing_list *timings,
		      size_t shown);

/* Just the members "cause", "inside" and "rival", for an export. */
void latency_put_cause(struct json *json, const struct profile *profile,
		       const struct explained_call *call);

#endif
