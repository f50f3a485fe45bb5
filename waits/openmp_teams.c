/* OpenMP's parallel regions, with their barriers and ordered sections. */
#include "waits/call_with_words.h"
#include "waits/openmp.h"

/* On the stack of the thread that began it.  Its address stands for the team. */
struct region {
	void *reductions; /* GOMP_parallel_reductions() reads the first word of its data */
	void *runtime, *body;
	void **words; /* the body's arguments */
	size_t count;
};

/* A team's other objects.  A reduction waits at its start only in large teams. */
#define ORDERED_SECTION ((const void *)((uintptr_t)scope.team + 1))
#define REDUCTION ((const void *)((uintptr_t)scope.team + 2))

THREAD_LOCAL struct openmp_scope scope;

static int level_in(const void *runtime)
{
	typedef int getter(void);
	getter *get = OPENMP_BESIDE(getter, omp_get_level, runtime);

	return get ? get() : 0;
}

/* The level differs in a region that was not seen, such as one that clang runs in one thread. */
static bool is_in_team(const void *runtime)
{
	return scope.team && level_in(runtime) == scope.level;
}

static void begin(struct wait_call call)
{
	scope.stack = (struct kept_stack){ 0 };
	scope.wait = call;
	scope.wait.kept = &scope.stack;
	scope.is_waiting = wait_begin(&scope.wait);
}

bool team_wait_begin(const void *runtime, struct wait_call call)
{
	if (is_in_openmp)
		return false;
	if (call.object && is_in_team(runtime))
		begin(call);
	return is_in_openmp = true;
}

void team_wait_end(enum wait_outcome outcome)
{
	if (scope.is_waiting)
		library.recorder->end(outcome);
	is_in_openmp = scope.is_waiting = false;
}

