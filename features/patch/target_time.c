#include "features/patch/target_time.h"

#include "base/os/pages.h"
#include "base/process/thread_hold.h"
#include "features/patch/plan_source.h"

void target_time(const struct target *target)
{
	struct patched *module = pages_allocate(sizeof *module);
	const struct patched *used = NULL;

	if (!module)
		return;
	elf_object_find(target->address, &module->elf);
	module->is_lasting = target->is_lasting;
	module->has_only_imports = module->has_only_timing = true;

	const struct plan_header *plan =
		target_can_be_planned(module) ? target_open_plan(module, target) : NULL;

	if (plan && !*plan->refusal && target->is_lasting && !thread_hold_is_on())
		patched_fail(module, "%s", thread_hold_why_off());
	else if (plan && !*plan->refusal)
		used = target_use_plan(module, target, plan);
	if (plan)
		plan_source_close(plan);
	if (!used)
		target_say_problem(TARGET_NOT_TIMED, target, module);
	if (used != module)
		pages_free(module, sizeof *module);
}
