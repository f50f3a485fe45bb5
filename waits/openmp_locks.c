/* OpenMP's critical sections and locks. */
#include "waits/held.h"
#include "waits/openmp.h"

/* GCC's critical sections without a name share one lock, and its atomic ones another. */
enum { UNNAMED = 1, ATOMIC };

/* How many threads are in or before the critical sections that have each hash. */
static struct {
	_Alignas(64) atomic_uint count;
} contenders[64];

/*
 * Take LOCK off the thread's list, and return where it was taken.  A release is often a tail call,
 * which shows neither its function nor its library, and so not the runtime that it is meant for.
 */
static const void *remove_held(long lock, const void *caller)
{
	/* Sections nest, so the newest with an address from object_of() is the one that ends. */
	for (size_t i = own_locks.count; (lock == UNNAMED || lock == ATOMIC) && i-- > 0;)
		lock = (long)own_locks.locks[i].lock < 0 ? (long)own_locks.locks[i].lock : lock;

	const void *taker = held_remove((const void *)lock);

	return true_caller(taker ? taker : caller);
}

/* Each runtime has its own two of those, which are given negative addresses. */
static const void *object_of(long lock, const void *runtime)
{
	if (lock != UNNAMED && lock != ATOMIC)
		return (const void *)lock;
	return (const void *)(lock -
			      (long)OPENMP_BESIDE(entry_point, GOMP_critical_start, runtime));
}

static atomic_uint *contenders_for(const void *section)
{
	return &contenders[waits_hash(section) % 64].count;
}

static void call_runtime(entry_point *next, long a, long b, long c, long d)
{
	bool was_in_openmp = is_in_openmp;

	is_in_openmp = true;
	next(a, b, c, d, 0, 0);
	is_in_openmp = was_in_openmp;
}

static void take(bool must_wait, struct wait_call call, entry_point *next, long a, long b, long c,
		 long d)
{
	bool is_recorded = must_wait && wait_begin(&call);

	call_runtime(next, a, b, c, d);
	if (is_recorded)
		library.recorder->end(OUTCOME_SUCCESS);
}

static void release(const void *object, const void *caller, const void *taker, entry_point *next,
		    long a, long b, long c)
{
	struct wait_event *event = has_waiters(object) && !is_in_openmp
					   ? library.recorder->before_unlock(RELEASE_PLAIN, object,
									     true_caller(caller))
					   : NULL;

	call_runtime(next, a, b, c, 0);
	if (event)
		library.recorder->after_unlock(event, true, taker);
}

#define RUNTIME_FOR(name, caller, object)                                                          \
	OPENMP_NEXT(entry_point, name, caller, .lock = (const void *)(object), .body = scope.body)

#define CRITICAL_START(name, kind, lock)                                                           \
	WRAPPER(void, name, long a, long b, long c, long d)                                        \
	{                                                                                          \
		entry_point *next = RUNTIME_FOR(name, true_caller(CALLER), lock);                  \
		const void *object = object_of(lock, next);                                        \
                                                                                                   \
		take((*contenders_for(object))++ > 0, openmp_call(kind, object, CALLER), next, a,  \
		     b, c, d);                                                                     \
		held_add(object, CALLERS_FRAME, 0);                                                \
	}

#define CRITICAL_END(name, lock)                                                                   \
	WRAPPER(void, name, long a, long b, long c)                                                \
	{                                                                                          \
		const void *taker = remove_held(lock, CALLER);                                     \
		entry_point *next = RUNTIME_FOR(name, taker, lock);                                \
		const void *object = object_of(lock, next);                                        \
                                                                                                   \
		release(object, CALLER, taker, next, a, b, c);                                     \
		--*contenders_for(object);                                                         \
	}

#define LOCKS(set, test, unset)                                                                    \
	WRAPPER(void, set, long lock)                                                              \
	{                                                                                          \
		entry_point *next = RUNTIME_FOR(set, true_caller(CALLER), lock);                   \
                                                                                                   \
		if (!(int)OPENMP_BESIDE(entry_point, test, next)(lock, 0, 0, 0, 0, 0))             \
			take(true, openmp_call(WAIT_OPENMP_LOCK, (const void *)lock, CALLER),      \
			     next, lock, 0, 0, 0);                                                 \
		held_add((const void *)lock, CALLERS_FRAME, 0);                                    \
	}                                                                                          \
	WRAPPER(void, unset, long lock)                                                            \
	{                                                                                          \
		const void *taker = remove_held(lock, CALLER);                                     \
                                                                                                   \
		release((const void *)lock, CALLER, taker, RUNTIME_FOR(unset, taker, lock), lock,  \
			0, 0);                                                                     \
	}

/* clang-format off */
CRITICAL_START(GOMP_critical_start, WAIT_OPENMP_CRITICAL, UNNAMED)
CRITICAL_END(GOMP_critical_end, UNNAMED)
CRITICAL_START(GOMP_atomic_start, WAIT_OPENMP_LOCK, ATOMIC)
CRITICAL_END(GOMP_atomic_end, ATOMIC)
CRITICAL_START(GOMP_critical_name_start, WAIT_OPENMP_CRITICAL, a)
CRITICAL_END(GOMP_critical_name_end, a)
CRITICAL_START(__kmpc_critical, WAIT_OPENMP_CRITICAL, c)
CRITICAL_START(__kmpc_critical_with_hint, WAIT_OPENMP_CRITICAL, c)
CRITICAL_END(__kmpc_end_critical, c)
LOCKS(omp_set_lock, omp_test_lock, omp_unset_lock)
LOCKS(omp_set_lock_, omp_test_lock_, omp_unset_lock_)
LOCKS(omp_set_nest_lock, omp_test_nest_lock, omp_unset_nest_lock)
LOCKS(omp_set_nest_lock_, omp_test_nest_lock_, omp_unset_nest_lock_)
/* clang-format on */
