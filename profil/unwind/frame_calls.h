/* What each CPU's frame.c provides.  Include frame.h, which first defines the constants. */
#ifndef PROFIL_UNWIND_FRAME_CALLS_H
#define PROFIL_UNWIND_FRAME_CALLS_H

#include <ucontext.h>

#include "base/os/peek.h"

uintptr_t frame_pc(const ucontext_t *context);

/* By DWARF number. */
void frame_read_registers(const ucontext_t *context, uintptr_t registers[REGISTER_COUNT]);

/* A register from REGISTER_COUNT on that unwind rules may name.  False if CONTEXT lacks it. */
bool frame_read_extra_register(struct peek *peek, const ucontext_t *context, uint64_t number,
			       uintptr_t *value);

/* A saved return address, without any signature that the CPU has added. */
uintptr_t frame_plain_address(uintptr_t saved);

/* Whether PC is in a PLT stub, which has pushed nothing and may have no unwind entry. */
bool frame_is_plt_stub(struct peek *peek, uintptr_t pc);

bool frame_follows_call(struct peek *peek, uintptr_t return_address);

/* Where the call before RETURN_ADDRESS led, past any PLT stub; 0 if it went by a register. */
uintptr_t frame_callee(struct peek *peek, uintptr_t return_address);

bool frame_follows_system_call(struct peek *peek, uintptr_t pc);

/* For a signal that came on the way out of the kernel: what the thread had entered it for. */
bool frame_is_in_system_call(struct peek *peek, const ucontext_t *context);
bool frame_may_be_in_fault(const ucontext_t *context);

bool frame_is_return(struct peek *peek, uintptr_t pc);

/* Whether the code from START up to END may set the frame pointer or bury the return address. */
bool frame_is_made_between(struct peek *peek, uintptr_t start, uintptr_t end);

/* If PC is a signal's way back that has no unwind entry: the context above SP.  Else NULL. */
const ucontext_t *frame_signal_context(struct peek *peek, uintptr_t pc, uintptr_t sp);

/*
 * How far a function's frame pointer is above its stack pointer, going by its prologue from AT,
 * where the frame pointer has just been set.  Returns false if the prologue does not say.
 */
bool frame_pointer_offset(struct peek *peek, uintptr_t at, uintptr_t *offset);

#endif
