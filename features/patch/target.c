#include "features/patch/target.h"

#include "base/os/sys.h"
#include "base/process/message.h"
#include "features/patch/plan_apply.h"
#include "features/patch/plan_source.h"
#include "features/patch/timed_calls.h"
#include "format/library_list.h"

struct target_planning target_planning;

bool target_is_never_patched(const char *path)
{
	const char *file = text_base_name(path);

	/* The stubs' own libraries, and the vDSO, which an old loader gives no name. */
	return *file == '[' || !*file || library_list_has(LIBRARIES_NEVER_PATCHED, file);
}

bool target_is_reserved(const char *path)
{
	return target_is_never_patched(path) ||
	       library_list_has(LIBRARIES_OF_LIBC, text_base_name(path));
}

uint64_t target_text_checksum(const struct target *target)
{
	uint64_t sum = 0;

	for (const ElfW(Phdr) *segment = target->segments;
	     segment < target->segments + target->segment_count; segment++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    segment->p_flags & PF_R)
			sum = plan_checksum(sum, (const void *)(target->bias + segment->p_vaddr),
					    segment->p_filesz);
	return sum;
}

struct patched *target_earlier_load(const struct patched *module)
{
	FOR_EACH_PATCHED(earlier)
		if (earlier->elf.start == module->elf.start &&
		    earlier->module_id == module->module_id &&
		    earlier->plan_checksum == module->plan_checksum && !*earlier->problem)
			return earlier;
	return NULL;
}

void target_say_problem(const char *format, const struct target *target,
			const struct patched *module)
{
	if (!*module->problem)
		return;

	signal_mask previous = mask_set(MASK_ALL);

	message_say(format, target->path, module->problem);
	mask_set(previous);
}

const struct plan_header *target_open_plan(struct patched *module, const struct target *target)
{
	const struct plan_header *plan =
		plan_source_open(module, target_planning.planner, target_planning.setting,
				 target_planning.timing_request, target->path);

	if (target_planning.timing_request)
		timed_calls_note_module(&module->elf, plan && plan->knows_returns);
	return plan;
}

struct patched *target_use_plan(struct patched *module, const struct target *target,
				const struct plan_header *plan)
{
	uint64_t text_checksum = target_text_checksum(target);

	module->plan_checksum = plan->checksum;
	module->has_only_imports = plan->has_only_imports;

	struct patched *earlier =
		text_checksum == plan->text_checksum ? target_earlier_load(module) : NULL;

	if (!earlier) {
		plan_prepare(module, plan, text_checksum);
		patched_add(module);
	}
	module = earlier ? earlier : module;
	if (!*module->problem)
		plan_edit_text(module, plan);
	/* The detail file can only say that none of a module's calls were counted. */
	if (module->has_only_imports && !module->has_only_timing)
		target_say_problem("the calls that %s makes into libraries are not counted: %s",
				   target, module);
	if (plan->timed_count > 0)
		target_say_problem(TARGET_NOT_TIMED, target, module);
	return module;
}

bool target_can_be_planned(const struct patched *module)
{
	return plan_source_exists && target_planning.planner &&
	       !elf_object_contains(&module->elf, (uintptr_t)target_open_plan);
}
