/* What the scheduler log keeps for each thread, in the thread's record. */
#ifndef PROFIL_SCHED_THREAD_LOG_H
#define PROFIL_SCHED_THREAD_LOG_H

#include "base/process/threads.h"
#include "profil/sched/switches.h"

struct logging {
	struct switch_ring switches;
	struct mark_ring *_Atomic marks;
	atomic_bool is_polled;
	int64_t polled_cpu_ns;
};

#endif
