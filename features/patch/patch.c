#include "features/patch/patch.h"

#include "base/os/libc_versions.h"
#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/process/thread_hold.h"
#include "base/util/vector.h"
#include "features/patch/imports.h"
#include "features/patch/plan_source.h"
#include "features/patch/site_counts.h"
#include "features/patch/target_count.h"
#include "features/patch/target_time.h"
#include "features/patch/timed_calls.h"
#include "format/library_list.h"
#include "libgmon/exit_paths.h"
#include "libgmon/output/call_totals.h"
#include "mcount/mcount.h"

struct choice {
	struct vector targets;
	uintptr_t only_at; /* or 0 for all */
	bool is_past_executable;
};

static char *libraries;
static const struct patched *executable;
static bool counts, has_started;
static struct vector lasting; /* an address in each object that was looked at from the start */

/* The program may change its environment before it opens a library. */
static char *copy_of(const char *string)
{
	char *copy = string && *string ? pages_allocate(strlen(string) + 1) : NULL;

	return copy ? memcpy(copy, string, strlen(string) + 1) : NULL;
}

static bool is_named(const char *path)
{
	const char *list = libraries;

	for (struct library_name name; list && library_list_next(&list, &name);)
		if (library_name_matches(name, path) &&
		    !(target_is_reserved(path) && library_name_is_all(name)))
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
	if (target.address && (target.is_counted ||
			       (target_planning.timing_request &&
				(target.is_executable || !target_is_never_patched(target.path)))))
		vector_append(&choice->targets, sizeof target, &target, 1);
	return 0;
}

static void prepare_plans(const struct vector *targets, bool uses_pg)
{
	struct vector paths = { 0 };

	for (size_t i = 0; i < targets->count; i++) {
		const struct target *target = (const struct target *)targets->items + i;

		if (target->is_executable ? !uses_pg : !target_is_reserved(target->path))
			vector_append(&paths, sizeof target->path, &target->path, 1);
	}
	plan_source_prepare(target_planning.planner, target_planning.setting, paths.items,
			    paths.count);
	vector_abandon(&paths, true);
}

static void patch_chosen(uintptr_t only_at, bool uses_pg)
{
	struct choice choice = { .only_at = only_at };
	int saved_errno = errno;

	/* Looking up a name can call functions that are timed, such as malloc(). */
	if (target_planning.timing_request)
		mcount_pause_thread();
	dl_iterate_phdr(consider, &choice);
	if (plan_source_exists && target_planning.planner && !target_planning.timing_request &&
	    thread_hold_is_on())
		prepare_plans(&choice.targets, uses_pg);
	for (size_t i = 0; i < choice.targets.count; i++) {
		struct target *target = (struct target *)choice.targets.items + i;

		target->uses_pg = target->is_executable && uses_pg;
		if (target->is_counted && target->is_executable)
			executable = target_count(target);
		else if (target->is_counted)
			target_count(target);
		if (target_planning.timing_request &&
		    (!target->is_counted ||
		     (!target->is_executable && target_is_reserved(target->path))))
			target_time(target);
		if (target->is_lasting)
			vector_append(&lasting, sizeof target->address, &target->address, 1);
	}
	vector_abandon(&choice.targets, true);
	if (target_planning.timing_request)
		mcount_resume_thread();
	errno = saved_errno;
}

/* Patch the executable and the libraries that are named.  Any new thread waits for the session. */
static void start(void)
{
	if (!libc_may_have_threads())
		thread_hold_begin();
	target_planning.planner = copy_of(process_variable("GMON_PLANNER"));
	target_planning.setting = copy_of(process_variable(PLAN_PLANNERS_SETTING));
	libraries = copy_of(settings_counted_libraries());
	counts = settings_ask_for_counts();
	if (plan_source_exists && target_planning.planner && counts)
		imports_start();
	if (settings_ask_for_timing() && timed_calls_start(patch_new_library))
		target_planning.timing_request = copy_of(process_variable(PLAN_TIMING_REQUEST));
	patch_chosen(0, exit_paths_expects_cleanup);
	has_started = true;
}

void patch_new_library(uintptr_t address)
{
	struct elf_object elf;

	if ((!libraries && !target_planning.timing_request) || !has_started ||
	    !process_is_profiled())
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
	return !target_planning.planner || process_variable("GMON_OUT") ||
	       process_variable("GMON_OUT_PREFIX") || process_rank() >= 0;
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
