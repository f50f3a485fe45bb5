#include "features/patch/patch.h"

#include <link.h>

#include "base/os/libc_versions.h"
#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/lock.h"
#include "base/process/message.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/process/thread_hold.h"
#include "base/util/vector.h"
#include "features/patch/imports.h"
#include "features/patch/nop_cpu.h"
#include "features/patch/nop_sites.h"
#include "features/patch/nop_stubs.h"
#include "features/patch/plan_apply.h"
#include "features/patch/plan_source.h"
#include "features/patch/site_counts.h"
#include "features/patch/timed_calls.h"
#include "format/library_list.h"
#include "libgmon/exit_paths.h"
#include "libgmon/output/call_totals.h"
#include "mcount/mcount.h"

struct target {
	const char *path;
	uintptr_t bias, address;
	const ElfW(Phdr) *segments;
	size_t segment_count;
	bool is_executable, is_lasting, uses_pg, is_counted;
};

struct choice {
	struct vector targets;
	uintptr_t only_at; /* or 0 for all */
	bool is_past_executable;
};

/* Copies, since the program may change its environment before it opens a library. */
static char *libraries, *planner, *planners_setting, *timing_request;
static const struct patched *executable;
static bool counts, has_started;
static struct vector lasting; /* an address in each object that was looked at from the start */

static char *copy_of(const char *string)
{
	char *copy = string && *string ? pages_allocate(strlen(string) + 1) : NULL;

	return copy ? memcpy(copy, string, strlen(string) + 1) : NULL;
}

static bool is_never_patched(const char *path)
{
	const char *file = text_base_name(path);

	/* The stubs' own libraries, and the vDSO, which an old loader gives no name. */
	return *file == '[' || !*file || library_list_has(LIBRARIES_NEVER_PATCHED, file);
}

static bool is_reserved(const char *path)
{
	return is_never_patched(path) || library_list_has(LIBRARIES_OF_LIBC, text_base_name(path));
}

static bool is_named(const char *path)
{
	const char *list = libraries;

	for (struct library_name name; list && library_list_next(&list, &name);)
		if (library_name_matches(name, path) &&
		    !(is_reserved(path) && library_name_is_all(name)))
			return true;
	return false;
}

/* Only notes it, since the loader's list must not change during the walk. */
static int consider(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct choice *choice = argument;
	struct target target = { .path = object->dlpi_name,
				 .bias = object->dlpi_addr,
				 .segments = object->dlpi_phdr,
				 .segment_count = object->dlpi_phnum,
				 .is_executable = !choice->is_past_executable,
				 .is_lasting = !choice->only_at };

	(void)size;
	choice->is_past_executable = true;
	for (size_t i = 0; i < target.segment_count; i++) {
		const ElfW(Phdr) *segment = &target.segments[i];
		uintptr_t start = target.bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    (!choice->only_at || choice->only_at - start < segment->p_memsz))
			target.address = start;
	}
	if (target.is_executable)
		target.path = process.executable;
	target.is_counted = counts && (target.is_executable || is_named(target.path));
	if (target.address &&
	    (target.is_counted ||
	     (timing_request && (target.is_executable || !is_never_patched(target.path)))))
		vector_append(&choice->targets, sizeof target, &target, 1);
	return 0;
}

static uint64_t checksum_of_text(const struct target *target)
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

/* A library that is opened again often comes back to its place, where its stubs still are. */
static struct patched *earlier_load(const struct patched *module)
{
	FOR_EACH_PATCHED(earlier)
		if (earlier->elf.start == module->elf.start &&
		    earlier->module_id == module->module_id &&
		    earlier->plan_checksum == module->plan_checksum && !*earlier->problem)
			return earlier;
	return NULL;
}

#define NOT_TIMED "the functions of %s are not timed: %s"

/* FORMAT takes the path, and then the problem, if MODULE has one. */
static void say_problem(const char *format, const struct target *target,
			const struct patched *module)
{
	if (!*module->problem)
		return;

	signal_mask previous = mask_set(MASK_ALL);

	message_say(format, target->path, module->problem);
	mask_set(previous);
}

static const struct plan_header *open_plan(struct patched *module, const struct target *target)
{
	const struct plan_header *plan =
		plan_source_open(module, planner, planners_setting, timing_request, target->path);

	if (timing_request)
		timed_calls_note_module(&module->elf, plan && plan->knows_returns);
	return plan;
}

