/* The part of sampled time that was in the kernel, and the processes' page faults and memory. */
#ifndef TOOL_FIGURES_KERNEL_TIME_H
#define TOOL_FIGURES_KERNEL_TIME_H

#include "tool/figures/interval.h"
#include "tool/util/json.h"

/* A smaller share of the whole time gets no column, and a smaller one of a row's no tag. */
#define KERNEL_LEAST_SHOWN_SHARE 0.01
#define KERNEL_LEAST_TAGGED_SHARE 0.2

/* Nor do a few ticks, which any program's start may take. */
#define KERNEL_LEAST_SECONDS 0.015

/* Older files do not tell the kernel's time apart, nor do threads whose calls go unsampled. */
static inline bool kernel_time_is_known(const struct profile *profile, struct time time)
{
	return profile->has_modes && time.without_mode == 0;
}

/* The part of TIME in the kernel, and the part of that in page faults, each with its variance. */
static inline struct time time_in_kernel(struct time time)
{
	return (struct time){ .all = time.kernel, .variance = time.kernel_variance };
}

static inline struct time time_in_faults(struct time time)
{
	return (struct time){ .all = time.fault, .variance = time.fault_variance };
}

/* Whether tables of a profile whose time is WHOLE have a column for its PART, as from those two. */
static inline bool kernel_time_is_shown(struct time part, struct time whole)
{
	return part.all >= KERNEL_LEAST_SECONDS &&
	       part.all >= KERNEL_LEAST_SHOWN_SHARE * (whole.all - whole.waiting);
}

/* The seconds of TIME in MODE.  MODE_USER has all that are not known to be the kernel's. */
double time_in_mode(struct time time, enum cpu_mode mode);

/* By mode, as in "page fault". */
extern const char *const cpu_mode_names[CPU_MODES];

/* Only ticks see the kernel, whatever the profile's rate.  A file does not say how many come. */
static inline uint64_t kernel_time_rate(const struct profile *profile)
{
	enum { USUAL_TICK_RATE = 250 };

	return lesser(profile->rate, USUAL_TICK_RATE);
}

/* Half the 95% interval of PART, as from those two, in a profile whose time is WHOLE. */
double kernel_time_error(const struct profile *profile, struct time part, struct time whole);

/* As in "64% page faults", if that is much of TIME.  Allocated, or NULL. */
char *kernel_time_tag(const struct profile *profile, struct time time, struct time whole);

/* kernel_seconds, fault_seconds and their errors, each after PREFIX; null unless IS_KNOWN. */
void kernel_time_put_json(struct json *json, const char *prefix, const struct profile *profile,
			  struct time time, struct time whole, bool is_known);

/* Of the selected processes.  Nothing is known of only some threads, or of a part of the run. */
struct memory_use {
	bool has_faults;
	uint64_t minor_faults, major_faults;
	uint64_t peak_bytes; /* of the largest; 0 if it is not known */
	size_t processes;
};

struct memory_use memory_use_of(const struct profile *profile);
void memory_use_put_json(struct json *json, const char *key, struct memory_use use);

/* As in "66.2 MiB".  Allocated. */
char *memory_size_text(double bytes);

/* Each returns an allocated line, or NULL if it would have nothing to say. */

/* As in "Kernel time 1.4 ±0.2 s, 71% of CPU time (page faults 64%, system calls 7%)." */
char *kernel_time_sentence(const struct profile *profile, struct time whole);

/* As in "Memory: peak 66.2 MiB, 491,520 page faults (0 major)." */
char *memory_use_sentence(struct memory_use use);

#endif
