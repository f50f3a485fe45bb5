/* A profile's waits for other threads, summed by object as `gmon waits` shows them. */
#ifndef TOOL_WAITS_WAITS_H
#define TOOL_WAITS_WAITS_H

#include "tool/util/json.h"
#include "tool/waits/objects.h"

enum wait_group { GROUP_CONTENTION, GROUP_IMBALANCE, GROUP_IDLE, WAIT_GROUPS };

enum wait_ending {
	ENDED_BY_CODE,
	ENDED_BY_TIMEOUT,
	ENDED_UNSEEN,
	ENDED_UNSEEN_AT_LOCK, /* an unlock is recorded only if it finds a waiter there already */
	ENDED_UNSEEN_IN_TEAM, /* the same holds for the making or end of an OpenMP task */
	NOT_ENDED,
	NOT_RELEASED, /* NOT_ENDED, with the place at which the holder took the lock */
};

/* Each of the structures that are sorted, largest first, begins with its seconds. */
struct wait_line {
	double seconds;
	struct wait_place place;
};

/* A part of a holder's time in which it was itself waiting, or without an OBJECT, running. */
struct wait_chain {
	double seconds;
	const struct wait_object *object;
	struct wait_place cause; /* the code at the end of the chain */
};

/* A function that waited, or that held the object or woke the waiters. */
struct wait_party {
	double seconds;
	const char *name;
	enum wait_ending ending;
	LIST(struct wait_line) lines; /* at least one */
	LIST(struct wait_chain) chains;
};

typedef LIST(struct wait_party) party_list;

struct wait_row {
	double seconds, count;
	const struct wait_object *object;
	enum wait_group group;
	uint64_t threads;	/* that waited */
	double thread_seconds;	/* that those lived */
	double waking_seconds;	/* CPU time that was sampled in the calls that woke them */
	double gain_seconds;	/* of elapsed time, that a cure might save */
	double woken_seconds;	/* of the waits that code was seen to end */
	double turn_seconds[2]; /* of those, where waiters also wake; and where their callers do */
	party_list waiters, holders;
};

/* A wait that had not ended when the profile was written. */
struct unfinished_wait {
	double seconds;
	const struct thread *thread;
	const struct wait_object *object;
	struct wait_place place;
	uint64_t owner_tid;	    /* of the thread that it is for, or 0 */
	const struct thread *owner; /* or NULL */
	struct wait_place taken;    /* where that took the lock; its function may be NONE */
	const struct open_wait *record;
	bool is_deadlocked;
};

/* Whom one of profile->waits.blames is charged to. */
struct wait_charge {
	double seconds;
	struct wait_place waiter, holder;
	bool is_for_thread; /* HOLDER is the function of a thread that was joined, without a line */
	enum wait_ending ending;
	struct wait_chain chain; /* if that has seconds */
};

struct waits {
	struct profile *profile;
	struct wait_objects objects;
	LIST(struct wait_row) rows;
	uint32_t *row_of_blame;	     /* for each of profile->waits.blames; NONE if it has no time */
	struct wait_charge *charges; /* likewise; known for those that have time */
	LIST(struct unfinished_wait) unfinished;
	string_list deadlocks; /* a sentence each */
	double elapsed;	       /* 0 if the gains are not known */
	uint64_t cores;	       /* that the run could use; 0 if unknown */
};

/* Needs summary_resolve().  This may add functions after those that a summary knows. */
struct waits waits_sum(struct profile *profile);
void waits_free(struct waits *waits);

/* A part of waits_sum().  Returns, by open wait, that of its owner or NONE; allocated. */
uint32_t *waits_find_unfinished(struct waits *waits, struct wait_places *places);

/* OBJECT's name with its kind, such as "table_lock (mutex)"; allocated. */
char *waits_object_words(const struct wait_object *object);

const char *waits_group_title(enum wait_group group);
const char *waits_holders_label(enum wait_type kind);

/* Of a waiter or a holder, and of a chain; allocated. */
char *waits_party_words(const struct profile *profile, const struct wait_place *place,
			enum wait_ending ending);
char *waits_chain_words(const struct profile *profile, const struct wait_chain *chain);

/* Shows at most MOST rows of each group, and as many waiters and holders of each. */
void waits_print(const struct waits *waits, size_t most);

/* The members "waits", "unfinished" and "deadlocks" of an object that is open. */
void waits_put_json(struct json *json, const struct waits *waits);

/* For the structures above. */
int waits_compare_seconds(const void *left, const void *right);

#endif
