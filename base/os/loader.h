/*
 * What the loader knows of the objects that it has loaded.  Before glibc 2.35 the runtime reads the
 * loader's list itself, which lacks what dlmopen() has put in other namespaces.
 */
#ifndef BASE_OS_LOADER_H
#define BASE_OS_LOADER_H

#include "base/os/dynamic.h"
#include "base/os/peek.h"

struct loaded_object {
	uintptr_t start, end;
	uintptr_t eh_frame_header; /* or 0 */
	/* To a peek without copies, it may be that of an earlier load at the same addresses. */
	const struct link_map *link_map;
};

/* Signal-safe, and takes no lock.  PEEK needs copies unless the caller keeps ADDRESS loaded. */
bool loader_find(struct peek *peek, uintptr_t address, struct loaded_object *object);

#endif
