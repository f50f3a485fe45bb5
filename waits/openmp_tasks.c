/* OpenMP's tasks.  A thread that runs one at a barrier or a taskwait is working, and not waiting.
 */
#include "waits/openmp.h"
#include "waits/task_entries.h"

#define ANY_TASK UINT64_MAX

/* By entry.  None is ever given up, since a task that has it may be yet to run. */
static const void *_Atomic bodies[TASK_ENTRIES];

static size_t hash_of(const void *body)
{
	return (uintptr_t)body * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TASK_ENTRY_BITS);
}

static uint64_t bit_of(const void *body)
{
	return UINT64_C(1) << hash_of(body) % 64;
}

/* What the runtime is to call for BODY. */
static long entry_for(const void *body)
{
	for (size_t tries = 0, at = hash_of(body); body && tries < TASK_ENTRIES; tries++) {
		const void *known = bodies[at];

		if ((!known && atomic_compare_exchange_strong(&bodies[at], &known, body)) ||
		    known == body)
			return (long)task_entries[at];
		at = (at + 1) % TASK_ENTRIES;
	}
	library.unseen_tasks += body != NULL;
	return (long)body;
}

/* Recursive tasks have too many different stacks to walk them. */
static struct wait_call for_tasks(uint64_t tasks, const void *caller)
{
	struct wait_call call = openmp_call(WAIT_OPENMP_TASKS, scope.team, caller);

	call.tasks = tasks;
	call.is_shallow = true;
	return call;
}

static struct wait_call for_tasks_if(bool may_wait, uint64_t tasks, const void *caller)
{
	return may_wait ? for_tasks(tasks, caller) : (struct wait_call){ 0 };
}

long run_task(long a, long b, unsigned entry)
{
	const void *body = bodies[entry];
	const struct openmp_scope outer = scope;
	bool was_in_openmp = is_in_openmp;

	team_wait_end(OUTCOME_LEFT);
	scope.body = body;
	scope.children = 0;

	long result = ((long (*)(long, long))body)(a, b);

	scope = outer;
	scope.last_task = body;
	scope.is_waiting = outer.is_waiting && wait_begin(&scope.wait);
	team_progress((struct wait_call){ WAIT_OPENMP_TASKS, scope.team, .caller = body,
					  .is_after_caller = true, .is_shallow = true,
					  .tasks = bit_of(body) });
	is_in_openmp = was_in_openmp;
	return result;
}

/* Bits of the flags of GCC's tasks. */
enum { DEPENDS = 1 << 3, NO_GROUP = 1 << 11, DETACHES = 1 << 13 };

/* If the runtime runs it at once, that is after those on which it depends. */
WRAPPER(void, GOMP_task, WORDS, ...)
{
	const void *body = (const void *)a;
	const struct more_words more = MORE_WORDS();
	const long flags = more.at[0];
	entry_point *next = OPENMP_NEXT(entry_point, GOMP_task, body);

	team_progress(for_tasks(0, CALLER));

	bool may_wait =
		(flags & DEPENDS) && team_wait_begin(next, for_tasks(scope.children, CALLER));

	scope.last_task = NULL;
	call_with_more(next, entry_for(body), b, c, d, e, f, more);
	if (may_wait)
		team_wait_end(OUTCOME_NO_WAIT);
	if (scope.last_task != body || (flags & DETACHES))
		scope.children |= bit_of(body);
}

#define TASK_LOOP(name)                                                                            \
	WRAPPER(void, name, WORDS, ...)                                                            \
	{                                                                                          \
		const void *body = (const void *)a;                                                \
		entry_point *next = OPENMP_NEXT(entry_point, name, body);                          \
                                                                                                   \
		team_progress(for_tasks(0, CALLER));                                               \
		scope.children |= bit_of(body);                                                    \
                                                                                                   \
		bool may_wait =                                                                    \
			!(f & NO_GROUP) && team_wait_begin(next, for_tasks(bit_of(body), CALLER)); \
                                                                                                   \
		call_with_more(next, entry_for(body), b, c, d, e, f, MORE_WORDS());                \
		if (may_wait)                                                                      \
			team_wait_end(OUTCOME_SUCCESS);                                            \
	}

WRAPPER(long, __kmpc_omp_task_alloc, WORDS)
{
	const void *body = (const void *)f;

	team_progress(for_tasks(0, CALLER));
	scope.children |= bit_of(body);
	return RUNTIME(__kmpc_omp_task_alloc)(a, b, c, d, e, entry_for(body));
}

#define TASK_WAIT(name, call) TEAM_WAIT(name, call, OUTCOME_SUCCESS)

/* clang-format off */
TASK_LOOP(GOMP_taskloop)
TASK_LOOP(GOMP_taskloop_ull)
TASK_WAIT(GOMP_taskwait, for_tasks_if(scope.children, scope.children, CALLER))
TASK_WAIT(GOMP_taskwait_depend, for_tasks(scope.children, CALLER))
TASK_WAIT(GOMP_taskgroup_end, for_tasks(ANY_TASK, CALLER))
/* LLVM runs an untied task in parts, and one part does not know another's children. */
TASK_WAIT(__kmpc_omp_taskwait, for_tasks(scope.children, CALLER))
TASK_WAIT(__kmpc_omp_wait_deps, for_tasks(scope.children, CALLER))
TASK_WAIT(__kmpc_omp_taskwait_deps_51, for_tasks(scope.children, CALLER))
TASK_WAIT(__kmpc_end_taskgroup, for_tasks(ANY_TASK, CALLER))
/* clang-format on */
