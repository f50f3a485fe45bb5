#include "features/latency/readings.h"

#include <sys/resource.h>

#include "base/process/usage.h"
#include "base/util/bounds.h"
#include "features/latency/fast_clock.h"

void readings_take(struct reading *reading)
{
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_THREAD, &usage);
	/* /proc takes ten times as long as the rest, and its figure moves only at a switch. */
	if ((uint32_t)usage.ru_nvcsw != reading->sleeps ||
	    (uint32_t)usage.ru_nivcsw != reading->preemptions || !reading->at) {
		/* A handler that left by longjmp() would leak the descriptor. */
		signal_mask previous = mask_set(MASK_ALL);

		usage_read_runqueue(sys_tid(), &reading->runqueue_ns);
		mask_set(previous);
	}
	reading->faults = (uint32_t)(usage.ru_minflt + usage.ru_majflt);
	reading->major_faults = (uint32_t)usage.ru_majflt;
	reading->sleeps = (uint32_t)usage.ru_nvcsw;
	reading->preemptions = (uint32_t)usage.ru_nivcsw;
	/* In this order, as the kernel often preempts a thread when it reads its CPU clock. */
	reading->at = fast_clock_now();
	reading->cpu_ns = clock_read_thread(0, THREAD_CPU);
}

void readings_split(uint64_t numbers[SLOW_NUMBERS], int64_t start, const struct reading *before,
		    const struct reading *after)
{
	int64_t ns = (int64_t)numbers[SLOW_NS], span = after->at - before->at;
	int64_t outside = most(span - ns, 0), gap = most(start - before->at, 0);
	int64_t off_cpu = most(span - (after->cpu_ns - before->cpu_ns), 0);
	uint32_t sleeps = after->sleeps - before->sleeps;
	/* One that never slept was runnable, even if it was the hypervisor that had its CPU. */
	int64_t runqueue = sleeps ? after->runqueue_ns - before->runqueue_ns : off_cpu;
	int64_t lowest = between(0, off_cpu - outside, ns), highest = least(off_cpu, ns);
	/* A sleep that the gap could hold was probably there, and a preemption in the call. */
	bool was_preempted = after->preemptions != before->preemptions;
	int64_t likely = was_preempted && off_cpu - runqueue <= gap ? runqueue
			 : off_cpu > gap			    ? off_cpu
								    : 0;
	int64_t waited = between(lowest, likely, highest), queued = between(0, runqueue, waited);

	numbers[SLOW_RUNNING_NS] = (uint64_t)(ns - waited);
	numbers[SLOW_RUNQUEUE_NS] = (uint64_t)queued;
	numbers[SLOW_UNSURE_NS] = positive(highest - lowest);
	numbers[SLOW_FAULTS] = after->faults - before->faults;
	numbers[SLOW_MAJOR_FAULTS] = after->major_faults - before->major_faults;
	numbers[SLOW_SLEEPS] = sleeps;
}
