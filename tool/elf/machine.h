/* Decoding the few instructions that the tool cares about.  MACHINE is an ELF e_machine. */
#ifndef TOOL_ELF_MACHINE_H
#define TOOL_ELF_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PLT_STUB_SIZE = 16, LONGEST_DIRECT_CALL = 5, LONGEST_CALL = 7 };

/* A little-endian, signed 32-bit number. */
int32_t machine_s32(const uint8_t *bytes);

/*
 * CODE is the LONGEST_DIRECT_CALL bytes before RETURN_ADDRESS.  False if no direct call ends there.
 */
bool machine_call_target(unsigned machine, const uint8_t *code, uint64_t return_address,
			 uint64_t *target);

/* Whether the LONGEST_CALL bytes of CODE may end with the call that -pg adds, or its nop. */
bool machine_may_end_hook(unsigned machine, const uint8_t *code);

/* Whether the SIZE bytes of CODE, at ADDRESS, could begin with a direct jump. */
bool machine_jump_target(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
			 uint64_t *target);

/*
 * The first offset from AT on where the function of SIZE bytes could have a call, a jump through a
 * pointer, or a direct jump out of itself; or SIZE.  It only spares a closer look at the rest.
 */
size_t machine_next_exit(unsigned machine, const uint8_t *code, size_t size, size_t at);

/* Whether a jump through a pointer, and not a switch's, could begin AT bytes into a function. */
bool machine_jumps_by_pointer(unsigned machine, const uint8_t *code, size_t size, size_t at);

/* As machine_jump_target(), for an instruction that takes an address relative to its own, as of a
 * function. */
bool machine_address_taken(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
			   uint64_t *target);

/* The first offset from AT on where the SIZE bytes of CODE could have that, or a direct call. */
size_t machine_next_reference(unsigned machine, const uint8_t *code, size_t size, size_t at);

/* The GOT slot that the PLT stub of SIZE bytes at ADDRESS jumps through. */
bool machine_plt_slot(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
		      uint64_t *slot);

#endif
