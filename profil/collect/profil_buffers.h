/* The program's own counters, as profil(3) and sprofil() describe them.  Needs the lock. */
#ifndef PROFIL_COLLECT_PROFIL_BUFFERS_H
#define PROFIL_COLLECT_PROFIL_BUFFERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/profil.h>

/* Ticks per second.  It is glibc's rate, which programs take for granted. */
enum { BUFFERS_RATE = 100 };

/* sprofil() knows an overflow bin, and weights that turn a region off. */
enum profil_buffers_kind { BUFFERS_PROFIL, BUFFERS_SPROFIL, BUFFERS_SPROFIL_WIDE };

/* Count in COUNT REGIONS from now on, or nowhere if that is 0.  False if memory ran out. */
bool profil_buffers_set(const struct prof *regions, size_t count, enum profil_buffers_kind kind);

/* Count NS of CPU time spent at PC. */
void profil_buffers_add(uintptr_t pc, int64_t ns);

/* WHOLE is as for vector_abandon().  If it is, the child goes on counting in its own copy. */
void profil_buffers_start_in_child(bool whole);

#endif
