/*
 * Which of the waits are for one object, or for many of one kind.
 *
 * A variable is known by its address.  Others are known only by the code that uses them: two places
 * use the same kind if the runtime saw them share an object, if one has waited for the other, or if
 * each one's function has waited for the other's.  The same rule joins the elements of an array,
 * and keeps a structure's apart.
 */
#ifndef TOOL_WAITS_OBJECTS_H
#define TOOL_WAITS_OBJECTS_H

#include "tool/waits/places.h"

struct wait_object {
	enum wait_type kind;
	char *name; /* its variable's, or else where it was initialised or first waited for */
	bool is_variable, is_many;
	bool is_lock;	 /* although its kind is no lock's */
	uint64_t offset; /* of the first in that variable */
};

struct wait_objects {
	LIST(struct wait_object) all;
	uint32_t *of_site;
};

struct wait_objects wait_objects_find(struct wait_places *places);
void wait_objects_free(struct wait_objects *objects);

/* Such as "mutex". */
const char *wait_kind_name(enum wait_type kind);

#endif
