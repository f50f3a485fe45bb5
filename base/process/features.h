/*
 * The one way from the core to the optional features, which are in features/.  The core calls each
 * hook of the features that are on, in the order of features/list.c.  Any hook may be NULL.
 *
 * A hook is called with the profile lock, and must be signal-safe, unless it says otherwise.
 */
#ifndef BASE_PROCESS_FEATURES_H
#define BASE_PROCESS_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

struct calls;	      /* libgmon/output/call_totals.h */
struct detail_writer; /* format/detail.h */
struct samples;	      /* profil/collect/samples.h */
struct thread;	      /* base/process/threads.h */

/* The sampler makes a round each time that it wakes.  A request is a signal from `gmon ctl`. */
enum occurrence { SAMPLER_BEGINS, SAMPLER_WAKES, SAMPLER_ENDS, ROUND_ENDS, REQUEST_COMES };

struct feature {
	/* Starting.  The first two are called once, and need not be signal-safe. */
	void (*start)(void);		    /* before any thread is registered */
	void (*after_start)(void);	    /* unlocked, before any session */
	void (*start_in_child)(void);	    /* unlocked; for what PER_PROCESS cannot do */
	void (*reset)(void);		    /* the profile starts from zero */
	void (*set_counting)(bool enabled); /* locked or not */

	/* Threads.  The first is locked only for a thread that is not the caller. */
	void (*begin_thread)(struct thread *thread, bool is_caller);
	void (*pause_thread)(bool paused);	     /* the caller; unlocked */
	void (*flush_thread)(struct thread *thread); /* before a write, a reset or its end */
	void (*end_thread)(struct thread *thread);   /* it is gone; its last data are taken next */
	void (*free_thread)(struct thread *thread);  /* its record will not be reused */

	/* Rounds. */
	void (*refresh)(void); /* before samples are taken, now and then and for each write */
	void (*round)(void);   /* after that, in each round */
	void (*between_rounds)(enum occurrence what); /* unlocked, so it may use the disk */
	void (*adjust_sleep)(int64_t *ns);	      /* until the next round; unlocked */

	/* Data on their way to the totals.  The first ends call_totals_drain(). */
	void (*drain_thread)(const struct thread *thread, int64_t cpu_ns, int64_t now);
	void (*add_calls)(struct calls *calls);
	void (*add_samples)(struct samples *samples);

	/* For current_write.  All have the writer's lock, and only the first the profile lock. */
	void (*copy)(void);
	void (*write)(void);
	void (*retract)(void); /* remove what periodic writes have left */

	/* Add to the detail file, after its modules, threads and frames. */
	void (*put_items)(struct detail_writer *writer);
};

/* Those that are on, and then NULL.  With plain -pg it is empty. */
extern const struct feature *_Atomic features[16];

#define FEATURES_CALL(hook, ...)                                                                   \
	for (const struct feature *_Atomic *each = features; *each; each++)                        \
	(*each)->hook ? (*each)->hook(__VA_ARGS__) : (void)0

/* More that the core can do.  A feature asks for it in its start hook. */
extern struct features_want {
	bool stacks;	      /* whole, in each sample */
	bool cpu_modes;	      /* in each sample */
	bool usage;	      /* all of each thread's, and not only its CPU time */
	bool sampler;	      /* from the start */
	bool writer_at_reset; /* the writer's lock, for the reset hook */
	bool file_per_rank;   /* gmon.out.<rank>, in an MPI job */
} features_want;

/* In features/list.c.  Turn on those that the settings ask for.  Needs the lock. */
void features_start(void);

/* Also there.  Begin a session for a program without -pg, if a feature is asked for. */
void features_begin_session_if_asked(void);

#endif
