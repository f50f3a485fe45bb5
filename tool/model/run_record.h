/* What gmon run saw of a run from outside, which it stores beside the detail files. */
#ifndef TOOL_MODEL_RUN_RECORD_H
#define TOOL_MODEL_RUN_RECORD_H

#include "tool/model/input.h"

/* The obstacle of a process that is the tool's own. */
#define RUN_OBSTACLE_PLANNING "it made plans for --count, which are kept for later runs"

/* A process of the run.  Moments are nanoseconds since 1970. */
struct seen_process {
	uint64_t pid; /* as the process itself knows it */
	uint64_t first_seen, last_seen;
	uint64_t cpu_ns; /* by then, without its children's */
	bool is_running; /* when the run ended */
	char *name;	 /* of its last program */
	char *obstacle;	 /* why it would leave no profile, or empty */
};

struct run_record {
	uint64_t id; /* as in its detail files; 0 in those of old releases */
	uint64_t started, ended;
	uint64_t cpu_ns; /* the kernel's total for the command and all that descend from it */
	int wait_status; /* the command's; 0 in the records of old releases */
	uint64_t cores;	 /* that gmon could use; likewise */
	char *host;
	LIST(struct seen_process) sightings; /* the command's own process is the first */
};

typedef LIST(struct run_record) run_list;

/* Add INPUT, of kind INPUT_RUN, to RUNS.  Returns NULL, or what is wrong from *OFFSET on. */
const char *run_record_read(run_list *runs, const struct input *input, size_t *offset);

void run_record_write(const struct run_record *run, const char *path);

void run_record_free(struct run_record *run);
void run_records_free(run_list *runs);

#endif
