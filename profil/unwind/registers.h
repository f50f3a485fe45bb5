/* A frame's registers, and the memory that they may point to. */
#ifndef PROFIL_UNWIND_REGISTERS_H
#define PROFIL_UNWIND_REGISTERS_H

#include <string.h>

#include "frame.h"

struct registers {
	uint64_t known; /* a bit for each */
	/* An unknown stack pointer keeps a value, which the true one is not below. */
	uintptr_t values[REGISTER_COUNT];
	const ucontext_t *context; /* of the signal, for the registers past these; or NULL */
};

static inline bool registers_get(const struct registers *registers, uint64_t number,
				 uintptr_t *value)
{
	if (number >= REGISTER_COUNT || !(registers->known >> number & 1))
		return false;
	*value = registers->values[number];
	return true;
}

static inline void registers_set(struct registers *registers, unsigned number, uintptr_t value)
{
	registers->values[number] = value;
	registers->known |= UINT64_C(1) << number;
}

static inline void registers_forget(struct registers *registers, unsigned number)
{
	registers->known &= ~(UINT64_C(1) << number);
}

struct stack_view {
	struct peek peek;
	/* If not NULL, the stack is read from here alone, as its thread may free it. */
	const char *copy;
	uintptr_t copied_from;
	size_t copied_size;
};

static inline bool stack_view_word(struct stack_view *view, uintptr_t address, uintptr_t *word)
{
	if (!view->copy)
		return peek_copy(&view->peek, address, word, sizeof *word);

	size_t offset = address - view->copied_from;

	if (offset >= view->copied_size || view->copied_size - offset < sizeof *word)
		return false;
	memcpy(word, view->copy + offset, sizeof *word);
	return true;
}

#endif