/* These return the record that stands for the module, which is MODULE or an earlier one. */
static struct patched *use_plan(struct patched *module, const struct target *target,
				const struct plan_header *plan)
{
	uint64_t text_checksum = checksum_of_text(target);

	module->plan_checksum = plan->checksum;
	module->has_only_imports = plan->has_only_imports;

	struct patched *earlier =
		text_checksum == plan->text_checksum ? earlier_load(module) : NULL;

	if (!earlier) {
		plan_prepare(module, plan, text_checksum);
		patched_add(module);
	}
	module = earlier ? earlier : module;
	if (!*module->problem)
		plan_edit_text(module, plan);
	/* The detail file can only say that none of a module's calls were counted. */
	if (module->has_only_imports && !module->has_only_timing)
		say_problem("the calls that %s makes into libraries are not counted: %s", target,
			    module);
	if (plan->timed_count > 0)
		say_problem(NOT_TIMED, target, module);
	return module;
}

static struct patched *use_nops(struct patched *module, const struct target *target,
				const char *refusal)
{
	struct tally sites = { 0 };

	module->function_count =
		(uint32_t)nop_sites_find(&module->elf, target->path, target->uses_pg, &sites);
	module->uses_nops = tally_size(&sites) > 0;
	module->plan_checksum = module->uses_nops ? checksum_of_text(target) : 0;

	struct patched *earlier = earlier_load(module);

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

static bool can_plan_for(const struct patched *module)
{
	return plan_source_exists && planner &&
	       !elf_object_contains(&module->elf, (uintptr_t)patch_new_library);
}

/* A program that was linked with -pg may have NOPs too, so its imports get a record of their own.
 */
static void patch_imports(const struct patched *program, const struct target *target)
{
	struct patched *module = can_plan_for(program) ? pages_allocate(sizeof *module) : NULL;

	if (!module)
		return;
	*module = *program;
	module->has_only_imports = true;

	const struct plan_header *plan = open_plan(module, target);

	if (plan && !*plan->refusal)
		use_plan(module, target, plan);
	if (plan)
		plan_source_close(plan);
}

static struct patched *patch_module(struct patched *module, struct target target)
{
	const struct plan_header *plan = NULL;

	if (target.uses_pg && thread_hold_is_on())
		patch_imports(module, &target);
	if (!target.is_executable && is_reserved(target.path))
		patched_fail(module, "the profiler itself runs on it");
	else if (target.is_lasting && !thread_hold_is_on())
		patched_fail(module, "%s", thread_hold_why_off());
	else if (target.uses_pg || !can_plan_for(module))
		return use_nops(module, &target, NULL);
	else
		plan = open_plan(module, &target);
	if (!plan) {
		patched_add(module);
		return module;
	}
	target.uses_pg = plan->needs_none;
	module = *plan->refusal ? use_nops(module, &target, plan->refusal)
				: use_plan(module, &target, plan);
	plan_source_close(plan);
	return module;
}

static void count_target(const struct target *target)
{
	struct patched *module = pages_allocate(sizeof *module);

	if (!module)
		return;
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
	if (target->is_executable)
		executable = used;
	/* gmon run says it instead, and once, where it does not mix with the program's output. */
	if (!planner)
		say_problem("the calls of %s are not counted: %s", target, used);
}

/* For a module that is not counted; a plan for counting does the timing too. */
static void time_target(const struct target *target)
{
	struct patched *module = pages_allocate(sizeof *module);
	const struct patched *used = NULL;

	if (!module)
		return;
	elf_object_find(target->address, &module->elf);
	module->is_lasting = target->is_lasting;
	module->has_only_imports = module->has_only_timing = true;

	const struct plan_header *plan = can_plan_for(module) ? open_plan(module, target) : NULL;

	if (plan && !*plan->refusal && target->is_lasting && !thread_hold_is_on())
		patched_fail(module, "%s", thread_hold_why_off());
	else if (plan && !*plan->refusal)
		used = use_plan(module, target, plan);
	if (plan)
		plan_source_close(plan);
	if (!used)
		say_problem(NOT_TIMED, target, module);
	if (used != module)
		pages_free(module, sizeof *module);
}

static void prepare_plans(const struct vector *targets, bool uses_pg)
{
	struct vector paths = { 0 };

	for (size_t i = 0; i < targets->count; i++) {
		const struct target *target = (const struct target *)targets->items + i;

		if (target->is_executable ? !uses_pg : !is_reserved(target->path))
			vector_append(&paths, sizeof target->path, &target->path, 1);
	}
	plan_source_prepare(planner, planners_setting, paths.items, paths.count);
	vector_abandon(&paths, true);
}

static void patch_chosen(uintptr_t only_at, bool uses_pg)
{
	struct choice choice = { .only_at = only_at };
	int saved_errno = errno;

	/* Looking up a name can call functions that are timed, such as malloc(). */
	if (timing_request)
		mcount_pause_thread();
	dl_iterate_phdr(consider, &choice);
	if (plan_source_exists && planner && !timing_request && thread_hold_is_on())
		prepare_plans(&choice.targets, uses_pg);
	for (size_t i = 0; i < choice.targets.count; i++) {
		struct target *target = (struct target *)choice.targets.items + i;

		target->uses_pg = target->is_executable && uses_pg;
		if (target->is_counted)
			count_target(target);
		if (timing_request &&
		    (!target->is_counted || (!target->is_executable && is_reserved(target->path))))
			time_target(target);
		if (target->is_lasting)
			vector_append(&lasting, sizeof target->address, &target->address, 1);
	}
	vector_abandon(&choice.targets, true);
	if (timing_request)
		mcount_resume_thread();
	errno = saved_errno;
}

/* Patch the executable and the libraries that are named.  Any new thread waits for the session. */
static void start(void)
{
	if (!libc_may_have_threads())
		thread_hold_begin();
	planner = copy_of(process_variable("GMON_PLANNER"));
	planners_setting = copy_of(process_variable(PLAN_PLANNERS_SETTING));
	libraries = copy_of(settings_counted_libraries());
	counts = settings_ask_for_counts();
	if (plan_source_exists && planner && counts)
		imports_start();
	if (settings_ask_for_timing() && timed_calls_start(patch_new_library))
		timing_request = copy_of(process_variable(PLAN_TIMING_REQUEST));
	patch_chosen(0, exit_paths_expects_cleanup);
	has_started = true;
}

void patch_new_library(uintptr_t address)
{
	struct elf_object elf;

	if ((!libraries && !timing_request) || !has_started || !process_is_profiled())
		return;
	elf_object_find(address, &elf);
	for (size_t i = 0; i < lasting.count; i++)
		if (elf_object_contains(&elf, ((const uintptr_t *)lasting.items)[i]))
			return;
	patch_chosen(address, false);
}

void patch_renumber_modules(void)
{
	FOR_EACH_PATCHED(module) {
		uint32_t id = place_module(modules_place(module->elf.start));

		/* One that has been unloaded may have left its place to another. */
		module->module_id = id && modules_at(id)->elf.start == module->elf.start &&
						    modules_at(id)->elf.end == module->elf.end
					    ? id
					    : 0;
		for (uint32_t i = 0; i < module->import_count; i++)
			module->import_states[i].target = 0;
	}
}

/* gmon run makes one gmon.out of all the processes' profiles, unless each is to have a name. */
bool patch_wants_gmon_out(void)
{
	if (!executable || (!executable->uses_nops && *executable->problem))
		return false;
	return !planner || process_variable("GMON_OUT") || process_variable("GMON_OUT_PREFIX") ||
	       process_rank() >= 0;
}

static void start_in_child(void)
{
	if (thread_self)
		site_counts_drain(thread_self, false);
}

static void reset(void)
{
	FOR_EACH_THREAD_SLOT(slot)
		site_counts_drain(slot->thread, false);
}

static void drain_thread(const struct thread *thread, int64_t cpu_ns, int64_t now)
{
	(void)cpu_ns, (void)now;
	site_counts_drain(thread, true);
}

static void add_calls(struct calls *calls)
{
	calls->caller = stub_areas_true_return(calls->caller + 1) - 1;
	calls->callee = patched_function_of(calls->callee);
	calls->is_lower_bound =
		imports_note_call(calls->callee) || patched_is_lower_bound(calls->callee);
}

const struct feature patch_feature = {
	.after_start = start,
	.start_in_child = start_in_child,
	.reset = reset,
	.set_counting = patched_enable,
	.pause_thread = site_counts_pause,
	.free_thread = site_counts_free,
	.drain_thread = drain_thread,
	.add_calls = add_calls,
};
