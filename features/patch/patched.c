#include "features/patch/patched.h"

#include "base/process/message.h"

struct patched *_Atomic patched_modules;

/* patch_site_hook reads it too. */
__attribute__((visibility("hidden"))) atomic_bool patched_is_enabled;

static void set_gate(const struct patched *module)
{
	bool copied;

	/* Again if another thread has changed it meanwhile. */
	do {
		copied = patched_is_enabled;
		if (module->site_count)
			*(_Atomic intptr_t *)(module->area.start + PLAN_GATE) = -(intptr_t)copied;
	} while (copied != patched_is_enabled);
}

void patched_add(struct patched *module)
{
	if (module->area.start)
		stub_areas_add(&module->area);
	module->next = patched_modules;
	patched_modules = module;
	set_gate(module);
}

bool patched_fail(struct patched *module, const char *format, ...)
{
	struct text problem = TEXT_IN(module->problem);
	va_list arguments;

	va_start(arguments, format);
	text_add_list(&problem, format, arguments);
	va_end(arguments);
	return false;
}

bool patched_note_edit(struct patched *module, int error)
{
	return !error ||
	       patched_fail(module, "its code cannot be changed: %s", message_cause(error));
}

void patched_enable(bool enabled)
{
	patched_is_enabled = enabled;
	FOR_EACH_PATCHED(module)
		set_gate(module);
}

const void *patched_find(const void *rows, size_t count, size_t size, uintptr_t key)
{
	for (size_t low = 0, high = count; low < high;) {
		const size_t middle = (low + high) / 2;
		const uint32_t *row = (const uint32_t *)((const char *)rows + middle * size);

		if (*row == key)
			return row;
		if (*row < key)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

uintptr_t patched_function_of(uintptr_t callee)
{
	FOR_EACH_PATCHED(module) {
		if (callee - module->area.start >= module->area.size)
			continue;

		const struct plan_entry *entry =
			patched_find(module->entries, module->entry_count, sizeof *entry,
				     callee - module->area.start);

		return entry && !*module->problem ? module->elf.bias + entry->function : 0;
	}
	return callee;
}

bool patched_is_lower_bound(uintptr_t function)
{
	FOR_EACH_PATCHED(module)
		if (elf_object_contains(&module->elf, function))
			return patched_find(module->inexact, module->inexact_count,
					    sizeof *module->inexact, function - module->elf.bias);
	return false;
}
