/* Sampled time, how far it may be from the truth, and how to write both. */
#ifndef TOOL_FIGURES_INTERVAL_H
#define TOOL_FIGURES_INTERVAL_H

#include "tool/model/profile.h"

/* A normal variable is within this many standard deviations of its mean 95% of the time. */
#define DEVIATIONS_95 1.96

/* In seconds.  ALL is running and waiting together, and VARIANCE is that of ALL. */
struct time {
	double all, waiting, variance;
	double inherited, inherited_variance; /* the part in no counted call; see inherited.h */
	double suspected;    /* no part of ALL, but it may be, behind a tail call */
	double unsure_calls; /* by how many the count may differ from the calls that took ALL */

	/* Parts of the running time; see kernel_time.h.  KERNEL includes the next two. */
	double kernel, system_call, fault, without_mode;
	double kernel_variance, fault_variance;
};

static inline struct time time_of(const struct sample *sample)
{
	const double seconds = sample->seconds, variance = sample->variance;
	const enum cpu_mode mode = sample->mode;

	return (struct time){ .all = seconds,
			      .waiting = sample->is_waiting ? seconds : 0,
			      .variance = variance,
			      .kernel = mode > MODE_USER ? seconds : 0,
			      .system_call = mode == MODE_SYSTEM_CALL ? seconds : 0,
			      .fault = mode == MODE_FAULT ? seconds : 0,
			      .without_mode =
				      mode == MODE_UNKNOWN && !sample->is_waiting ? seconds : 0,
			      .kernel_variance = mode > MODE_USER ? variance : 0,
			      .fault_variance = mode == MODE_FAULT ? variance : 0 };
}

static inline void time_add(struct time *to, struct time more)
{
	to->all += more.all;
	to->waiting += more.waiting;
	to->variance += more.variance;
	to->kernel += more.kernel;
	to->system_call += more.system_call;
	to->fault += more.fault;
	to->without_mode += more.without_mode;
	to->kernel_variance += more.kernel_variance;
	to->fault_variance += more.fault_variance;
}

/* The part of TIME that is to be divided by the calls. */
static inline struct time time_in_calls(struct time time)
{
	/* The two were summed in different orders. */
	bool has_any = time.all - time.inherited > 1e-9;

	time.all = has_any ? time.all - time.inherited : 0;
	time.variance = has_any ? time.variance - time.inherited_variance : 0;
	return time;
}

static inline bool time_has_per_call(struct time time, uint64_t calls)
{
	return (double)calls > 2 * time.unsure_calls;
}

/* Half the interval of TIME for each of CALLS, where ERROR is that of TIME. */
static inline double time_error_per_call(struct time time, double error, uint64_t calls)
{
	return (error + time.all * time.unsure_calls / (double)calls) /
	       ((double)calls - time.unsure_calls);
}

/* The seconds that one more sample would add to TIME; those of WHOLE's, if TIME has none. */
double interval_sample_seconds(struct time time, struct time whole, uint64_t rate);

/* Half of TIME's 95% interval.  WHOLE is the profile's time, and RATE its rate. */
double interval_half_width(struct time time, struct time whole, uint64_t rate);

/* Each of these returns an allocated text, rounded to the digits that ERROR leaves certain. */

/* As in "1.23 ±0.14", or "<0.016" for a VALUE of 0. */
char *interval_text(double value, double error);

/* The same in the unit that suits it, as in "420 ±90 µs". */
char *interval_duration_text(double seconds, double error);

/* Either of those; but suspected time can only add, so if it exceeds VALUE, as in "<17". */
char *interval_bounded_text(char *(*text)(double, double), double value, double error,
			    double suspected);

/* The same for a difference, as in "+0.40 ±0.16". */
char *interval_change_text(double value, double error);

/* The value alone; with its sign, if IS_SIGNED. */
char *interval_value_text(double value, double error, bool is_signed);

/* PART as a percentage of WHOLE, as in "45%" or "0.8%". */
char *interval_share_text(double part, double error, double whole);

/* Whether VALUE is well above its own ERROR, which takes a dozen samples. */
static inline bool interval_supports(double value, double error)
{
	return error < 0.75 * value;
}

#endif
