/*
 * Finding the OpenMP runtime that a call was meant for.  It may have come with a plug-in, out of
 * sight of dlsym(), and Python's packages bring several, each under a name of its own.
 */
#ifndef WAITS_OPENMP_RUNTIME_H
#define WAITS_OPENMP_RUNTIME_H

#include "waits/wrapping.h"

/* One thread's last answer for one function. */
struct openmp_binding {
	uintptr_t start, size; /* of the calling object */
	void *definition;
	unsigned unloads;
};

extern atomic_uint openmp_unloads HIDDEN;

/* The function NAME as the loader would have bound it for the code at CALLER, or NULL. */
void *openmp_bind(struct openmp_binding *binding, const char *name, const void *caller) HIDDEN;

#define OPENMP_NEXT(type, name, caller)                                                            \
	({                                                                                         \
		static THREAD_LOCAL struct openmp_binding binding;                                 \
		(type *)((uintptr_t)(caller)-binding.start < binding.size &&                       \
					 binding.unloads == openmp_unloads                         \
				 ? binding.definition                                              \
				 : openmp_bind(&binding, #name, caller));                          \
	})

#endif
