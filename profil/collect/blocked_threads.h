/* Sampling blocked threads, for GMON_CLOCK=wall.  They are read through /proc, and never woken. */
#ifndef PROFIL_WAITS_H
#define PROFIL_WAITS_H

#include <stdint.h>

/* Charge ELAPSED_NS to each thread that is blocked.  For the sampler alone; takes the lock. */
void waits_sample(int64_t elapsed_ns);

#endif
