/* For CPUs that have no planner. */
#include "features/patch/plan_apply.h"
#include "features/patch/plan_source.h"

const bool plan_source_exists = false;

const struct plan_header *plan_source_open(struct patched *module, const char *planner,
					   const char *setting, const char *timing_request,
					   const char *path)
{
	(void)module, (void)planner, (void)setting, (void)timing_request, (void)path;
	return NULL;
}

void plan_source_prepare(const char *planner, const char *setting, const char *const paths[],
			 size_t count)
{
	(void)planner, (void)setting, (void)paths, (void)count;
}

void plan_source_close(const struct plan_header *plan)
{
	(void)plan;
}

bool plan_prepare(struct patched *module, const struct plan_header *plan, uint64_t text_checksum)
{
	(void)module, (void)plan, (void)text_checksum;
	return false;
}

bool plan_edit_text(struct patched *module, const struct plan_header *plan)
{
	(void)module, (void)plan;
	return false;
}
