#include "tool/model/profile.h"

#include <string.h>

#include "tool/util/say.h"

struct naming profile_naming;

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

void profile_start(struct profile *profile)
{
	*profile = (struct profile){ 0 };
	profile_add_module(profile, format_string("[unknown]"), format_string("-"));
	LAST(profile->modules)->is_open = true;
}

struct module *profile_open_module(struct profile *profile, uint32_t position)
{
	struct module *module = &profile->modules.items[position];

	if (module->is_open)
		return module;

	const char *problem = binary_open(&module->binary, module->path, module->build_id);

	module->is_open = true;
	module->symbols = symbols_read(&module->binary);
	/* The vDSO has no path, and differs between kernels. */
	if (problem && !module->binary.debug && strchr(module->path, '/'))
		say("cannot name the functions in %s: %s; they are shown as addresses",
		    module->path, problem);
	return module;
}

static uint32_t add_function(struct profile *profile, uint32_t module, const struct symbol *symbol)
{
	char *name = module == NO_MODULE
			     ? format_string(symbol->start ? "[unknown]" : "[frames omitted]")
			     : symbols_readable_name(symbol, profile->modules.items[module].name);

	int line;

	PUSH(profile->functions,
	     (struct function){ .name = name,
				.display = format_string("%s", name),
				.file = binary_source(&profile->modules.items[module].binary,
						      symbol->start, &line),
				.module = module,
				.address = symbol->start });
	return (uint32_t)profile->functions.count - 1;
}

uint32_t profile_function_at(struct profile *profile, uint32_t module, uint64_t address)
{
	struct symbol *symbol =
		symbols_find(&profile_open_module(profile, module)->symbols, address);

	if (symbol) {
		if (symbol->function == NONE)
			symbol->function = add_function(profile, module, symbol);
		return symbol->function;
	}

	/* With nothing to say where the function begins, each address stands for itself. */
	struct symbol bare = { .start = module == NO_MODULE ? address != 0 : address };
	uint32_t position = index_add(&profile->unnamed_addresses, module, bare.start);

	if (position == profile->unnamed_functions.count)
		PUSH(profile->unnamed_functions, add_function(profile, module, &bare));
	return profile->unnamed_functions.items[position];
}

static void name(struct profile *profile, struct location *location)
{
	location->function = profile_function_at(profile, location->module, location->address);
}

void profile_name_functions(struct profile *profile)
{
	EACH(frame, profile->frames)
		name(profile, &frame->at);
	EACH(arc, profile->arcs) {
		name(profile, &arc->caller);
		name(profile, &arc->callee);
	}
}

const struct process *profile_first_process(const struct profile *profile)
{
	const struct process *first = AT(profile->processes, 0);

	EACH(process, profile->processes)
		if (process->is_selected &&
		    (!first->is_selected || process->numbers[PROCESS_STARTED_UNIX_NS] <
						    first->numbers[PROCESS_STARTED_UNIX_NS]))
			first = process;
	return first;
}

static void free_process(struct process *process)
{
	EACH(loss, process->losses) {
		free(loss->name);
		free(loss->description);
	}
	free(process->losses.items);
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
	free(thread->name);
}

void profile_free(struct profile *profile)
{
	void *const lists[] = { profile->modules.items,		  profile->processes.items,
				profile->threads.items,		  profile->frames.items,
				profile->samples.items,		  profile->arcs.items,
				profile->functions.items,	  profile->rivals.items,
				profile->unnamed_functions.items, profile->boot_times.items };

	EACH(module, profile->modules) {
		binary_close(&module->binary);
		free(module->symbols.items);
		free(module->path);
		free(module->build_id);
	}
	EACH(process, profile->processes)
		free_process(process);
	EACH(thread, profile->threads)
		free_thread(thread);
	EACH(function, profile->functions) {
		free(function->name);
		free(function->display);
	}
	EACH(rival, profile->rivals)
		free(rival->name);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		free(lists[i]);
	run_records_free(&profile->runs);
	index_free(&profile->module_names);
	index_free(&profile->host_names);
	index_free(&profile->unnamed_addresses);
}
