/*
 * Which sites use one object that has no name.  Its address alone does not show that, since memory
 * is reused.  Signal-safe; needs the lock.
 */
#ifndef FEATURES_WAITS_SHARING_H
#define FEATURES_WAITS_SHARING_H

#include "features/waits/totals.h"

/* The program has initialised OBJECT at STACK, which may be 0.  Earlier uses were of another. */
void sharing_note_init(enum wait_type kind, uintptr_t object, uint32_t stack);

/* As totals_site(), and links that site to the others that are known to have used OBJECT. */
uint32_t sharing_site(enum wait_type kind, uintptr_t object, uint32_t stack, bool is_taken);

void sharing_start_in_child(void);

#endif
