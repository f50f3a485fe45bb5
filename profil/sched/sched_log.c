#include "profil/sched/sched_log.h"

#include "base/os/clock.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "base/util/vector.h"
#include "profil/sched/events.h"
#include "profil/sched/marks.h"
#include "profil/sched/proc_poll.h"
#include "profil/sched/thread_log.h"

static struct switch_ring samplers_ring;
static struct vector cpu_rings;
static bool wants_cpu_rings = true;

void sched_log_start_in_child(void)
{
	if (!settings.sched)
		return;
	switches_start_in_child();
	samplers_ring.mapping = NULL;
	vector_abandon(&cpu_rings, false);
	wants_cpu_rings = true;
}

/* Only a whole CPU's switches name other processes, and only privilege gets those. */
static void open_cpu_rings(void)
{
	wants_cpu_rings = false;
	for (int cpu = 0, result = 0; result == 0 || result == -ENODEV; cpu++) {
		struct switch_ring ring = { .data_size = 0 };

		if (!vector_reserve(&cpu_rings, sizeof ring, 1))
			return;
		result = switches_open_cpu(&ring, cpu);
		if (result == 0)
			vector_append(&cpu_rings, sizeof ring, &ring, 1);
	}
}

void sched_log_begin_thread(struct thread *thread, bool is_caller)
{
	struct logging *logging = thread->logging;

	if (!settings.sched || logging->switches.mapping || logging->is_polled)
		return;
	marks_open(thread);

	int result = switches_open_thread(&logging->switches, thread->tid, is_caller);

	logging->is_polled = result < 0;
	if (result < 0 && result != -ESRCH)
		losses_add_failure(LOSS_THREAD_POLLED, result);
}

void sched_log_end_thread(struct thread *thread)
{
	if (!settings.sched)
		return;
	sched_log_collect_thread(thread);
	switches_close(&thread->logging->switches);
	marks_close(thread);
}

void sched_log_begin_sampler(void)
{
	if (!settings.sched)
		return;
	switches_open_thread(&samplers_ring, 0, true);

	signal_mask previous = lock_enter();

	if (wants_cpu_rings)
		open_cpu_rings();
	lock_leave(previous);
}

void sched_log_end_sampler(void)
{
	if (!settings.sched)
		return;

	signal_mask previous = lock_enter();

	switches_collect(&samplers_ring, 0);
	switches_close(&samplers_ring);
	lock_leave(previous);
}

/* No switch record says when a thread woke, so only this total shows how long it then waited. */
static void log_runqueue(const struct thread *thread)
{
	struct event event = {
		.kind = EVENT_RUNQUEUE, .thread = thread->id, .time = clock_now(), .value_count = 1
	};
	int64_t total;

	/* After another switch, it would be unclear which side of that the total belongs on. */
	if (usage_read_runqueue(thread->tid, &total) &&
	    !switches_are_waiting(&thread->logging->switches)) {
		event.values[0] = (uint64_t)(total - thread->first.runqueue_ns);
		events_put(&event);
	}
}

void sched_log_restate(void)
{
	switches_restate(&samplers_ring);
	FOR_EACH_THREAD_SLOT(slot)
		switches_restate(&slot->thread->logging->switches);
}

bool sched_log_collect_thread(struct thread *thread)
{
	struct logging *logging = thread->logging;

	if (!settings.sched)
		return false;
	if (logging->is_polled)
		proc_poll_collect(thread);

	bool has_switched = switches_are_waiting(&logging->switches);
	bool is_filling = switches_collect(&logging->switches, thread->id);

	if (has_switched)
		log_runqueue(thread);

	return marks_collect(thread) || is_filling;
}

bool sched_log_collect(void)
{
	bool is_filling = false;

	if (!settings.sched)
		return false;
	switches_collect(&samplers_ring, 0);
	for (size_t i = 0; i < cpu_rings.count; i++)
		is_filling |= switches_collect((struct switch_ring *)cpu_rings.items + i, 0);
	FOR_EACH_THREAD_SLOT(slot)
		is_filling |= sched_log_collect_thread(slot->thread);
	return is_filling;
}
