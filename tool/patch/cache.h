/* The directory in which plans are kept.  The runtime names and reads them; the tool writes them.
 */
#ifndef TOOL_PATCH_CACHE_H
#define TOOL_PATCH_CACHE_H

#include "format/plan.h"

/* Its absolute path, allocated, having made it; or NULL if this user can have none there. */
char *cache_directory(void);

/* Wait, for a time, while another process makes the plan for PATH.  Returns what to unlock. */
int cache_lock(const char *path);
void cache_unlock(const char *path, int lock);

/* The plan at PATH, allocated; or NULL unless it is whole and may be used. */
struct plan_header *cache_read(const char *path);

/* Keep PLAN at PATH, dropping the least recently used to make room.  Returns whether it could. */
bool cache_store(const char *path, const struct plan_header *plan);

#endif
