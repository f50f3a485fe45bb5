/* Finding a function's entry in .eh_frame.  Signal-safe, without locks, and never faults. */
#ifndef PROFIL_UNWIND_EH_FRAME_H
#define PROFIL_UNWIND_EH_FRAME_H

#include "base/os/peek.h"
#include "profil/unwind/cursor.h"

/* An FDE, together with its CIE. */
struct unwind_entry {
	uintptr_t start, end; /* the code that it covers */
	struct cursor common_program, program;
	uint64_t return_column, code_factor;
	int64_t data_factor;
	unsigned pointer_encoding;
	bool is_signal_frame;
};

enum eh_frame_result { EH_FRAME_FOUND, EH_FRAME_NO_ENTRY, EH_FRAME_NO_MODULE };

enum eh_frame_result eh_frame_find(struct peek *peek, uintptr_t pc, struct unwind_entry *entry);

/*
 * Index the executable's entries, for a static link that has no .eh_frame_hdr.  Call it at most
 * once, before any search.  Returns false if the file cannot be read or memory ran out.
 */
bool eh_frame_index_executable(uintptr_t bias);

#endif
