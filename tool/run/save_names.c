#include "tool/run/save_names.h"

#include <stdatomic.h>
#include <string.h>

#include "tool/elf/machine.h"
#include "tool/figures/summary.h"
#include "tool/load/load.h"
#include "tool/model/module.h"
#include "tool/util/output.h"
#include "tool/util/parallel.h"

enum need { NEEDS_NOTHING, NEEDS_NAME, NEEDS_ALL };

enum { SHARD_SYMBOLS = 4096 };

static void need_name_at(const struct module *module, _Atomic uint8_t *needs, uint64_t address)
{
	const struct symbol *symbol = symbols_find(&module->symbols, address);

	if (symbol && symbol->start == address && !needs[symbol - module->symbols.items])
		needs[symbol - module->symbols.items] = NEEDS_NAME;
}

/* A listing of instructions names whatever they call or jump to.  Every byte is tried as one. */
static void need_targets(const struct module *module, _Atomic uint8_t *needs,
			 const struct symbol *symbol)
{
	unsigned machine = module->binary.header.e_machine;
	uint64_t size = symbol->end - symbol->start, target;
	const uint8_t *code = binary_bytes(&module->binary, symbol->start, size);

	for (size_t at = 0; code && (at = machine_next_exit(machine, code, size, at)) < size;
	     at++) {
		if (machine_jump_target(machine, code + at, size - at, symbol->start + at,
					&target) &&
		    target - symbol->start >= size)
			need_name_at(module, needs, target);
		if (size - at >= LONGEST_DIRECT_CALL &&
		    machine_call_target(machine, code + at,
					symbol->start + at + LONGEST_DIRECT_CALL, &target))
			need_name_at(module, needs, target);
	}
}

struct search {
	const struct module *module;
	_Atomic uint8_t *needs;
};

static void need_targets_of_shard(void *context, size_t shard)
{
	const struct search *search = context;
	const symbol_list *symbols = &search->module->symbols;

	for (size_t i = shard * SHARD_SYMBOLS;
	     i < (shard + 1) * SHARD_SYMBOLS && i < symbols->count; i++)
		if (search->needs[i] == NEEDS_ALL)
			need_targets(search->module, search->needs, AT(*symbols, i));
}

/* These tell how the program was built. */
static bool is_mark(const char *name)
{
	return name && (strcmp(name, "__gmon_start__") == 0 || strcmp(name, ADA_MARK) == 0);
}

/* What another rank has saved in the same directory is left out. */
static void put_symbols(struct saved_writer *writer, const struct module *module,
			const struct saved_binary *earlier)
{
	_Atomic uint8_t *needs = allocate(module->symbols.count, sizeof *needs);

	EACH(symbol, module->symbols) {
		if (is_mark(symbol->name))
			need_name_at(module, needs, symbol->start);
		if (symbol->function == NONE ||
		    (earlier && index_find(&earlier->whole_symbols, symbol->start, 0) != NONE))
			continue;
		needs[symbol - module->symbols.items] = NEEDS_ALL;
	}
	parallel_for(module->symbols.count / SHARD_SYMBOLS + 1, need_targets_of_shard,
		     &(struct search){ module, needs });
	for (size_t i = 0; i < module->symbols.count; i++)
		if (needs[i] != NEEDS_NOTHING)
			saved_put_symbol(writer, &module->symbols.items[i], needs[i] == NEEDS_ALL);
	free((void *)needs);
}

/* Those that threads have waited for. */
static void put_variables(struct saved_writer *writer, struct profile *profile, uint32_t module)
{
	struct index saved = { 0 };

	EACH(site, profile->waits.sites) {
		const struct symbol *variable =
			site->module == module
				? module_find_variable(profile, module, site->address)
				: NULL;
		size_t before = saved.keys.count;

		if (variable && index_add(&saved, variable->start, 0) == before)
			saved_put_symbol(writer, variable, false);
	}
	index_free(&saved);
}

/* Only a module that has been written has a number. */
static void put_processes(struct saved_writer *writer, const struct profile *profile,
			  const uint64_t *numbers)
{
	EACH(process, profile->processes) {
		saved_put_process(writer, process->numbers, 0);
		EACH(module, process->modules_without_id)
			if (numbers[*module])
				saved_put_process(writer, process->numbers, numbers[*module]);
	}
}

void saved_write(FILE *out, struct profile *profile, bool with_text)
{
	static struct saved_writer writer;
	uint64_t *numbers = allocate(profile->modules.count, sizeof *numbers);

	/* This finds the functions that only made tail calls, too. */
	summary_resolve(profile);
	EACH(process, profile->processes)
		profile_open_module(profile, process->executable);
	EACH(site, profile->waits.sites)
		profile_open_module(profile, site->module);
	saved_begin(&writer, out, with_text);
	EACH(module, profile->modules) {
		if (module->binary.knowledge == KNOWS_NOTHING)
			continue;

		const char *identity = binary_identity(&module->binary);

		numbers[module - profile->modules.items] =
			saved_put_binary(&writer, &module->binary, module->path, module->doubt);
		put_symbols(&writer, module,
			    profile->options.keeps_files
				    ? NULL
				    : saved_find(&profile->saved, module->path, identity));
		put_variables(&writer, profile, (uint32_t)(module - profile->modules.items));
	}
	if (!profile->is_plain)
		put_processes(&writer, profile, numbers);
	EACH(file, profile->files)
		saved_put_input(&writer, file, file->program == NONE ? 0 : numbers[file->program]);
	saved_end(&writer);
	free(numbers);
}

void saved_load_run(struct profile *profile, const string_list *paths, bool will_save)
{
	/* A download would hold up the end of the run; those who read the profile still ask. */
	unsetenv("DEBUGINFOD_URLS");
	load_paths(profile, paths, NULL,
		   (struct load_options){ .needs_no_lines = !will_save,
					  .is_at_end_of_run = true,
					  .keeps_quiet = true });
	if (will_save)
		module_read_ahead(profile);
}

void saved_write_beside(struct profile *profile, const char *directory, const char *detail_path)
{
	const char *first = basename(detail_path), *suffix = strrchr(first, '.');
	char *path = format_string("%s/%.*s" SAVED_SUFFIX, directory,
				   (int)(suffix ? (size_t)(suffix - first) : strlen(first)), first);
	struct output output = output_open(path);

	saved_write(output.stream, profile, true);
	output_close(&output);
	free(path);
}
