/*
 * The module map: every object that has been loaded, kept after it is unloaded.
 *
 * It takes no lock of the loader's, so it cannot hang a fork or a crash.  Every function is
 * signal-safe and needs the profile lock.
 */
#ifndef BASE_PROCESS_MODULES_H
#define BASE_PROCESS_MODULES_H

#include <link.h>

#include "base/process/elf_object.h"

struct module {
	struct elf_object elf;
	const void *link_map;
	uint64_t name_hash;
	size_t path_offset;
	int64_t loaded_at;   /* when it was first seen, on the monotonic clock */
	int64_t unloaded_at; /* 0 while it is loaded */
};

/*
 * An address that keeps its meaning after an unload: a module's id, and the address in its file.
 * Ids count from 1, the executable.  Module 0 is code in no module, at its run-time address.
 */
typedef uint64_t place;

enum { PLACE_ADDRESS_BITS = 48 };

static inline uint32_t place_module(place where)
{
	return (uint32_t)(where >> PLACE_ADDRESS_BITS);
}

static inline uint64_t place_address(place where)
{
	return where & ((UINT64_C(1) << PLACE_ADDRESS_BITS) - 1);
}

void modules_start(const struct elf_object *executable);

/* For a fork child whose parent may have been changing the map. */
void modules_restart(void);

place modules_place(uintptr_t address);

/* The same for a variable of a module that is known already; else 0. */
place modules_place_of_data(uintptr_t address);

/*
 * Bring the map up to date.  If something has been unloaded, first calls SETTLE, which must turn
 * every address that is still waiting into a place.
 */
void modules_refresh(void (*settle)(void));

/* Change the loader's name for a library to one that is no longer.  It stays the same module. */
void modules_rename(struct link_map *library, const char *name);

size_t modules_count(void);
const struct module *modules_at(uint32_t id);
const char *modules_path(const struct module *module);

/*
 * The same before and after a dlclose(): learn the library while it is there, and settle its
 * addresses before another can have them.  The loader's COUNTERS say how much can be skipped.
 */
void modules_refresh_for_unload(void (*settle)(void), struct load_counters counters);

#endif
