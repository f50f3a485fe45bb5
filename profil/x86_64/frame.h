/* What the unwinder needs to know about x86-64.  Registers go by their DWARF numbers. */
#ifndef PROFIL_FRAME_H
#define PROFIL_FRAME_H

#include <ucontext.h>

#include "base/peek.h"

enum {
	FRAME_POINTER = 6,
	STACK_POINTER = 7,
	RETURN_COLUMN = 16,
	REGISTER_COUNT = 17,
	/* How far a call moves the stack pointer, to leave the return address there. */
	CALL_PUSH_SIZE = 8,
};

static inline uintptr_t frame_pc(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* A saved return address, without whatever the CPU adds to it. */
static inline uintptr_t frame_plain_address(uintptr_t saved)
{
	return saved;
}

void frame_read_registers(const ucontext_t *context, uintptr_t registers[REGISTER_COUNT]);

/* Whether PC is in a PLT stub, which has pushed nothing and may have no unwind entry. */
bool frame_is_plt_stub(struct peek *peek, uintptr_t pc);

bool frame_follows_call(struct peek *peek, uintptr_t return_address);

/* Read from FUNCTION's prologue how far its frame pointer is above its stack pointer. */
bool frame_pointer_offset(struct peek *peek, uintptr_t function, uintptr_t *offset);

#endif
