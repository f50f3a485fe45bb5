#include "tool/load/loader.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "tool/elf/perf_map.h"

/* A file without an id is known by what was saved for this process. */
uint32_t loader_use_module(struct loader *loader, char *path, char *build_id, uint64_t loaded_ns)
{
	struct profile *profile = loader->profile;
	struct process *process = loader_process(loader);
	bool has_id = *build_id;
	const char *saved = has_id ? NULL : saved_identity(&profile->saved, process->numbers, path);

	if (saved) {
		free(build_id);
		build_id = format_string("%s", saved);
	}

	uint32_t position = profile_add_module(profile, path, build_id);
	struct module *module = &profile->modules.items[position];

	loaded_ns += process->numbers[PROCESS_STARTED_UNIX_NS];
	if (!module->loaded_ns || loaded_ns < module->loaded_ns)
		module->loaded_ns = loaded_ns;
	module->has_unsaved |= !saved_covers(&profile->saved, process->numbers);
	if (!has_id)
		PUSH(process->modules_without_id, position);
	return position;
}

/* The module for the process's code that is in no file: its JIT's map, if it wrote one. */
static uint32_t find_jit(struct loader *loader)
{
	const struct profile *profile = loader->profile;
	const struct process *process = loader_process(loader);
	char *path = perf_map_path(process->numbers[PROCESS_PID]);
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof host);
	if (!saved_identity(&profile->saved, process->numbers, path) &&
	    (saved_covers(&profile->saved, process->numbers) || strcmp(host, process->host) != 0 ||
	     !perf_map_is_current(path, process->numbers[PROCESS_STARTED_UNIX_NS] -
						process->numbers[PROCESS_AGE_NS]))) {
		free(path);
		return NO_MODULE;
	}

	uint32_t position = loader_use_module(loader, path, copy_string(NULL, 0), 0);

	profile->modules.items[position].is_jit = true;
	profile->modules.items[position].name = "[jit]";
	return position;
}

/* The log may name a thread before its own item does; and that is lost if memory ran out. */
uint32_t loader_thread_for(struct loader *loader, uint64_t id)
{
	size_t position = loader->first_thread + index_add(&loader->thread_ids, id, 0);
	bool is_sampler = id == DETAIL_SAMPLER_THREAD;

	if (position == loader->profile->threads.count)
		PUSH(loader->profile->threads,
		     (struct thread){
			     .name = format_string(is_sampler ? "gmon-sampler" : "[unknown]"),
			     .process = loader->process,
			     .is_sampler = is_sampler });
	return (uint32_t)position;
}

bool loader_read_location(struct loader *loader, const uint64_t *numbers, struct location *to)
{
	if (numbers[0] >= loader->modules.count || numbers[1] > INT64_MAX)
		return false;
	if (numbers[0] == 0 && numbers[1] != 0 && !loader->has_sought_jit) {
		loader->has_sought_jit = true;
		loader->modules.items[0] = find_jit(loader);
	}
	*to = (struct location){ numbers[0] || numbers[1] ? loader->modules.items[numbers[0]]
							  : NO_MODULE,
				 NONE, numbers[1] };
	return true;
}

bool loader_read_frame_id(const struct loader *loader, uint64_t id, uint32_t *position)
{
	*position = id ? (uint32_t)(loader->first_frame + id - 1) : NONE;
	return id <= loader->profile->frames.count - loader->first_frame;
}
