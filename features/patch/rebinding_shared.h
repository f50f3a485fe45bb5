/* Changing where a loaded object's calls of other objects lead.  Both return 0 or -errno. */
#ifndef FEATURES_PATCH_REBINDING_SHARED_H
#define FEATURES_PATCH_REBINDING_SHARED_H

#include <link.h>
#include <stdint.h>

/* Store WORD at ADDRESS, which the loader may have made read-only. */
int rebinding_store(uintptr_t address, uintptr_t word);

/* Bind each name that MAP imports to what CHOOSE gives for it, unless that is 0. */
int rebinding_apply(const struct link_map *map, uintptr_t (*choose)(const char *name));

#endif
