/*
 * The detail file, as gmon-detail(5) describes it: a header, then checksummed records, each
 * holding items of one type.  An item is a row of numbers and a row of strings, both counted, so
 * that later versions can add to either.  The enums name the positions; they only ever grow.
 */
#ifndef FORMAT_DETAIL_H
#define FORMAT_DETAIL_H

#include <stdbool.h>

#include "format/sink.h"

#define DETAIL_MAGIC "GMONDTL\n"
#define DETAIL_SUFFIX ".gmon"

enum {
	DETAIL_VERSION = 2,
	DETAIL_MAGIC_SIZE = 8,
	DETAIL_HEADER_SIZE = 12,
	DETAIL_RECORD_HEAD_SIZE = 8, /* type and length */
	DETAIL_CHECKSUM_SIZE = 4,
	DETAIL_LONGEST_STRING = 4096,
	DETAIL_MOST_STRINGS = 4, /* that this version writes or reads in an item */
	DETAIL_MOST_NUMBERS = 32,
};

enum detail_type {
	DETAIL_END,
	DETAIL_PROCESS,
	DETAIL_MODULE,
	DETAIL_THREAD,
	DETAIL_FRAME,
	DETAIL_SAMPLES,
	DETAIL_ARC,
	DETAIL_LOSS,
	DETAIL_EVENT,
	DETAIL_COUNTER,
	DETAIL_SLICE,
	DETAIL_COVERAGE,
	DETAIL_INEXACT,
	DETAIL_IMPORT,
	DETAIL_TIMED,
	DETAIL_BUCKET,
	DETAIL_SLOW_CALL,
	DETAIL_SLOW_STACK,
	DETAIL_HAS_WAITS,
	DETAIL_WAIT_SITE,
	DETAIL_BLAME,
	DETAIL_OPEN_WAIT,
	DETAIL_TYPES
};

enum {
	PROCESS_PID,
	PROCESS_PARENT_PID,
	PROCESS_STARTED_UNIX_NS,
	PROCESS_STARTED_MONOTONIC_NS,
	PROCESS_ELAPSED_NS,
	PROCESS_RATE,
	PROCESS_WALL_CLOCK,
	PROCESS_ENDING,
	PROCESS_SIGNAL,
	PROCESS_CPU_NS,
	PROCESS_SAMPLED_NS,
	PROCESS_PROFILER_NS,
	PROCESS_PAUSED_NS,
	PROCESS_HAS_LOG,
	PROCESS_RANK,		 /* plus one; 0 if it has none */
	PROCESS_CPU_BEFORE_NS,	 /* used before the profile began, by earlier programs too */
	PROCESS_CHILDREN_CPU_NS, /* used by the children that it has waited for */
	PROCESS_HOOK_NS,
	PROCESS_WAS_RESET,
	PROCESS_LEFT_OUT_NS,   /* in a view for `gmon top`, the moment at which its slices start */
	PROCESS_ACHIEVED_RATE, /* stacks taken for each second that was sampled; 0 if unknown */
	PROCESS_RUN,	       /* the id that gmon run gave the run, or 0 */
	PROCESS_RANK_COUNT,    /* in its job; 0 if unknown */
	PROCESS_HAS_MODES,     /* its samples have a cpu_mode */
	PROCESS_MINOR_FAULTS,  /* plus one; 0 if faults were not counted */
	PROCESS_MAJOR_FAULTS,
	PROCESS_PEAK_BYTES,  /* of resident memory; 0 if unknown */
	PROCESS_EXIT_STATUS, /* 0 if unknown */
	PROCESS_ATTACHED,
	PROCESS_AGE_NS,	     /* when it was attached to */
	PROCESS_PLANNING_NS, /* the CPU time of the planners that it started */
	PROCESS_NUMBERS
};
enum { PROCESS_NAME, PROCESS_HOST, PROCESS_COMMAND, PROCESS_STRINGS };

/* Rounding, and system calls of several ticks, take a little off any rate. */
static inline bool detail_rate_falls_short(uint64_t achieved, uint64_t rate)
{
	return achieved > 0 && achieved < rate - rate / 5;
}

enum detail_ending { ENDING_SNAPSHOT, ENDING_EXIT, ENDING_EXEC, ENDING_SIGNAL, ENDING_DETACH };

enum { NOT_ATTACHED, ATTACHED_WITH_KERNEL, ATTACHED_WITHOUT_KERNEL };

enum {
	MODULE_BIAS,
	MODULE_TEXT_LOW,
	MODULE_TEXT_HIGH,
	MODULE_STAND_IN,
	MODULE_LOADED_NS,
	MODULE_UNLOADED_NS,
	MODULE_NUMBERS
};
enum { MODULE_PATH, MODULE_BUILD_ID, MODULE_STRINGS };

