#include "tool/report/idle.h"

#include "tool/model/selection.h"

/* How far up from the system call a locking function is looked for. */
enum { LOCK_DEPTH = 6 };

#define LOCKS                                                                                      \
	"*lll_lock_wait*,*mutex_lock*,*mutex_timedlock*,*mutex_clocklock*,*rwlock_*lock*,"         \
	"std::sys::*_contended"
#define JOINS "*pthread_*join*,thrd_join,std::thread::join*"
#define CHILD_WAITS "wait,wait3,wait4,waitpid,waitid,__wait4,__waitid"
#define SIGNALS                                                                                    \
	"*pthread_cond_*wait*,cnd_*wait,*sem_*wait*,*pthread_barrier_wait,GOMP_parallel*,"         \
	"std::__atomic_futex_unsigned_base::*,std::*::Condvar::wait*,std::thread::*park*"

struct activity {
	double running, waiting, longest_wait;
	uint32_t frame_of_longest;
};

static bool is_under(const struct profile *profile, uint32_t frame, const char *names)
{
	for (int depth = 0; frame != NONE && depth < LOCK_DEPTH; depth++) {
		const struct frame *at = &profile->frames.items[frame];
		const struct function *function = AT(profile->functions, at->at.function);

		if (selection_takes(names, function->brief, 0))
			return true;
		depth -= function->is_inlined;
		frame = at->caller;
	}
	return false;
}

bool idle_is_in_lock(const struct profile *profile, uint32_t frame)
{
	return is_under(profile, frame, LOCKS);
}

bool idle_is_possible(const struct profile *profile, const struct thread *thread)
{
	return thread->numbers[THREAD_TID] != process_of(profile, thread)->numbers[PROCESS_PID];
}

static bool is_idle(const struct profile *profile, const struct thread *thread,
		    const struct activity *activity)
{
	return activity->longest_wait > 0 && idle_is_possible(profile, thread) &&
	       activity->running <= IDLE_MOST_RUNNING_SHARE * activity->waiting &&
	       activity->longest_wait >= IDLE_LEAST_SHARE_OF_ONE_PLACE * activity->waiting &&
	       !idle_is_in_lock(profile, activity->frame_of_longest);
}

struct idle idle_find(const struct profile *profile)
{
	struct activity *activities = allocate(profile->threads.count, sizeof *activities);
	struct idle idle = { .threads = allocate(profile->threads.count, sizeof *idle.threads) };
	struct index places = { 0 };
	LIST(double) waits = { 0 }; /* by place, over all the slices */

	EACH(sample, profile->samples) {
		struct activity *activity = &activities[sample->thread];

		*(sample->is_waiting ? &activity->waiting : &activity->running) += sample->seconds;
		if (!sample->is_waiting)
			continue;

		double *wait =
			AT_OR_PUSH(waits, index_add(&places, sample->thread, sample->frame), 0);

		if ((*wait += sample->seconds) > activity->longest_wait) {
			activity->longest_wait = *wait;
			activity->frame_of_longest = sample->frame;
		}
	}
	index_free(&places);
	free(waits.items);
	for (size_t i = 0; i < profile->threads.count; i++) {
		if (!is_idle(profile, &profile->threads.items[i], &activities[i]))
			continue;
		idle.threads[i] = true;
		idle.count++;
		idle.seconds += activities[i].running + activities[i].waiting;
	}
	free(activities);
	return idle;
}

/* In a process's samples, in seconds. */
struct workforce {
	double working;		  /* in threads that are neither idle nor the first */
	double joining, awaiting; /* in the first: in joins, and until it is signalled */
	bool has_child;
};

enum wait_kind { UNKNOWN, OTHER, JOIN, CHILD, SIGNAL };

static enum wait_kind kind_of(const struct profile *profile, uint8_t *kinds,
			      const struct sample *sample)
{
	uint8_t *kind = &kinds[sample->frame];

	if (!sample->is_waiting)
		return OTHER;
	if (*kind == UNKNOWN)
		*kind = is_under(profile, sample->frame, JOINS)		? JOIN
			: is_under(profile, sample->frame, CHILD_WAITS) ? CHILD
			: is_under(profile, sample->frame, SIGNALS)	? SIGNAL
									: OTHER;
	return *kind;
}

static void find_parents(const struct profile *profile, struct workforce *forces)
{
	struct index parents = { 0 };

	EACH(process, profile->processes)
		if (process->is_selected)
			index_add(&parents, process->host_number,
				  process->numbers[PROCESS_PARENT_PID]);
	EACH(process, profile->processes)
		forces[process - profile->processes.items].has_child =
			index_find(&parents, process->host_number, process->numbers[PROCESS_PID]) !=
			NONE;
	index_free(&parents);
}

static struct workforce *measure_workforces(const struct idle *idle, const struct profile *profile,
					    uint8_t *kinds)
{
	struct workforce *forces = allocate(profile->processes.count, sizeof *forces);

	find_parents(profile, forces);
	/* No sample has a wait for a CPU, though whoever joins the thread waits through it. */
	EACH(thread, profile->threads)
		if (thread->is_selected && idle_is_possible(profile, thread) &&
		    !idle->threads[thread - profile->threads.items])
			forces[thread->process].working +=
				seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]);
	EACH(sample, profile->samples) {
		const struct thread *thread = AT(profile->threads, sample->thread);
		struct workforce *force = &forces[thread->process];
		enum wait_kind kind = kind_of(profile, kinds, sample);

		if (idle_is_possible(profile, thread))
			force->working += idle->threads[sample->thread] ? 0 : sample->seconds;
		else if (kind == JOIN || kind == SIGNAL)
			*(kind == JOIN ? &force->joining : &force->awaiting) += sample->seconds;
	}
	return forces;
}

void idle_find_joins(struct idle *idle, const struct profile *profile)
{
	uint8_t *kinds = allocate(profile->frames.count, sizeof *kinds);
	struct workforce *forces = measure_workforces(idle, profile, kinds);
	double *seconds = allocate(profile->frames.count, sizeof *seconds);

	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct workforce *force = &forces[AT(profile->threads, i)->process];

		if (idle->threads[i] && 2 * force->working < force->joining) {
			idle->threads[i] = false;
			idle->count--;
		}
	}
	idle->seconds = 0;
	EACH(sample, profile->samples) {
		const struct thread *thread = AT(profile->threads, sample->thread);
		const struct workforce *force = &forces[thread->process];
		enum wait_kind kind = kind_of(profile, kinds, sample);

		if (idle->threads[sample->thread]) {
			idle->seconds += sample->seconds;
		} else if (kind == JOIN || (kind == CHILD && force->has_child) ||
			   (kind == SIGNAL && !idle_is_possible(profile, thread) &&
			    2 * force->working >= force->awaiting)) {
			index_add(&idle->joins, sample->thread, sample->frame);
			idle->join_seconds += sample->seconds;
			if ((seconds[sample->frame] += sample->seconds) > seconds[idle->join_frame])
				idle->join_frame = sample->frame;
		}
	}
	free(kinds);
	free(forces);
	free(seconds);
}
