/* The state of reading one detail file, and turning the file's ids into positions in the profile.
 */
#ifndef TOOL_LOAD_LOADER_H
#define TOOL_LOAD_LOADER_H

#include "tool/load/counters.h"
#include "tool/model/profile.h"

#define CORRUPT ", so the file is corrupt"

/* Keeps sums of times from overflowing; it is over a century. */
#define LATEST_TIME (UINT64_C(1) << 62)

struct loader {
	struct profile *profile;
	uint32_t process; /* NONE until its item comes */
	size_t first_thread, first_frame, first_wait_site;
	struct index thread_ids;
	LIST(uint32_t) modules; /* by the file's id */
	LIST(uint32_t) blames;	/* likewise, less one */
	bool has_sought_jit;

	struct counters counters;
	struct index sums;	      /* by thread and counter, unless slices are kept */
	LIST(uint32_t) sum_positions; /* among the samples or the arcs */

	struct index import_keys;     /* by module and address */
	LIST(struct arc) import_arcs; /* the callee and the import that each stands for */
};

static inline struct process *loader_process(const struct loader *loader)
{
	return &loader->profile->processes.items[loader->process];
}

/* The module with PATH and BUILD_ID, which it takes. */
uint32_t loader_use_module(struct loader *loader, char *path, char *build_id, uint64_t loaded_ns);

uint32_t loader_thread_for(struct loader *loader, uint64_t id);

/* NUMBERS holds a module's id, then an address.  Both return false for what is not in the file. */
bool loader_read_location(struct loader *loader, const uint64_t *numbers, struct location *to);
bool loader_read_frame_id(const struct loader *loader, uint64_t id, uint32_t *position);

#endif
