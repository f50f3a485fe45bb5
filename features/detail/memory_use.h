/* The process's page faults and peak memory, as the kernel counts them.  Signal-safe. */
#ifndef FEATURES_DETAIL_MEMORY_USE_H
#define FEATURES_DETAIL_MEMORY_USE_H

#include <stdbool.h>
#include <stdint.h>

struct memory_use {
	bool has_faults; /* gVisor counts none */
	uint64_t minor_faults, major_faults;
	uint64_t peak_bytes; /* 0 if it is not known */
};

/* Count faults from now.  The peak is the program's to reset, so it stays. */
void memory_use_restart(void);

/* Whether any had been counted by then.  No program starts without some. */
bool memory_use_has_faults(void);

/* Needs the lock. */
struct memory_use memory_use_read(void);

#endif
