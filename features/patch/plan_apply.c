#include "features/patch/plan_apply.h"

#include <string.h>

#include "base/os/pages.h"
#include "features/patch/hooks.h"
#include "features/patch/imports.h"
#include "features/patch/site_counts.h"
#include "features/patch/stub_memory.h"
#include "features/patch/text_writer.h"
#include "features/patch/timed_calls.h"

enum { JUMP = 0xe9, SHORT_JUMP = 0xeb };

typedef uint32_t __attribute__((may_alias, aligned(1))) loose_u32;
typedef uint64_t __attribute__((may_alias, aligned(1))) loose_u64;

static const struct plan_fixup *fixups_of(const struct plan_header *plan)
{
	return (const struct plan_fixup *)((const char *)(plan + 1) + plan->image_size);
}

static void number_function(const struct patched *module, loose_u32 *field)
{
	*field = timed_calls_number(module->elf.bias + *field);
}

static void fill_image(const struct patched *module, const struct plan_header *plan)
{
	char *image = (char *)module->area.start;
	const struct plan_fixup *fixups = fixups_of(plan);
	const uint32_t addends[] = {
		[FIXUP_DISTANCE] = (uint32_t)(module->elf.bias - module->area.start),
		[FIXUP_TLS] = (uint32_t)site_counts_tls_offset(),
		[FIXUP_CHUNK] = module->first_counter / PLAN_CHUNK_COUNTERS * sizeof(void *),
		[FIXUP_COUNTER] = module->first_counter,
	};

	pages_make_resident(image, plan->image_size);
	memcpy(image, plan + 1, plan->image_size);
	for (uint32_t i = 0; i < plan->fixup_count; i++) {
		if (fixups[i].kind == FIXUP_ADDRESS)
			*(loose_u64 *)(image + fixups[i].offset) += module->elf.bias;
		else if (fixups[i].kind == FIXUP_TIMED)
			number_function(module, (loose_u32 *)(image + fixups[i].offset));
		else if (fixups[i].kind == FIXUP_IMAGE)
			*(loose_u64 *)(image + fixups[i].offset) += module->area.start;
		else
			*(loose_u32 *)(image + fixups[i].offset) += addends[fixups[i].kind];
	}
	*(uintptr_t *)(image + PLAN_ENTRY_HOOK) = (uintptr_t)patch_entry_hook;
	*(uintptr_t *)(image + PLAN_SITE_HOOK) = (uintptr_t)patch_site_hook;
	*(uintptr_t *)(image + PLAN_TIMING_HOOK) = timed_calls_hook();
}

static void note_tables(struct patched *module, const struct plan_header *plan)
{
	uintptr_t image = module->area.start;

	module->plan_checksum = plan->checksum;
	module->function_count = plan->function_count;
	module->exact_count = plan->function_count - plan->inexact.count;
	module->code_bytes = plan->code_bytes;
	module->unknown_bytes = plan->unknown_bytes;
	module->sites = (const struct plan_site *)(image + plan->sites.offset);
	module->site_count = plan->sites.count;
	module->entries = (const struct plan_entry *)(image + plan->entries.offset);
	module->entry_count = plan->entries.count;
	module->inexact = (const struct plan_inexact *)(image + plan->inexact.offset);
	module->inexact_count = plan->inexact.count;
	module->imports = (const struct plan_import *)(image + plan->imports.offset);
	module->import_count = plan->imports.count;
	module->area.moved = (const uint8_t *)(image + plan->moved.offset);
	module->area.moved_size = plan->moved.count;
}

bool plan_prepare(struct patched *module, const struct plan_header *plan, uint64_t text_checksum)
{
	struct stub_request request = { plan->image_size, plan->unwind_index, INT32_MAX, false };

	if (text_checksum != plan->text_checksum)
		return patched_fail(module,
				    "its code in memory differs from its file: the file has "
				    "been replaced, or a debugger has set breakpoints");
	if (patch_has_shadow_stack())
		return patched_fail(module, "the process has a shadow stack");
	if (!site_counts_reserve(plan->sites.count, &module->first_counter))
		return patched_fail(module, "the process would have more than %d call sites",
				    PLAN_MOST_CHUNKS * PLAN_CHUNK_COUNTERS);
	if (plan->imports.count > 0 &&
	    !(module->import_states =
		      pages_allocate(plan->imports.count * sizeof *module->import_states)))
		return patched_fail(module, "there is no memory for its imports");
	if (!stub_memory_map(module, request))
		return false;
	fill_image(module, plan);
	note_tables(module, plan);
	return stub_memory_seal(module);
}

static void put_edit(struct text_writer *writer, const struct patched *module,
		     enum plan_edit_kind kind, struct plan_edit edit)
{
	const uintptr_t address = module->elf.bias + edit.address;
	uint8_t jump[5] = { JUMP };
	size_t size = kind == EDIT_DISTANCE ? sizeof(uint32_t) : sizeof jump;

	if (kind == EDIT_SHORT_JUMP) {
		text_writer_put(
			writer, address,
			(uint8_t[]){ SHORT_JUMP, (uint8_t)(edit.target - edit.address - 2) }, 2);
		return;
	}
	*(loose_u32 *)&jump[1] = (uint32_t)(module->area.start + edit.target - address - size);
	text_writer_put(writer, address, jump + sizeof jump - size, size);
}

bool plan_edit_text(struct patched *module, const struct plan_header *plan)
{
	const struct plan_edit *edit =
		(const struct plan_edit *)(fixups_of(plan) + plan->fixup_count);
	struct text_writer writer = { 0 };

	for (enum plan_edit_kind kind = 0; kind < EDIT_KINDS; kind++)
		for (uint32_t i = 0; i < plan->edit_counts[kind]; i++)
			put_edit(&writer, module, kind, *edit++);
	return patched_note_edit(module, text_writer_finish(&writer));
}
