/* Getting a module's plan: from the cache that GMON_CACHE names, or else from GMON_PLANNER. */
#ifndef FEATURES_PATCH_PLAN_SOURCE_H
#define FEATURES_PATCH_PLAN_SOURCE_H

#include "features/patch/patched.h"

/* False on a CPU that has plan_absent.c instead. */
extern const bool plan_source_exists;

/*
 * The plan for the file at PATH, mapped and whole; or NULL, with MODULE's problem set.  SETTING is
 * the PLANNER's environment, and TIMING_REQUEST what it is to time; either may be NULL.  If MODULE
 * has only imports, so will the plan.
 */
const struct plan_header *plan_source_open(struct patched *module, const char *planner,
					   const char *setting, const char *timing_request,
					   const char *path);

/* Have one planner make the plans that the cache lacks for the COUNT PATHS, side by side. */
void plan_source_prepare(const char *planner, const char *setting, const char *const paths[],
			 size_t count);

void plan_source_close(const struct plan_header *plan);

#endif
