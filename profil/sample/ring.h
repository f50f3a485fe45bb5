/* A thread's ring of samples.  Its signal handler puts them in; the lock's holder takes them. */
#ifndef PROFIL_SAMPLE_RING_H
#define PROFIL_SAMPLE_RING_H

#include "profil/sample/thread_state.h"
#include "profil/sample/trace.h"

size_t ring_size(void);

/* Returns false if there is no room.  An empty ring has room for any trace. */
bool ring_put(struct sampling *sampling, const struct trace *trace, struct weight weight);

/* Returns what TRACE stands for: no samples if the ring is empty. */
struct weight ring_take(struct sampling *sampling, struct trace *trace);

#endif
