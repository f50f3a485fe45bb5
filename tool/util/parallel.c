#include "tool/util/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "tool/util/list.h"

struct loop {
	void (*work)(void *context, size_t number);
	void *context;
	size_t count;
	atomic_size_t next;
};

/* Beside the first. */
static atomic_int busy_threads;

int parallel_cpu_count(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

static void *help(void *argument)
{
	struct loop *loop = argument;

	for (size_t number; (number = loop->next++) < loop->count;)
		loop->work(loop->context, number);
	busy_threads--;
	return NULL;
}

static bool add_helper(struct loop *loop, int cpus, pthread_t *helper)
{
	if (++busy_threads < cpus && pthread_create(helper, NULL, help, loop) == 0)
		return true;
	busy_threads--;
	return false;
}

void parallel_for(size_t count, void (*work)(void *context, size_t number), void *context)
{
	struct loop loop = { work, context, count, 0 };
	LIST(pthread_t) helpers = { 0 };
	const int cpus = count > 1 ? parallel_cpu_count() : 1;
	pthread_t helper;

	for (size_t number; (number = loop.next++) < count;) {
		/* Before each, since an outer loop may have given up a CPU meanwhile. */
		while (number + 1 + helpers.count < count && add_helper(&loop, cpus, &helper))
			PUSH(helpers, helper);
		work(context, number);
	}
	busy_threads--;
	EACH(each, helpers)
		pthread_join(*each, NULL);
	busy_threads++;
	free(helpers.items);
}
