/* The entry points of GCC's and LLVM's OpenMP runtimes, which wait without calling libc. */
#include <stdarg.h>

#include "waits/call_with_words.h"
#include "waits/openmp_runtime.h"

/* Enough for any of them.  Those that a function does not have are passed on unread. */
#define WORDS long a, long b, long c, long d, long e, long f, long g, long h
#define PASSED a, b, c, d, e, f, g, h
typedef long entry_point(WORDS);

/* On the stack of the thread that began it.  Its address stands for the team's barrier. */
struct region {
	void *body;
	void **words; /* the body's arguments */
	size_t count;
};

static THREAD_LOCAL const struct region *current_region;
static atomic_uint active_regions;

/* How many threads are in or before the critical sections that have each hash. */
static struct {
	_Alignas(64) atomic_uint count;
} contenders[64];

/* A body that ends by jumping to a wrapper seems to have called it from this library. */
static const void *true_caller(const void *caller)
{
	return (const char *)caller >= library.text_start &&
			       (const char *)caller < library.text_end && current_region
		       ? current_region->body
		       : caller;
}

#define RUNTIME(name) OPENMP_NEXT(entry_point, name, true_caller(CALLER))

static bool begin(enum wait_type kind, const void *object, const void *caller)
{
	return wait_begin(&(struct wait_call){ kind, object, .caller = true_caller(caller),
					       .is_after_caller = true_caller(caller) != caller });
}

/* If IS_RECORDED, a wait has begun, and this ends it. */
static long call_runtime(bool is_recorded, enum wait_outcome if_tasks, entry_point *next, WORDS)
{
	bool was_in_openmp = is_in_openmp;

	is_in_openmp = true;

	long result = next(PASSED);

	is_in_openmp = was_in_openmp;
	if (is_recorded)
		library.recorder->end(has_openmp_tasks ? if_tasks : OUTCOME_SUCCESS);
	return result;
}

static void unlock(const void *object, const void *caller, entry_point *next, long a, long b,
		   long c)
{
	bool is_awaited = has_waiters(object) && (!is_in_openmp || has_openmp_tasks);
	struct wait_event *event = is_awaited ? library.recorder->before_unlock(
							RELEASE_PLAIN, object, true_caller(caller))
					      : NULL;

	call_runtime(false, OUTCOME_SUCCESS, next, a, b, c, 0, 0, 0, 0, 0);
	if (event)
		library.recorder->after_unlock(event, true, NULL);
}

static atomic_uint *contenders_for(const void *section)
{
	return &contenders[waits_hash(section) % 64].count;
}

#define CRITICAL_START(name, section)                                                              \
	WRAPPER(void, name, long a, long b, long c, long d)                                        \
	{                                                                                          \
		bool is_taken = (*contenders_for((const void *)(section)))++ > 0;                  \
                                                                                                   \
		call_runtime(                                                                      \
			is_taken &&begin(WAIT_OPENMP_CRITICAL, (const void *)(section), CALLER),   \
			OUTCOME_SUCCESS, RUNTIME(name), a, b, c, d, 0, 0, 0, 0);                   \
	}

#define CRITICAL_END(name, section)                                                                \
	WRAPPER(void, name, long a, long b, long c)                                                \
	{                                                                                          \
		unlock((const void *)(section), CALLER, RUNTIME(name), a, b, c);                   \
		--*contenders_for((const void *)(section));                                        \
	}

#define LOCKS(set, test, unset)                                                                    \
	WRAPPER(void, set, long lock)                                                              \
	{                                                                                          \
		if (!(int)RUNTIME(test)(lock, 0, 0, 0, 0, 0, 0, 0))                                \
			call_runtime(begin(WAIT_OPENMP_LOCK, (const void *)lock, CALLER),          \
				     OUTCOME_SUCCESS, RUNTIME(set), lock, 0, 0, 0, 0, 0, 0, 0);    \
	}                                                                                          \
	WRAPPER(void, unset, long lock)                                                            \
	{                                                                                          \
		unlock((const void *)lock, CALLER, RUNTIME(unset), lock, 0, 0);                    \
	}

#define BARRIER_AT(name, object)                                                                   \
	WRAPPER(long, name, WORDS)                                                                 \
	{                                                                                          \
		return call_runtime(current_region && begin(WAIT_OPENMP_BARRIER, object, CALLER),  \
				    OUTCOME_RAN_TASKS, RUNTIME(name), PASSED);                     \
	}
#define BARRIER(name) BARRIER_AT(name, current_region)

/* A reduction waits at its start only in large teams, so that must not open the team's barrier. */
#define REDUCTION(name) BARRIER_AT(name, &current_region->count)

/* Threads run tasks while they are at a barrier, so its time may be work. */
#define MAKES_TASKS(name)                                                                          \
	WRAPPER(long, name, WORDS, long i, long j, long k, long l)                                 \
	{                                                                                          \
		typedef long longer(WORDS, long, long, long, long);                                \
                                                                                                   \
		if (!has_openmp_tasks)                                                             \
			has_openmp_tasks = true;                                                   \
		return OPENMP_NEXT(longer, name, true_caller(CALLER))(PASSED, i, j, k, l);         \
	}

