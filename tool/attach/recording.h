/* What has been seen of one program in one process, in bounded memory. */
#ifndef TOOL_ATTACH_RECORDING_H
#define TOOL_ATTACH_RECORDING_H

#include "tool/attach/unwind.h"
#include "tool/util/index.h"

enum { THREAD_NAME_SIZE = 16 };

struct thread_row {
	uint64_t numbers[THREAD_NUMBERS];
	uint64_t alive_ns; /* of all the threads that it stands for */
	char name[THREAD_NAME_SIZE];
};

struct slice_row {
	uint64_t numbers[SLICE_NUMBERS];
};

/* All zeros is an empty one.  Moments count from its start. */
struct recording {
	uint64_t numbers[PROCESS_NUMBERS];
	char name[THREAD_NAME_SIZE];
	char *command; /* its words, each with its zero */
	size_t command_size;
	uint64_t samples, lost, without_rules, too_deep, switched;
	uint64_t children_left_out;

	LIST(struct thread_row) threads;
	struct index group_names;
	LIST(uint32_t) groups;
	struct index modules;  /* a file; the first is the executable */
	struct index frames;   /* a caller and a module; an address */
	struct index counters; /* a frame; a mode */
	struct index cells;    /* a thread; a round, shifted by THINNINGS */
	LIST(struct slice_row) slices;
	struct index amounts; /* a slice; a counter */
	LIST(uint64_t) counts;
	unsigned thinnings;
};

/* Its id.  The first that is added is the executable. */
uint32_t recording_add_module(struct recording *recording, struct code_file *file);

/* The position of a row for a thread.  Past a limit, those that start later share one by name. */
uint32_t recording_add_thread(struct recording *recording, pid_t tid, const char *name,
			      uint64_t moment);

/* Each ROUND of reading the rings gives a thread a slice, until there are too many. */
void recording_add_sample(struct recording *recording, uint32_t thread, uint64_t round,
			  const struct stack *stack);

/* TIMES is in the order of SLICE_*.  Every round in which THREAD had samples needs this. */
void recording_add_times(struct recording *recording, uint32_t thread, uint64_t round,
			 const uint64_t times[SLICE_NUMBERS]);

/*
 * Make each thread's user and kernel time agree with its samples, which stand for SAMPLE_NS each.
 * Unless it SEES_KERNEL, they may have missed up to MISSED_NS of a thread's user time.
 */
void recording_split_times(struct recording *recording, uint64_t sample_ns, bool sees_kernel,
			   uint64_t missed_ns);

void recording_free(struct recording *recording);

#endif
