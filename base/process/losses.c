#include "base/process/losses.h"

#include <stdatomic.h>

#include "base/process/message.h"
#include "base/process/process.h"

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
				"thread(s) lost their samples, for a while or for good, having no "
				"timer (they may use a quarter of ulimit -i)" },
	[LOSS_THREAD_PERF] = { "thread-perf",
			       "thread(s) were sampled by timer, only at the kernel's tick, "
			       "because "
			       "perf events were refused; see GMON_SOURCE in libgmon(7)" },
	[LOSS_THREAD_UNSEEN] = { "thread-unseen",
				 "thread(s) have unreliable times: no sample reached them for long "
				 "stretches, as when a raw system call blocks every signal" },
	[LOSS_THREAD_IN_STEP] = { "thread-in-step",
				  "thread(s) have unreliable times: they ran in step with the "
				  "kernel's tick, by keeping time or by sharing a crowded CPU, and "
				  "had no perf event to make up for it; see GMON_SOURCE in "
				  "libgmon(7)" },
	[LOSS_KERNEL_IN_STEP] = { "kernel-in-step",
				  "thread(s) have unreliable times in the kernel: they made system "
				  "calls in step with the tick, which alone can see those; their "
				  "time in user code is right" },
	[LOSS_SWITCHES] = { "switches", "context switch(es) were lost from the log: they came "
					"faster than the sampler could run" },
	[LOSS_MARKS] = { "marks", "mark(s) were lost from the log: they came faster than the "
				  "sampler could run" },
	[LOSS_LOG] = { "log",
		       "event(s) were lost from the scheduler log, which could not be stored" },
	[LOSS_THREAD_POLLED] = { "thread-polled", "thread(s) have a sampled scheduler log, not an "
						  "exact one, because perf events were refused" },
	[LOSS_SAMPLER] = { "sampler",
			   "start(s) of the sampler thread failed, so waiting time, snapshots "
			   "while idle and threads that never call the hook may be lost" },
	[LOSS_WAITS] = { "waits",
			 "reading(s) of blocked threads were lost; /proc must be readable" },
	[LOSS_MODULE_RACE] = { "module-race",
			       "library load(s) reused addresses before their unloading was seen; "
			       "a few calls or samples may be credited to the wrong library" },
	[LOSS_PROFIL_TICKS] = { "profil-ticks", "tick(s) were lost from full profil() counters" },
	[LOSS_FULL_BINS] = { "full-bins",
			     "bin(s) hold more samples than gprof can add; lower GMON_HZ" },
	[LOSS_RIVALS] = { "rivals", "switch(es) of other processes were lost from the log, so some "
				    "who took the CPU are not named" },
	[LOSS_LOG_FULL] = { "log-full", "event(s) were left out of the scheduler log, which had "
					"reached its share of the disk" },
	[LOSS_CHILD_SAMPLER] = { "child-sampler", "child(ren) had no sampler thread, since "
						  "malloc() may have been locked "
						  "when they began; waiting time and snapshots "
						  "while idle are lost" },
	[LOSS_SANDBOX_SAMPLES] = { "sandbox-samples", "thread(s) were no longer sampled, because "
						      "the program filters their system calls; "
						      "libgmon(7) lists the calls to allow" },
	[LOSS_SANDBOX_FILES] = { "sandbox-files",
				 "seccomp filter(s) of the program's forbid writing files, so the "
				 "profile was written just before and may end there; libgmon(7) "
				 "lists the calls to allow" },
	[LOSS_KERNEL_TIME] = { "kernel-time", "thread(s) had only their user time sampled, because "
					      "a sample in the kernel can end an io_uring wait "
					      "early; GMON_KERNEL_TIME=1 samples it anyway" },
	[LOSS_RATE_CUT] = { "rate-cut",
			    "thread(s) were sampled less often than asked, to keep the profiler's "
			    "share of their time under GMON_MAX_OVERHEAD; the totals are right, "
			    "but coarser; lower GMON_HZ or raise that limit" },
	[LOSS_PERF_THROTTLED] = { "perf-throttled", "time(s) the kernel throttled a perf event, so "
						    "some time was not sampled; lower GMON_HZ or "
						    "raise kernel.perf_event_max_sample_rate" },
	[LOSS_PERF_RECORDS] = { "perf-records", "perf sample(s) were lost, because their thread "
						"had blocked every signal, or the user's queue of "
						"signals was full" },
	[LOSS_STACKS_CUT] = { "stacks-cut", "sample(s) lack their callers, since code on their "
					    "stack has neither unwind tables nor a frame pointer; "
					    "build it with -fasynchronous-unwind-tables, or if a "
					    "JIT made it, turn that off" },
	[LOSS_PLUGIN_CALLS] = { "plugin-calls",
				"library load(s) by dlmopen() or with RTLD_DEEPBIND may have bound "
				"to glibc's hook, whose counts are lost; give dlmopen() a path "
				"with a slash, and keep /proc mounted" },
	[LOSS_TRAMPOLINES] = { "trampolines",
			       "call(s) were not timed, because timed functions had "
			       "been called from about 8000 other places; name fewer" },
	[LOSS_RUNTIMES_CALLS] = { "runtimes-calls",
				  "call(s) were not timed, because they came from "
				  "V8, LuaJIT or HotSpot, which must see where they return to" },
	[LOSS_LATER_MARKS] = { "later-marks",
			       "later mark(s) were left out, to bound the profiler's memory and "
			       "time, so --between covers only the earlier ones; their samples and "
			       "calls are in the totals" },
	[LOSS_WAIT_EVENTS] = { "wait-events",
			       "wait(s) or wake-up(s) were lost: memory ran out, a signal handler "
			       "interrupted their recording, or they outlasted hundreds of "
			       "pauses" },
	[LOSS_WAIT_STACKS] = { "wait-stacks",
			       "wait(s) lack their waiter or holder, because too many distinct "
			       "ones were held already; record a shorter part of the run" },
	[LOSS_TASK_FUNCTIONS] = { "task-functions", "OpenMP task(s) may count as waiting, because "
						    "4,096 functions of tasks were known already" },
	[LOSS_NEW_STACKS] = { "new-stacks",
			      "sample(s) lack their callers, because a million frames of distinct "
			      "stacks were held already; self times are right, but total times are "
			      "too low; record a shorter part of the run" },
	[LOSS_TIMERS] = { "timers", "function(s) were not timed, because 4,095 functions and "
				    "labels were already" },
	[LOSS_TIMED_CALLS] = { "timed-calls", "call(s) were not timed: memory ran out, or a "
					      "million were unfinished" },
	[LOSS_SPAN_LABELS] = { "span-labels",
			       "span(s) were not timed, because there were 1,024 labels already; "
			       "keep numbers and ids out of labels" },
};

static PER_PROCESS struct {
	_Atomic uint64_t count;
	atomic_int cause;
	_Atomic uint64_t said;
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

		if (atomic_exchange(&losses[kind].said, count) == count || count == 0)
			continue;
		if (cause)
			message_say("%lu %s (%s)", count, words[kind].description,
				    message_cause(cause));
		else
			message_say("%lu %s", count, words[kind].description);
	}
}

void losses_leave_unsaid(enum loss kind)
{
	losses[kind].said = losses[kind].count;
}

void losses_forget(enum loss kind)
{
	losses[kind].count = 0;
	losses[kind].said = 0;
}
