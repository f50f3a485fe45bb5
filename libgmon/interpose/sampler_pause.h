/* Taking the sampler away for calls that an extra thread would upset. */
#ifndef LIBGMON_ALONE_H
#define LIBGMON_ALONE_H

#include <stdbool.h>

/* Stop the sampler if NEEDED.  Pass the result to alone_end(), which leaves errno alone. */
bool alone_begin(bool needed);
void alone_end(bool was_stopped);

#endif
