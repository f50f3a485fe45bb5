/* The totals of all samples.  Signal-safe; needs the lock unless it says otherwise. */
#ifndef PROFIL_COLLECT_SAMPLES_H
#define PROFIL_COLLECT_SAMPLES_H

#include "base/util/tally.h"
#include "format/detail.h"
#include "profil/sample/thread_state.h"
#include "profil/sample/trace.h"

struct sample_totals {
	struct tally histogram; /* by the bin's address in the image's file */
	uint64_t running, waiting, paused, in_profiler;
	uint64_t stacks;	 /* that were taken for the running ones */
	uint64_t without_caller; /* outside the image, with no caller in it */
};

extern struct sample_totals sample_totals;

/* What one look at a thread stands for. */
struct samples {
	const struct thread *thread;
	enum counter_kind kind;
	struct weight weight;
	uintptr_t bin; /* the address that is charged */
	int64_t moment;
	const struct trace *trace; /* or NULL, once a feature has turned it into a FRAME */
	uint32_t frame;
	enum cpu_mode mode;
};

void samples_add(struct samples *samples);

/* Move samples from one ring, or from every ring, into the totals. */
void samples_collect_thread(struct thread *thread);
void samples_collect(void);

/* Time that the runtime measured itself using.  Needs no lock. */
void samples_add_profiler_time(int64_t ns);

/* That time, and the samples that hit the runtime. */
int64_t samples_profiler_time(void);

/* Start from zero. */
void samples_clear(void);

void samples_start_in_child(void);

#endif
