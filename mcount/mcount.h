/* Counting calls: what the stubs fall back on, and what turns them on and off.  Signal-safe. */
#ifndef MCOUNT_MCOUNT_H
#define MCOUNT_MCOUNT_H

#include <stdbool.h>
#include <stdint.h>

/* See stub_abi.h. */
struct mcount_shortcut {
	_Atomic uint32_t mask;
	intptr_t tls_offset;
};

/* Start or stop counting in every thread. */
void mcount_enable(bool enabled);

/* Keep SHORTCUT up to date from now on. */
void mcount_use_shortcut(struct mcount_shortcut *shortcut);

/*
 * Stop counting in the calling thread until each pause has had its resume.  That includes the
 * program's signal handlers, so block signals around a pause that the program did not ask for.
 */
void mcount_pause_thread(void);
void mcount_resume_thread(void);
bool mcount_thread_is_paused(void);

/* In a fork child, drop the counts that the calling thread inherited. */
void mcount_start_in_child(void);

/* Count a call that a stub did not find.  Leaves errno and the vector registers alone. */
void mcount_miss(uintptr_t caller, uintptr_t callee);

#endif