enum {
	THREAD_ID,
	THREAD_TID,
	THREAD_STARTED_NS,
	THREAD_ENDED_NS,
	THREAD_CPU_NS,
	THREAD_USER_NS,
	THREAD_KERNEL_NS,
	THREAD_RUNQUEUE_NS,
	THREAD_BLOCKED_NS,
	THREAD_GROUPED, /* how many ended threads of this name it stands for; 0 for one thread */
	THREAD_UNRELIABLE_NS, /* CPU time that samples are known to have misjudged */
	THREAD_NUMBERS
};
enum { THREAD_NAME, THREAD_STRINGS };

enum { FRAME_CALLER, FRAME_MODULE, FRAME_ADDRESS, FRAME_NUMBERS };

/* Where a running thread was.  A fault or an interrupt during a system call is part of the call. */
enum cpu_mode { MODE_UNKNOWN, MODE_USER, MODE_SYSTEM_CALL, MODE_FAULT, MODE_INTERRUPT, CPU_MODES };

enum {
	SAMPLES_THREAD,
	SAMPLES_FRAME,
	SAMPLES_WAITING,
	SAMPLES_COUNT,
	SAMPLES_VARIANCE, /* of the count; 0 means the count itself, as for independent samples */
	SAMPLES_MODE,
	SAMPLES_NUMBERS
};

enum {
	ARC_THREAD,
	ARC_CALLER_MODULE,
	ARC_CALLER_ADDRESS,
	ARC_CALLEE_MODULE,
	ARC_CALLEE_ADDRESS,
	ARC_COUNT,
	ARC_NUMBERS
};

/* What slices hold amounts of.  After the kind come a frame and a mode, or an arc's two ends. */
enum { COUNTER_KIND, COUNTER_VALUES, COUNTER_NUMBERS = COUNTER_VALUES + 4 };

enum counter_kind {
	COUNTER_RUNNING,
	COUNTER_WAITING,
	COUNTER_CALLS,
	COUNTER_HOOK,
	COUNTER_PAUSED,
	COUNTER_WAITED, /* nanoseconds; its number is a blame's id */
	COUNTER_WAITS,	/* how many, likewise */
};

/* What one thread did between two moments.  Its string is amounts; see format/amounts.h. */
enum {
	SLICE_THREAD,
	SLICE_START_NS,
	SLICE_END_NS,
	SLICE_CPU_NS,
	SLICE_USER_NS,
	SLICE_RUNQUEUE_NS,
	SLICE_NUMBERS
};

/* A module whose calls GMON_COUNT asked for.  With a problem, none of them was counted. */
enum {
	COVERAGE_MODULE,
	COVERAGE_FUNCTIONS,
	COVERAGE_EXACT,
	COVERAGE_CODE_BYTES,
	COVERAGE_UNKNOWN_BYTES,
	COVERAGE_NUMBERS
};
enum { COVERAGE_PROBLEM, COVERAGE_STRINGS };

/* A function of such a module whose calls were not all counted; see format/plan.h. */
enum { INEXACT_MODULE, INEXACT_ADDRESS, INEXACT_OBSTACLE, INEXACT_IS_LOWER_BOUND, INEXACT_NUMBERS };

/* An address at which arcs end, and the function of another module that it stands for. */
enum {
	IMPORT_MODULE,
	IMPORT_ADDRESS,
	IMPORT_TARGET_MODULE, /* 0 if the loader was not seen to bind it */
	IMPORT_TARGET_ADDRESS,
	IMPORT_IS_LOWER_BOUND,
	IMPORT_IS_TAKEN,
	IMPORT_NUMBERS
};
enum { IMPORT_NAME, IMPORT_STRINGS };

/* A function whose calls were timed; or with a string, a span's label.  Its other items follow. */
enum {
	TIMED_MODULE,
	TIMED_ADDRESS,
	TIMED_UNFINISHED,
	TIMED_TOTAL_NS,
	TIMED_LONGEST_NS,
	TIMED_STRAY_ENDS,
	TIMED_QUICK_NS, /* of one quick call, which shows what a usual one is made of */
	TIMED_QUICK_BLOCKED_NS,
	TIMED_NUMBERS
};

/* How many of its calls took from so long, up to that and the width. */
enum { BUCKET_LOW_NS, BUCKET_WIDTH_NS, BUCKET_CALLS, BUCKET_NUMBERS };

/* One of its slowest calls.  What running and the run queue leave of it, it was blocked. */
enum {
	SLOW_THREAD,
	SLOW_START_NS,
	SLOW_NS,
	SLOW_CALLER_MODULE,
	SLOW_CALLER_ADDRESS,
	SLOW_HAS_MOVED, /* it began on another thread, so the rest is not known */
	SLOW_RUNNING_NS,
	SLOW_RUNQUEUE_NS,
	SLOW_UNSURE_NS, /* by how much those may be wrong */
	SLOW_FAULTS,
	SLOW_MAJOR_FAULTS,
	SLOW_SLEEPS,
	SLOW_NUMBERS
};

