#include "waits/wrapping.h"

#include "base/os/dynamic.h"

extern const char __ehdr_start[] HIDDEN;
extern const char _etext[] HIDDEN;

THREAD_LOCAL struct held_locks own_locks;

THREAD_LOCAL pid_t own_tid;

static const struct held_locks *begin_thread(void)
{
	/* A fork has changed it. */
	own_tid = 0;
	return &own_locks;
}

struct waits_library library = { .text_start = __ehdr_start,
				 .text_end = _etext,
				 .begin_thread = begin_thread };

extern struct waits_library WAITS_LIBRARY __attribute__((alias("library"), visibility("default")));

THREAD_LOCAL bool is_in_openmp;

static int fail_as_missing(void)
{
	return errno = ENOSYS;
}

/*
 * dlsym() may allocate, and an allocator may lock.  What was loaded at the start is in the loader's
 * list in the order of the search, and stays there.
 */
static const struct link_map *next_to_define(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	while (map && (map = map->l_next) && !dynamic_find_function(map, name, false))
		;
	return map;
}

void *find_next(const char *name, bool prefers_old)
{
	const struct link_map *map = next_to_define(name);

	return map ? dynamic_find_function(map, name, prefers_old) : (void *)fail_as_missing;
}

bool next_is_libc(const char *name)
{
	const struct link_map *map = next_to_define(name);

	return map && map == next_to_define("__pthread_register_cancel");
}

int wait_in(function *next, const struct wait_call *call, long a, long b, long c)
{
	bool is_lock = call->kind == WAIT_MUTEX || call->kind == WAIT_RWLOCK;
	bool is_recorded = wait_begin(call);
	int result = next((void *)call->object, a, b, c);
	enum wait_outcome outcome = outcome_of(result, is_lock ? OUTCOME_GAVE_UP : OUTCOME_TIMEOUT);

	/* A semaphore's error is in errno, and a barrier gives -1 to one of its threads. */
	if (result == -1 && call->kind == WAIT_SEMAPHORE)
		outcome = errno == ETIMEDOUT ? OUTCOME_TIMEOUT : OUTCOME_FAILURE;
	else if (result == -1)
		outcome = OUTCOME_SUCCESS;
	if (is_recorded)
		library.recorder->end(outcome);
	return result;
}
