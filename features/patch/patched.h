/* The modules whose calls were asked for, and what became of each.  Reading is signal-safe. */
#ifndef FEATURES_PATCH_PATCHED_H
#define FEATURES_PATCH_PATCHED_H

#include <stdatomic.h>

#include "base/process/elf_object.h"
#include "base/process/stub_areas.h"
#include "base/util/text.h"
#include "format/plan.h"

struct patched {
	struct patched *next;
	struct elf_object elf;
	uint32_t module_id; /* in the module map, if there is one */
	bool is_lasting;    /* it was there at the start, and so is never unloaded */
	bool uses_nops;
	bool has_only_imports; /* its own functions are counted by -pg, or have another record */
	bool has_only_timing;
	char problem[256]; /* why nothing in it is counted, or empty */

	struct stub_area area; /* its start is the image's, or 0 */
	uint64_t plan_checksum;
	uint32_t function_count, exact_count, code_bytes, unknown_bytes;
	uint32_t first_counter, site_count, entry_count, inexact_count, import_count;
	const struct plan_site *sites;
	const struct plan_entry *entries;
	const struct plan_inexact *inexact;
	const struct plan_import *imports;
	struct import_state *import_states;
};

/* The newest first.  Null in a program that has not asked for counts. */
extern struct patched *_Atomic patched_modules;

#define FOR_EACH_PATCHED(module)                                                                   \
	for (struct patched *module = patched_modules; module; module = module->next)

/* Do this before its text is changed.  One thread at a time may call it. */
void patched_add(struct patched *module);

/* Note why MODULE is not counted, formatted as by text_add().  Returns false. */
bool patched_fail(struct patched *module, const char *format, ...) TEXT_FORMAT(2);

/* The same if the edit of its code has ended with an ERROR.  Returns whether it has not. */
bool patched_note_edit(struct patched *module, int error);

/* Open or close the gate of every call site's stub. */
void patched_enable(bool enabled);

/* The one of COUNT sorted ROWS, each of SIZE bytes, that begins with the 32-bit KEY; or NULL. */
const void *patched_find(const void *rows, size_t count, size_t size, uintptr_t key);

/* CALLEE, or its function if it is in a stub; 0 if that module's counts are void. */
uintptr_t patched_function_of(uintptr_t callee);

bool patched_is_lower_bound(uintptr_t function);

#endif
