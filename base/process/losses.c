#include "base/process/losses.h"

#include <stdatomic.h>

#include "base/process/message.h"

static const struct {
	const char *name, *description;
} words[LOSS_KINDS] = {
	[LOSS_CALLS] = { "calls", "call(s) were lost: out of memory" },
	[LOSS_SAMPLES] = { "samples", "sample(s) were lost: out of memory" },
	[LOSS_DETAIL] = { "detail", "item(s) were lost from the detail file: out of memory" },
	[LOSS_THREAD_MEMORY] = { "thread-memory",
				 "thread(s) lost their samples, for a while or for good: "
				 "out of memory" },
	[LOSS_THREAD_TIMER] = { "thread-timer",
				"thread(s) lost their samples, having no timer (see ulimit -i)" },
	[LOSS_THREAD_PERF] = { "thread-perf",
			       "thread(s) were sampled by timer, at the kernel's tick, because "
			       "perf "
			       "events were refused; the seconds are right, but coarser" },
	[LOSS_THREAD_UNSEEN] = { "thread-unseen",
				 "thread(s) lost most of their CPU time: no sample reached them" },
	[LOSS_THREAD_IN_STEP] = { "thread-in-step", "thread(s) ran in step with the kernel's tick, "
						    "which skews their times; GMON_SOURCE=perf "
						    "cures that where perf events are allowed" },
	[LOSS_SWITCHES] = { "switches", "context switch(es) were lost from the log: they came "
					"faster than the sampler could run" },
	[LOSS_MARKS] = { "marks", "mark(s) were lost from the log: they came faster than the "
				  "sampler could run" },
	[LOSS_LOG] = { "log", "event(s) were lost from the scheduler log: its file failed" },
	[LOSS_THREAD_POLLED] = { "thread-polled", "thread(s) have a sampled scheduler log, not an "
						  "exact one, because perf events were refused" },
	[LOSS_SAMPLER] = { "sampler",
			   "start(s) of the sampler thread failed, so waiting time, snapshots "
			   "while idle and threads that never call the hook may be lost" },
	[LOSS_WAITS] = { "waits", "reading(s) of blocked threads were lost: /proc is unreadable" },
	[LOSS_MODULE_RACE] = { "module-race",
			       "library load(s) reused addresses before their unloading was seen; "
			       "a few calls or samples may be credited to the wrong library" },
	[LOSS_PROFIL_TICKS] = { "profil-ticks", "tick(s) were lost from full profil() counters" },
	[LOSS_FULL_BINS] = { "full-bins",
			     "bin(s) hold more samples than gprof can add; lower GMON_HZ" },
};

static struct {
	_Atomic uint64_t count;
	atomic_int cause;
	uint64_t said;
} losses[LOSS_KINDS];

void losses_add(enum loss kind, uint64_t amount)
{
	atomic_fetch_add_explicit(&losses[kind].count, amount, memory_order_relaxed);
}

void losses_add_failure(enum loss kind, int cause)
{
	losses[kind].cause = cause;
	losses_add(kind, 1);
}

uint64_t losses_count(enum loss kind)
{
	return losses[kind].count;
}

const char *losses_name(enum loss kind)
{
	return words[kind].name;
}

const char *losses_description(enum loss kind)
{
	return words[kind].description;
}

void losses_say(void)
{
	for (enum loss kind = 0; kind < LOSS_KINDS; kind++) {
		uint64_t count = losses[kind].count;
		int cause = losses[kind].cause;

		if (count == losses[kind].said)
			continue;
		losses[kind].said = count;
		if (cause)
			message_say("%lu %s (%s)", count, words[kind].description,
				    message_cause(cause));
		else
			message_say("%lu %s", count, words[kind].description);
	}
}

void losses_clear(void)
{
	for (enum loss kind = 0; kind < LOSS_KINDS; kind++) {
		losses[kind].count = 0;
		losses[kind].said = 0;
	}
}