/* In each of the team's threads.  The barrier at the end is inside the runtime, and begins here. */
static void run_body(const struct region *region, void **words)
{
	scope = (struct openmp_scope){ region->body, region, .level = level_in(region->runtime) };
	is_in_openmp = false;
	call_with_words(region->body, words, region->count);
	begin((struct wait_call){ WAIT_OPENMP_BARRIER, region, .caller = region->body,
				  .is_after_caller = true });
	is_in_openmp = true;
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

static long run_region(entry_point *next, WORDS, struct more_words more)
{
	const struct openmp_scope outer = scope;
	bool was_in_openmp = is_in_openmp;

	is_in_openmp = true;

	long result = call_with_more(next, PASSED, more);

	team_wait_end(OUTCOME_FOR_ALL);
	scope = outer;
	is_in_openmp = was_in_openmp;
	return result;
}

/* A program may refer to one weakly, and find this although it has no runtime. */
#define GNU_REGION_WITH(name, reductions)                                                          \
	WRAPPER(long, name, void (*body)(void *), void *data, long c, long d, long e, long f, ...) \
	{                                                                                          \
		entry_point *next = OPENMP_NEXT(entry_point, name, body);                          \
		struct region region = { reductions, next, body, (void *[FEWEST_WORDS]){ data },   \
					 FEWEST_WORDS };                                           \
                                                                                                   \
		if (next)                                                                          \
			return run_region(next, (long)run_gnu_body, (long)&region, c, d, e, f,     \
					  MORE_WORDS());                                           \
		body(data);                                                                        \
		return 1;                                                                          \
	}
#define GNU_REGION(name) GNU_REGION_WITH(name, NULL)

WRAPPER(void, __kmpc_fork_call, void *source, int count, void *body, ...)
{
	size_t total = (size_t)count + 2 > FEWEST_WORDS ? (size_t)count + 2 : FEWEST_WORDS;
	void *words[total];
	entry_point *next = OPENMP_NEXT(entry_point, __kmpc_fork_call, body);
	struct region region = { NULL, next, body, words, total };
	va_list arguments;

	va_start(arguments, body);
	for (size_t i = 2; i < total; i++)
		words[i] = i - 2 < (size_t)count ? va_arg(arguments, void *) : NULL;
	va_end(arguments);
	run_region(next, (long)source, 1, (long)run_llvm_body, (long)&region, 0, 0,
		   (struct more_words){ 0 });
}

#define AT_BARRIER openmp_call(WAIT_OPENMP_BARRIER, scope.team, CALLER)
#define BARRIER(name) TEAM_WAIT(name, AT_BARRIER, OUTCOME_SUCCESS)
#define REDUCE(name)                                                                               \
	TEAM_WAIT(name, openmp_call(WAIT_OPENMP_BARRIER, REDUCTION, CALLER), OUTCOME_SUCCESS)

/* GCC's returns true if the region was cancelled, and then not all threads have come. */
#define CANCELLABLE(name) TEAM_WAIT(name, AT_BARRIER, result & 1 ? OUTCOME_LEFT : OUTCOME_SUCCESS)

WRAPPER(long, GOMP_cancel, WORDS)
{
	enum { PARALLEL = 1 };

	if ((a & PARALLEL) && (b & 1))
		team_progress(AT_BARRIER);
	return RUNTIME(GOMP_cancel)(PASSED);
}

static void pass_turn(const void *runtime, const void *caller)
{
	if (!is_in_openmp && has_waiters(ORDERED_SECTION) && is_in_team(runtime))
		library.recorder->wake(RELEASE_PLAIN, ORDERED_SECTION, caller);
}

#define FOR_TURN openmp_call(WAIT_OPENMP_ORDERED, ORDERED_SECTION, CALLER)

#define ORDERED_END(name)                                                                          \
	WRAPPER(long, name, WORDS)                                                                 \
	{                                                                                          \
		entry_point *next = RUNTIME(name);                                                 \
                                                                                                   \
		pass_turn(next, true_caller(CALLER));                                              \
		return next(PASSED);                                                               \
	}

/* GCC's passes the turn on only with the next chunk, and waits for it there if it has not had it.
 */
#define NEXT_CHUNK(name)                                                                           \
	TEAM_WAIT(name, (pass_turn(next, true_caller(CALLER)), FOR_TURN), OUTCOME_LEFT)

/* clang-format off */
BARRIER(GOMP_barrier)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_single_copy_end)
CANCELLABLE(GOMP_barrier_cancel)
CANCELLABLE(GOMP_loop_end_cancel)
CANCELLABLE(GOMP_sections_end_cancel)
/* The thread that is to run the section gets NULL at once. */
TEAM_WAIT(GOMP_single_copy_start, AT_BARRIER, result ? OUTCOME_SUCCESS : OUTCOME_NO_WAIT)
BARRIER(__kmpc_barrier)
BARRIER(__kmpc_cancel_barrier)
BARRIER(__kmpc_copyprivate)
BARRIER(__kmpc_end_reduce)
REDUCE(__kmpc_reduce)
REDUCE(__kmpc_reduce_nowait)
TEAM_WAIT(GOMP_ordered_start, FOR_TURN, OUTCOME_LEFT)
TEAM_WAIT(__kmpc_ordered, FOR_TURN, OUTCOME_LEFT)
ORDERED_END(GOMP_ordered_end)
ORDERED_END(__kmpc_end_ordered)
NEXT_CHUNK(GOMP_loop_ordered_static_next)
NEXT_CHUNK(GOMP_loop_ordered_dynamic_next)
NEXT_CHUNK(GOMP_loop_ordered_guided_next)
NEXT_CHUNK(GOMP_loop_ordered_runtime_next)
NEXT_CHUNK(GOMP_loop_ull_ordered_static_next)
NEXT_CHUNK(GOMP_loop_ull_ordered_dynamic_next)
NEXT_CHUNK(GOMP_loop_ull_ordered_guided_next)
NEXT_CHUNK(GOMP_loop_ull_ordered_runtime_next)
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
GNU_REGION_WITH(GOMP_parallel_reductions, *(void **)data)
/* clang-format on */
