/* Taking the sampler away for calls that an extra thread would upset. */
#ifndef LIBGMON_INTERPOSE_SAMPLER_PAUSE_H
#define LIBGMON_INTERPOSE_SAMPLER_PAUSE_H

#include <stdbool.h>

/* Stop the sampler if NEEDED.  Pass the result to sampler_pause_end(), which leaves errno alone. */
bool sampler_pause_begin(bool needed);
void sampler_pause_end(bool was_stopped);

#endif
