/*
 * Keeping new threads from running while start-up patches code.  Patching calls the loader, which
 * calls the program's malloc(), which may make threads.
 */
#ifndef BASE_PROCESS_THREAD_HOLD_H
#define BASE_PROCESS_THREAD_HOLD_H

#include <stdbool.h>

/* For the process's only thread.  Ending is harmless if no hold is on. */
void thread_hold_begin(void);
void thread_hold_end(void);

/* Whether the thread that began the hold is still the only one to have run the program's code. */
bool thread_hold_is_on(void);
const char *thread_hold_why_off(void);

/*
 * Bracket a call that can reach the program's code.  That may wait for a thread that it has made,
 * so the hold ends if such a call takes long.  Brackets nest.
 */
void thread_hold_enter_program(void);
void thread_hold_leave_program(void);

/* For a new thread: return once no hold is on. */
void thread_hold_wait(void);

#endif
