#include "features/patch/target_count.h"

#include "base/os/pages.h"
#include "base/process/lock.h"
#include "base/process/modules.h"
#include "base/process/settings.h"
#include "base/process/thread_hold.h"
#include "features/patch/nop_cpu.h"
#include "features/patch/nop_sites.h"
#include "features/patch/nop_stubs.h"
#include "features/patch/plan_source.h"

/* Returns the record that stands for the module, which is MODULE or an earlier one. */
static struct patched *use_nops(struct patched *module, const struct target *target,
				const char *refusal)
{
	struct tally sites = { 0 };

	module->function_count =
		(uint32_t)nop_sites_find(&module->elf, target->path, target->uses_pg, &sites);
	module->uses_nops = tally_size(&sites) > 0;
	module->plan_checksum = module->uses_nops ? target_text_checksum(target) : 0;

	struct patched *earlier = target_earlier_load(module);

	if (earlier)
		module = earlier;
	else if (module->uses_nops)
		nop_stubs_prepare(module, &sites);
	else if (!target->uses_pg && refusal)
		patched_fail(module, "%s", refusal);
	else if (!target->uses_pg)
		patched_fail(module, "it has no room at its functions' entries; build it with %s%s",
			     nop_cpu.nop_flags,
			     plan_source_exists
				     ? ", or use 'gmon run --count'"
				     : ", since only x86-64 code can be counted without");
	if (!earlier)
		patched_add(module);
	if (module->uses_nops && !*module->problem)
		nop_stubs_edit_text(module, &sites);
	tally_abandon(&sites, true);
	return module;
}

/* A program that was linked with -pg may have NOPs too, so its imports get a record of their own.
 */
static void patch_imports(const struct patched *program, const struct target *target)
{
	struct patched *module =
		target_can_be_planned(program) ? pages_allocate(sizeof *module) : NULL;

	if (!module)
		return;
	*module = *program;
	module->has_only_imports = true;

	const struct plan_header *plan = target_open_plan(module, target);

	if (plan && !*plan->refusal)
		target_use_plan(module, target, plan);
	if (plan)
		plan_source_close(plan);
}

static struct patched *patch_module(struct patched *module, struct target target)
{
	const struct plan_header *plan = NULL;

	if (target.uses_pg && thread_hold_is_on())
		patch_imports(module, &target);
	if (!target.is_executable && target_is_reserved(target.path))
		patched_fail(module, "the profiler itself runs on it");
	else if (target.is_lasting && !thread_hold_is_on())
		patched_fail(module, "%s", thread_hold_why_off());
	else if (target.uses_pg || !target_can_be_planned(module))
		return use_nops(module, &target, NULL);
	else
		plan = target_open_plan(module, &target);
	if (!plan) {
		patched_add(module);
		return module;
	}
	target.uses_pg = plan->needs_none;
	module = *plan->refusal ? use_nops(module, &target, plan->refusal)
				: target_use_plan(module, &target, plan);
	plan_source_close(plan);
	return module;
}

const struct patched *target_count(const struct target *target)
{
	struct patched *module = pages_allocate(sizeof *module);

	if (!module)
		return NULL;
	elf_object_find(target->address, &module->elf);
	module->is_lasting = target->is_lasting;
	if (settings.detail) {
		signal_mask previous = lock_enter();

		module->module_id = place_module(modules_place(target->address));
		lock_leave(previous);
	}

	const struct patched *used = patch_module(module, *target);

	if (used != module)
		pages_free(module, sizeof *module);
	/* gmon run says it instead, and once, where it does not mix with the program's output. */
	if (!target_planning.planner)
		target_say_problem("the calls of %s are not counted: %s", target, used);
	return used;
}
