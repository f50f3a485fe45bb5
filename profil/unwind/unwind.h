/*
 * Walking a stack with .eh_frame, or with frame pointers where that has no entry.  Signal-safe,
 * without locks, and never faults: a frame that is bad or unknown ends the walk.
 */
#ifndef PROFIL_UNWIND_UNWIND_H
#define PROFIL_UNWIND_UNWIND_H

#include "profil/unwind/cfi.h"
#include "profil/unwind/registers.h"

enum { UNWIND_RECIPES = 8 };

/* How to leave the frame at one address. */
struct recipe {
	uintptr_t address; /* 0 if there is none */
	bool is_signal_frame;
	struct row row;
};

struct unwind {
	/* In the current frame: the interrupted instruction, or the last byte of a call. */
	uintptr_t address;
	bool was_interrupted; /* which of the two */
	bool in_plt_stub;
	bool is_whole;	       /* the walk has ended, and at the outermost frame */
	uintptr_t return_slot; /* where the last step found its return address, or 0 */
	struct registers registers;
	struct stack_view view;
	/* Recent ones, because deep stacks are recursive. */
	struct recipe recipes[UNWIND_RECIPES];
};

void unwind_start_at_signal(struct unwind *unwind, const ucontext_t *context);

/*
 * Start from all that is known of a blocked thread: SIZE bytes of its stack, from SP on.  It may
 * wake and unload a library meanwhile, so code and unwind tables are read through COPIES.
 */
void unwind_start_at_copy(struct unwind *unwind, uintptr_t pc, uintptr_t sp, const void *stack,
			  size_t size, struct peek_copies *copies);

/* Start in the calling thread, from a live RECORD of a frame pointer and a return address. */
void unwind_start_at_record(struct unwind *unwind, const uintptr_t record[2]);

/* Whether the frame is at a one-byte return, with the next function right after it. */
bool unwind_is_at_last_byte(struct unwind *unwind);

/* Move to the caller.  Returns false at the end; unless IS_WHOLE, the walk was cut short. */
bool unwind_step(struct unwind *unwind);

#endif
