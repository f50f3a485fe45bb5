#include "features/patch/imports.h"

#include <string.h>

#include "base/os/link.h"
#include "base/os/loader.h"
#include "base/process/stub_areas.h"
#include "base/process/thread_hold.h"
#include "base/util/vector.h"

struct wrapped {
	const char *name;
	uintptr_t function;
};

static struct vector all_wrapped;

/* In a GNU hash table, each bucket has the first of a run of symbols, whose last hash is odd. */
static void note_wrappers_beside(uintptr_t address)
{
	enum { BUCKETS, FIRST_SYMBOL, FILTER_WORDS, HEADER = 4 };
	struct loaded_object runtime;

	if (!loader_find(&(struct peek){ 0 }, address, &runtime))
		return;

	const struct dynamic_tables tables = loader_read_tables(runtime.link_map);
	const uint32_t *table = tables.gnu_hash;

	if (!table)
		return;

	const uint32_t *buckets = table + HEADER + 2 * (size_t)table[FILTER_WORDS];
	const uint32_t *hashes = buckets + table[BUCKETS];

	for (uint32_t i = 0; i < table[BUCKETS]; i++) {
		for (uint32_t at = buckets[i]; at;
		     at = hashes[at - table[FIRST_SYMBOL]] % 2 ? 0 : at + 1) {
			const char *name = tables.names + tables.symbols[at].st_name;
			const struct wrapped wrapped = { name, (uintptr_t)link_next(name) };

			vector_append(&all_wrapped, sizeof wrapped, &wrapped, 1);
		}
	}
}

void imports_start(void)
{
	if (!link_has_every_wrapper)
		return;
	thread_hold_enter_program();
	note_wrappers_beside((uintptr_t)imports_start);

	/* The library for --waits counts as stubs. */
	uintptr_t lock = link_first("pthread_mutex_lock");

	if (stub_areas_part_at(lock))
		note_wrappers_beside(lock);
	thread_hold_leave_program();
}

/* Stacks leave the wrapper out, so the calls go to the function that has the samples. */
static uintptr_t behind_wrapper(const char *name, uintptr_t wrapper)
{
	const struct wrapped *wrapped = all_wrapped.items;

	for (size_t i = 0; i < all_wrapped.count; i++)
		if (strcmp(wrapped[i].name, name) == 0)
			return wrapped[i].function;
	return wrapper;
}

/* One that was unloaded and has come back elsewhere has the same id. */
static bool is_loaded(const struct patched *module)
{
	const struct module *entry = module->module_id ? modules_at(module->module_id) : NULL;

	return entry && !entry->unloaded_at && entry->elf.start == module->elf.start;
}

/* The import that CALLEE stands for, or NULL; and its *OWNER. */
static const struct plan_import *import_at(uintptr_t callee, const struct patched **owner)
{
	FOR_EACH_PATCHED(module) {
		if (module->import_count == 0 || !elf_object_contains(&module->elf, callee) ||
		    !is_loaded(module))
			continue;
		*owner = module;
		return patched_find(module->imports, module->import_count, sizeof *module->imports,
				    callee - module->elf.bias);
	}
	return NULL;
}

bool imports_note_call(uintptr_t callee)
{
	const struct patched *module;
	const struct plan_import *import = import_at(callee, &module);

	if (import)
		module->import_states[import - module->imports].is_called = true;
	return import;
}

/* 0 until the loader has bound it.  Another thread may be unloading the module. */
static uintptr_t read_slot(const struct patched *module, const struct plan_import *import)
{
	struct peek peek = { .copies = module->is_lasting ? NULL : &(struct peek_copies){ 0 } };
	uintptr_t target = 0;

	if (module->is_lasting)
		target = *(const volatile uintptr_t *)(module->elf.bias + import->slot);
	else if (!peek_copy(&peek, module->elf.bias + import->slot, &target, sizeof target))
		return 0;
	return target == module->elf.bias + import->unbound ? 0 : target;
}

static place target_of(const struct patched *module, const struct plan_import *import)
{
	uintptr_t target = read_slot(module, import);
	const struct patched *program;
	const struct plan_import *stub = import_at(target, &program);

	/* A program at a fixed address has its own PLT stub for a function's address. */
	if (stub && read_slot(program, stub))
		target = read_slot(program, stub);
	if (link_is_runtime_code(target) || stub_areas_part_at(target))
		target = behind_wrapper((const char *)module->area.start + import->name, target);
	return target ? modules_place(target) : 0;
}

static void resolve(const struct patched *module, bool only_called)
{
	for (uint32_t i = 0; i < module->import_count && is_loaded(module); i++) {
		struct import_state *state = &module->import_states[i];

		if (!state->target && (state->is_called || !only_called))
			state->target = target_of(module, &module->imports[i]);
	}
}

void imports_resolve(void)
{
	FOR_EACH_PATCHED(module)
		resolve(module, true);
}

void imports_resolve_before_unload(void)
{
	FOR_EACH_PATCHED(module)
		if (!module->is_lasting)
			resolve(module, false);
}
