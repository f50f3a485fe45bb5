/*
 * Whether a tick hit user code, a system call, a page fault or an interrupt.  Only a detail file
 * keeps that.  doc/design/sampling.md gives the reasons.  Signal-safe.
 */
#ifndef PROFIL_SAMPLE_CPU_MODE_H
#define PROFIL_SAMPLE_CPU_MODE_H

#include "format/detail.h"
#include "profil/sample/weight.h"

/* What the interrupted registers and code say of how the thread last entered the kernel. */
struct kernel_entry {
	bool is_at_system_call, may_be_fault;
};

/*
 * The mode of the tick that ended STRETCH.  Where clocks are measured, *UNSAMPLED_NS keeps the
 * kernel time that no sample has stood for, and a tick that is given to a fault changes STRETCH.
 */
enum cpu_mode cpu_mode_of_tick(struct stretch *stretch, struct kernel_entry entry,
			       int64_t *unsampled_ns);

#endif
