/* The sampling signal's handler: it leaves the thread's call stack in the thread's ring. */
#ifndef PROFIL_HANDLER_H
#define PROFIL_HANDLER_H

#include <stdbool.h>

#include "base/process/threads.h"

/* Call after the process's first pthread_create(), which is when glibc claims the signal. */
void handler_install(void);

/* Begin sampling THREAD; see the arrive hook in base/process/threads.h.  Harmless if it has begun.
 */
void handler_begin_thread(struct thread *thread, bool is_caller);

/* Release the sources of a thread that is gone.  Needs the lock. */
void handler_end_thread(struct thread *thread);

/* Count THREAD as a loss, once, if it has used plenty of CPU time that no sample explains. */
void handler_count_if_missed(struct thread *thread);

#endif
