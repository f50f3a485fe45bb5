/* Where in the program's own code a stack waits or wakes. */
#ifndef TOOL_WAITS_PLACES_H
#define TOOL_WAITS_PLACES_H

#include "tool/model/own_code.h"

struct wait_place {
	/* The innermost function of the program's own, or failing that of the platform; or NONE. */
	uint32_t function;
	struct line line;
	struct location call;
	/* The same, past the program's own wrappers of locks, such as Mutex::Lock(). */
	uint32_t user;
	struct line users_line;
	struct location users_call;
	uint32_t caller; /* the function of the program's own that has called USER, or NONE */
	bool is_in_lock, is_in_barrier; /* by the names of the functions that it has called */
};

/* Start with { { profile } }. */
struct wait_places {
	struct own_code code;
	struct index frames;
	LIST(struct wait_place) known;
};

/* FRAME may be NONE.  A thread that is joined goes by its OUTERMOST function. */
struct wait_place wait_place_of(struct wait_places *places, uint32_t frame, bool outermost);

/* Where OPEN's lock was taken.  Its function is NONE unless that is in the program's own code. */
struct wait_place wait_place_of_taking(struct wait_places *places, const struct open_wait *open);

/* PLACE's caller, if PLACE may be one of its steps: taking a resource, or returning it; or NONE. */
uint32_t wait_place_resource_user(const struct profile *profile, const struct wait_place *place);

/* Whether that is the standard library's function into which a Rust thread's closure is inlined. */
bool wait_place_is_in_closure(const struct profile *profile, const struct wait_place *place);

/* Such as "Lock < get (db.cc:12)", allocated. */
char *wait_place_words(const struct profile *profile, const struct wait_place *place);

void wait_places_free(struct wait_places *places);

#endif
