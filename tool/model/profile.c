#include "tool/model/profile.h"

#include <string.h>

uint32_t profile_add_module(struct profile *profile, char *path, char *build_id)
{
	char *identity = format_string("%s %s", build_id, path);
	uint32_t position = index_add_string(&profile->module_names, 0, identity);

	free(identity);
	if (position < profile->modules.count) {
		free(path);
		free(build_id);
	} else {
		PUSH(profile->modules,
		     (struct module){ .path = path, .build_id = build_id, .name = basename(path) });
	}
	return position;
}

void profile_start(struct profile *profile, struct load_options options)
{
	*profile = (struct profile){ .options = options };
	profile_add_module(profile, format_string("[unknown]"), format_string("-"));
	LAST(profile->modules)->is_open = true;
}

void profile_renumber_frames(struct profile *profile, const uint32_t *moved_to)
{
	EACH(sample, profile->samples)
		sample->frame = moved_to[sample->frame];
	EACH(thread, profile->threads)
		EACH(event, thread->samples)
			event->value = moved_to[event->value];
	EACH(timed, profile->timed)
		EACH(call, timed->slowest)
			EACH(stack, call->stacks)
				stack->frame = moved_to[stack->frame];
	wait_records_renumber_frames(&profile->waits, moved_to);
}

/* The wall clock may have been stepped, so it only breaks a tie. */
static bool began_before(const struct process *one, const struct process *other)
{
	int clock = one->numbers[PROCESS_STARTED_MONOTONIC_NS] !=
				    other->numbers[PROCESS_STARTED_MONOTONIC_NS]
			    ? PROCESS_STARTED_MONOTONIC_NS
			    : PROCESS_STARTED_UNIX_NS;

	return one->numbers[clock] < other->numbers[clock];
}

const struct process *profile_first_process(const struct profile *profile)
{
	const struct process *first = AT(profile->processes, 0);

	EACH(process, profile->processes)
		if (process->is_selected && (!first->is_selected || began_before(process, first)))
			first = process;
	return first;
}

const struct process *profile_busiest_process(const struct profile *profile)
{
	const struct process *busiest = profile_first_process(profile);

	EACH(process, profile->processes)
		if (process->is_selected &&
		    process->numbers[PROCESS_CPU_NS] > busiest->numbers[PROCESS_CPU_NS])
			busiest = process;
	return busiest;
}

uint64_t profile_origin(const struct profile *profile)
{
	uint64_t origin = UINT64_MAX;

	EACH(process, profile->processes)
		if (process->numbers[PROCESS_STARTED_MONOTONIC_NS] < origin)
			origin = process->numbers[PROCESS_STARTED_MONOTONIC_NS];
	return origin;
}

struct stretch profile_extent(const struct profile *profile)
{
	struct stretch run = { profile_origin(profile), 0 };

	EACH(process, profile->processes)
		run.end = greater(run.end, process->numbers[PROCESS_STARTED_MONOTONIC_NS] +
						   process->numbers[PROCESS_ELAPSED_NS]);
	return run;
}

struct stretch profile_life_of(const struct profile *profile, const struct thread *thread)
{
	const uint64_t *process = process_of(profile, thread)->numbers;
	uint64_t end = lesser(thread->numbers[THREAD_ENDED_NS], process[PROCESS_ELAPSED_NS]);

	return (struct stretch){ process[PROCESS_STARTED_MONOTONIC_NS] +
					 lesser(thread->numbers[THREAD_STARTED_NS], end),
				 process[PROCESS_STARTED_MONOTONIC_NS] + end };
}

static void free_process(struct process *process)
{
	EACH(loss, process->losses) {
		free(loss->name);
		free(loss->description);
	}
	free(process->losses.items);
	free(process->modules_without_id.items);
	free(process->name);
	free(process->host);
	free(process->command);
}

static void free_thread(struct thread *thread)
{
	EACH(mark, thread->marks)
		free(mark->label);
	free(thread->marks.items);
	free(thread->switches.items);
	free(thread->samples.items);
	free(thread->polls.items);
	free(thread->runqueue.items);
	free(thread->spells.items);
	free(thread->own_range.items);
	free(thread->name);
}

static void free_timed(struct timed_calls *timed)
{
	EACH(call, timed->slowest)
		free(call->stacks.items);
	free(timed->slowest.items);
	free(timed->buckets.items);
	free(timed->label);
}

void profile_forget_processes(struct profile *profile)
{
	EACH(timed, profile->timed)
		free_timed(timed);
	profile->timed.count = 0;
	EACH(process, profile->processes)
		free_process(process);
	EACH(thread, profile->threads)
		free_thread(thread);
	wait_records_free(&profile->waits);
	profile->processes.count = profile->threads.count = profile->frames.count = 0;
	profile->samples.count = profile->arcs.count = profile->slices.count = 0;
	profile->suspects.count = profile->unselected_arcs.count = 0;
}

void profile_free(struct profile *profile)
{
	void *const lists[] = { profile->modules.items,		profile->processes.items,
				profile->threads.items,		profile->frames.items,
				profile->samples.items,		profile->arcs.items,
				profile->slices.items,		profile->range.words,
				profile->range.stretches.items, profile->functions.items,
				profile->rivals.items,		profile->unnamed_functions.items,
				profile->boot_times.items,	profile->inlined_functions.items,
				profile->jit_functions.items,	profile->files.items,
				profile->suspects.items,	profile->unselected_arcs.items };

	EACH(module, profile->modules) {
		binary_close(&module->binary);
		binary_close(&module->stripped);
		free(module->symbols.items);
		free(module->variables.items);
		free(module->path);
		free(module->build_id);
		coverage_free(&module->coverage);
	}
	profile_forget_processes(profile);
	EACH(function, profile->functions) {
		free(function->name);
		free(function->display);
		free(function->full);
		free(function->brief);
		strings_free(&function->others);
	}
	EACH(file, profile->files)
		free(file->bytes);
	EACH(rival, profile->rivals)
		free(rival->name);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		free(lists[i]);
	free(profile->timed.items);
	run_records_free(&profile->runs);
	warnings_free(&profile->run_warnings);
	free(profile->imports.items);
	index_free(&profile->import_names);
	index_free(&profile->module_names);
	saved_free(&profile->saved);
	warnings_free(&profile->name_warnings);
	warnings_free(&profile->range.warnings);
	index_free(&profile->inlined_names);
	index_free(&profile->inlined_files);
	index_free(&profile->jit_names);
	index_free(&profile->host_names);
	index_free(&profile->unnamed_addresses);
}
