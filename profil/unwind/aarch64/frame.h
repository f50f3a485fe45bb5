/* What the unwinder needs to know about aarch64.  Registers go by their DWARF numbers. */
#ifndef PROFIL_FRAME_H
#define PROFIL_FRAME_H

enum {
	FRAME_POINTER = 29,
	RETURN_COLUMN = 30,
	STACK_POINTER = 31,
	REGISTER_COUNT = 32,
	/* A call leaves the return address in a register. */
	CALL_PUSH_SIZE = 0,
};

#include "profil/unwind/frame_calls.h"

#endif
