/* One process that is being sampled from outside: its code, its threads and the kernel's clocks. */
#ifndef TOOL_ATTACH_TARGET_H
#define TOOL_ATTACH_TARGET_H

#include "tool/attach/recording.h"

/* The stretch of the monotonic clock whose records are being read. */
struct round {
	uint64_t number, start, end;
};

struct task {
	pid_t tid;
	char name[THREAD_NAME_SIZE];
	uint64_t began, cut_at, counted_at;
	struct proc_clocks counted;  /* the kernel's, as far as they are in slices */
	uint64_t user_ns, kernel_ns; /* what samples stand for since COUNTED_AT */
	bool has_samples;	     /* since CUT_AT */
	uint32_t row;		     /* NONE until it has something to show */
	uint64_t *events;	     /* by ring, the one whose samples count; or NULL */
	unsigned misses;	     /* of readings in a row */
};

struct target {
	pid_t pid;
	bool was_named, has_perf_map;
	struct address_space space;
	struct code_file *executable;
	LIST(struct task) tasks; /* the living */
	struct index tids;
	LIST(uint32_t) positions; /* by tid, or NONE */
	size_t next_polled;

	struct recording recording;
	uint64_t began;
	struct proc_stat first, last;
	LIST(struct earlier_child {
		pid_t pid;
		struct proc_stat first;
	}) children;
	uint64_t first_cpu_ns, last_cpu_ns;
};

/* Learn its code from /proc. */
void target_read_mappings(struct target *target);

/* Start its recording at MOMENT.  One that IS_NEW has just been forked, with its clocks at 0. */
void target_begin(struct target *target, uint64_t moment, bool is_new);

/* NULL if it has no such thread. */
struct task *target_task(const struct target *target, pid_t tid);

/* With a null NAME it has run unseen, so its name and clocks are read from /proc. */
struct task *target_add_task(struct target *target, pid_t tid, const char *name, uint64_t moment);

/* The others may move. */
void target_end_task(struct target *target, struct task *task, struct round round);

/* STACK stands for NS that the clocks have not shown.  It is in the profile if it IS_KEPT. */
void target_add_sample(struct target *target, struct task *task, struct round round,
		       const struct stack *stack, uint64_t ns, bool is_kept);

/* Give a slice to each thread that had samples, and to some others, or to ALL. */
void target_read_clocks(struct target *target, struct round round, bool all);

/* End its threads, and complete its recording, which must have its rate by then. */
void target_end(struct target *target, struct round round, enum detail_ending ending);

void target_free(struct target *target);

#endif