/* A stack that was seen in the slow call before it, and the time that it stands for. */
enum {
	SLOW_STACK_FRAME,
	SLOW_STACK_IS_BLOCKED,
	SLOW_STACK_NS,
	SLOW_STACK_MODE,
	SLOW_STACK_NUMBERS
};

enum wait_type {
	WAIT_MUTEX,
	WAIT_RWLOCK,
	WAIT_CONDITION,
	WAIT_SEMAPHORE,
	WAIT_BARRIER,
	WAIT_JOIN,
	WAIT_FUTEX,
	WAIT_OPENMP_CRITICAL,
	WAIT_OPENMP_LOCK,
	WAIT_OPENMP_BARRIER,
	WAIT_OPENMP_TASKS,
	WAIT_OPENMP_ORDERED,
	WAIT_KINDS
};

/* A stack that waits, and the object if that is a module's variable. */
enum {
	SITE_KIND,
	SITE_MODULE,
	SITE_ADDRESS,
	SITE_FRAME,
	SITE_SET,      /* equal for sites that are known to have used one object; or 0 */
	SITE_IS_TAKEN, /* a semaphore that was posted by a thread that had waited for it too */
	SITE_NUMBERS
};

/*
 * Who ended a wait.  If that thread was itself waiting: at which site, and in the end for whom.  A
 * cause without a site is what it was running.
 */
enum { BLAME_SITE, BLAME_HOLDER, BLAME_HOLDERS_SITE, BLAME_CAUSE, BLAME_TIMED_OUT, BLAME_NUMBERS };

/* A wait that had not ended.  Its time from FROM to UNTIL, and COUNT, are in no slice. */
enum {
	OPEN_WAIT_THREAD,
	OPEN_WAIT_SITE,
	OPEN_WAIT_BEGAN_NS,
	OPEN_WAIT_FROM_NS,
	OPEN_WAIT_UNTIL_NS,
	OPEN_WAIT_COUNT,
	OPEN_WAIT_OWNER, /* the tid of the thread that it is for, or 0 */
	OPEN_WAIT_OWNER_IS_GONE,
	OPEN_WAIT_MAY_END,	       /* it has a deadline, or its owner is in another process */
	OPEN_WAIT_THREADS,	       /* how many the process had */
	OPEN_WAIT_TAKEN_AT,	       /* the frame in which the owner took the lock, or 0 */
	OPEN_WAIT_OWNER_WAITS_FROM_NS, /* or 0 */
	OPEN_WAIT_NUMBERS
};

enum { LOST_COUNT, LOST_NUMBERS };
enum { LOST_NAME, LOST_DESCRIPTION, LOST_STRINGS };

/* An event's first numbers.  What follows depends on its kind. */
enum { EVENT_KIND, EVENT_THREAD, EVENT_TIME_NS, EVENT_VALUES };

enum detail_event {
	EVENT_RUNS,	 /* CPU */
	EVENT_PREEMPTED, /* CPU */
	EVENT_BLOCKS,	 /* CPU */
	EVENT_GAP,	 /* how many switches were lost before this */
	EVENT_MARK,	 /* a string: the label */
	EVENT_SAMPLE,	 /* frame id */
	EVENT_RIVAL,	 /* CPU, pid; a string: the name.  Of no thread */
	EVENT_POLL,	 /* see below */
	EVENT_RUNQUEUE,	 /* the thread's total of time on the run queue */
};

enum {
	POLLED_CPU = EVENT_VALUES,
	POLLED_IS_RUNNABLE,
	POLLED_CPU_NS,
	POLLED_RUNQUEUE_NS,
	POLLED_VOLUNTARY,
	POLLED_PREEMPTIONS,
	POLLED_NUMBERS
};

/* In events, the id of the profiler's own thread. */
enum { DETAIL_SAMPLER_THREAD = 0 };

struct detail_string {
	const void *bytes; /* not terminated */
	size_t size;
};

enum { DETAIL_WRITER_BUFFER_SIZE = 32768 };

/* Signal-safe.  Errors are the sink's. */
struct detail_writer {
	struct sink *sink;
	enum detail_type type;
	size_t used;
	uint8_t record[DETAIL_WRITER_BUFFER_SIZE];
};

/* Begin a file, with its header; or just a run of records, to be copied into one. */
void detail_begin(struct detail_writer *writer, struct sink *sink);
void detail_begin_records(struct detail_writer *writer, struct sink *sink);

/* Strings longer than DETAIL_LONGEST_STRING are cut. */
void detail_put(struct detail_writer *writer, enum detail_type type, const uint64_t *numbers,
		size_t number_count, const struct detail_string *strings, size_t string_count);

/* Hand the items so far to the sink, as a whole record. */
void detail_flush(struct detail_writer *writer);

/* Write the record that marks the file as whole. */
void detail_end(struct detail_writer *writer);

#endif