/* In each of the team's threads.  The barrier at the end is inside the runtime, and begins here. */
static void run_body(const struct region *region, void **words)
{
	const struct region *outer = current_region;

	current_region = region;
	is_in_openmp = false;
	call_with_words(region->body, words, region->count);
	wait_begin(&(struct wait_call){ WAIT_OPENMP_BARRIER, region, .caller = region->body,
					.is_after_caller = true });
	is_in_openmp = true;
	current_region = outer;
}

static void run_gnu_body(const struct region *region)
{
	run_body(region, region->words);
}

/* LLVM's bodies begin with two arguments that are the thread's own. */
static void run_llvm_body(void *first, void *second, const struct region *region)
{
	void *words[region->count];

	words[0] = first;
	words[1] = second;
	for (size_t i = 2; i < region->count; i++)
		words[i] = region->words[i];
	run_body(region, words);
}

static void run_region(entry_point *next, WORDS)
{
	if (active_regions++ == 0 && has_openmp_tasks)
		has_openmp_tasks = false;
	call_runtime(false, OUTCOME_SUCCESS, next, PASSED);
	if (library.recorder)
		library.recorder->end(has_openmp_tasks ? OUTCOME_RAN_TASKS : OUTCOME_FOR_ALL);
	active_regions--;
}

/* A program may refer to one weakly, and find this although it has no runtime. */
#define GNU_REGION(name)                                                                           \
	WRAPPER(void, name, void (*body)(void *), void *data, long c, long d, long e, long f,      \
		long g, long h)                                                                    \
	{                                                                                          \
		entry_point *next = OPENMP_NEXT(entry_point, name, body);                          \
		struct region region = { body, (void *[FEWEST_WORDS]){ data }, FEWEST_WORDS };     \
                                                                                                   \
		if (next)                                                                          \
			run_region(next, (long)run_gnu_body, (long)&region, c, d, e, f, g, h);     \
		else                                                                               \
			body(data);                                                                \
	}

WRAPPER(void, __kmpc_fork_call, void *source, int count, void *body, ...)
{
	size_t total = (size_t)count + 2 > FEWEST_WORDS ? (size_t)count + 2 : FEWEST_WORDS;
	void *words[total];
	struct region region = { body, words, total };
	va_list arguments;

	va_start(arguments, body);
	for (size_t i = 2; i < total; i++)
		words[i] = i - 2 < (size_t)count ? va_arg(arguments, void *) : NULL;
	va_end(arguments);
	run_region(OPENMP_NEXT(entry_point, __kmpc_fork_call, body), (long)source, 1,
		   (long)run_llvm_body, (long)&region, 0, 0, 0, 0);
}

/* GCC's critical sections without a name share one lock, which is given an address in no module. */
enum { UNNAMED = 1 };

/* clang-format off */
CRITICAL_START(GOMP_critical_start, UNNAMED)
CRITICAL_END(GOMP_critical_end, UNNAMED)
CRITICAL_START(GOMP_critical_name_start, a)
CRITICAL_END(GOMP_critical_name_end, a)
CRITICAL_START(__kmpc_critical, c)
CRITICAL_START(__kmpc_critical_with_hint, c)
CRITICAL_END(__kmpc_end_critical, c)
LOCKS(omp_set_lock, omp_test_lock, omp_unset_lock)
LOCKS(omp_set_lock_, omp_test_lock_, omp_unset_lock_)
LOCKS(omp_set_nest_lock, omp_test_nest_lock, omp_unset_nest_lock)
LOCKS(omp_set_nest_lock_, omp_test_nest_lock_, omp_unset_nest_lock_)
BARRIER(GOMP_barrier)
BARRIER(GOMP_barrier_cancel)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_loop_end_cancel)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_sections_end_cancel)
BARRIER(__kmpc_barrier)
BARRIER(__kmpc_cancel_barrier)
BARRIER(__kmpc_copyprivate)
BARRIER(__kmpc_end_reduce)
REDUCTION(__kmpc_reduce)
REDUCTION(__kmpc_reduce_nowait)
MAKES_TASKS(GOMP_task)
MAKES_TASKS(GOMP_taskloop)
MAKES_TASKS(GOMP_taskloop_ull)
MAKES_TASKS(__kmpc_omp_task_alloc)
GNU_REGION(GOMP_parallel)
GNU_REGION(GOMP_parallel_sections)
GNU_REGION(GOMP_parallel_loop_static)
GNU_REGION(GOMP_parallel_loop_dynamic)
GNU_REGION(GOMP_parallel_loop_guided)
GNU_REGION(GOMP_parallel_loop_runtime)
GNU_REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
GNU_REGION(GOMP_parallel_loop_nonmonotonic_guided)
GNU_REGION(GOMP_parallel_loop_nonmonotonic_runtime)
GNU_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
/* clang-format on */
