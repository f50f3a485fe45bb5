/* What the unwinder needs to know about x86-64.  Registers go by their DWARF numbers. */
#ifndef PROFIL_FRAME_H
#define PROFIL_FRAME_H

enum {
	FRAME_POINTER = 6,
	STACK_POINTER = 7,
	RETURN_COLUMN = 16,
	REGISTER_COUNT = 17,
	/* How far a call moves the stack pointer, to leave the return address there. */
	CALL_PUSH_SIZE = 8,
};

#include "profil/unwind/frame_calls.h"

#endif
