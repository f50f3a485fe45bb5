/* The GMON_ settings that are read once, at the start.  Those that name files are read later. */
#ifndef BASE_PROCESS_SETTINGS_H
#define BASE_PROCESS_SETTINGS_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct settings {
	int64_t tick_ns;      /* the kernel's */
	int64_t rate;	      /* samples per second of a thread */
	int64_t period_ns;    /* what a sample stands for */
	int64_t interval_ns;  /* between snapshots, or 0 */
	int64_t max_overhead; /* the percentage of a thread's CPU time that sampling may take */
	enum { KERNEL_TIME_IF_HARMLESS, KERNEL_TIME_ALWAYS, KERNEL_TIME_NEVER } kernel_time;
	int64_t delay_ns, duration_ns; /* of the part of the run that is recorded, or 0 */
	int64_t run_started_at;	       /* since 1970, or 0 unless `gmon run` has said */
	bool starts_paused;
	bool use_perf, timer_only;
	bool sched;
	bool wall_clock;
	bool drop_outside;
	bool verbose;
	bool detail;
	uint64_t run_id; /* or 0 unless `gmon run` has given one */

	/* As it was at the start; see features/detail/detail_directory.h. */
	char detail_directory[PATH_MAX];

	/* The directory that the first LENGTH bytes of that named, by which it can be found again.
	 */
	struct {
		size_t length; /* 0 if it is not followed */
		uint64_t device, inode;
		char link[48]; /* to it, in /proc; or empty */
	} detail_base;
};

extern struct settings settings;

/* Whether GMON_DETAIL asks for a detail file.  Needs no start. */
bool settings_ask_for_detail(void);

/* Whether GMON_COUNT is on, which it also is if it names libraries.  Needs no start. */
bool settings_ask_for_counts(void);

/* Those names, as typed, or NULL. */
const char *settings_counted_libraries(void);

/* Whether GMON_LATENCY names any function.  Needs no start. */
bool settings_ask_for_timing(void);

/* Fill in the settings, with a line for each that is bad.  Needs process_start(). */
void settings_read(void);

/* Whether PATH leads to the directory of DETAIL_BASE. */
bool settings_is_detail_base(const char *path);

#endif
