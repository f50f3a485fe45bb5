/*
 * Finding the OpenMP runtime that a call was meant for.  It may have come with a plug-in, out of
 * sight of dlsym(), and Python's packages bring several, each under a name of its own.
 */
#ifndef WAITS_OPENMP_RUNTIME_H
#define WAITS_OPENMP_RUNTIME_H

#include "waits/wrapping.h"

/* One thread's last answer for one function. */
struct openmp_binding {
	uintptr_t start; /* of the calling object */
	void *definition;
	uintptr_t hints; /* if the answer depends on them; else 0 */
	uint32_t size, generation;
};

/* It goes up when earlier answers may have become wrong. */
extern atomic_uint openmp_generation HIDDEN;

/* Where a call came from.  One from a runtime goes to that runtime. */
struct openmp_origin {
	const void *caller;
	const void *lock, *body; /* hints for a tail call; either may be NULL */
};

static inline uintptr_t openmp_hints(struct openmp_origin origin)
{
	return ~((uintptr_t)origin.lock ^ (uintptr_t)origin.body);
}

/* The function NAME as the loader would have bound it for the code at ORIGIN, or NULL. */
void *openmp_bind(struct openmp_binding *binding, const char *name,
		  struct openmp_origin origin) HIDDEN;

/* The rest are the members of an origin. */
#define OPENMP_NEXT(type, name, ...)                                                               \
	({                                                                                         \
		static THREAD_LOCAL struct openmp_binding binding;                                 \
		const struct openmp_origin origin = { .caller = __VA_ARGS__ };                     \
		(type *)((uintptr_t)origin.caller - binding.start < binding.size &&                \
					 binding.generation == openmp_generation &&                \
					 (!binding.hints || binding.hints == openmp_hints(origin)) \
				 ? binding.definition                                              \
				 : openmp_bind(&binding, #name, origin));                          \
	})

/* From the runtime that has the function OTHER. */
#define OPENMP_BESIDE(type, name, other) OPENMP_NEXT(type, name, other)

#endif
