/* unloader LIBRARY: for a second, unloads it just after sleeping in it.  Prints how often. */
#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>

#include "subject.h"

/* Then each wake-up of this thread preempts the sampler, wherever that is. */
static void hobble_other_threads(void)
{
	DIR *threads = opendir("/proc/self/task");

	REQUIRE(threads);
	for (const struct dirent *entry; (entry = readdir(threads));) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid && tid != getpid())
			REQUIRE(sched_setscheduler(tid, SCHED_IDLE, &(struct sched_param){ 0 }) ==
				0);
	}
	closedir(threads);
}

int main(int count, char **arguments)
{
	long rounds = 0, until = microseconds_on(CLOCK_MONOTONIC) + 1000000;

	REQUIRE(count == 2);
	hobble_other_threads();
	do {
		void *library = dlopen(arguments[1], RTLD_NOW);

		REQUIRE(library);
		((void (*)(long))dlsym(library, "nap"))(1 + rounds++ % 50);
		REQUIRE(dlclose(library) == 0 && usleep(10) == 0);
		leaf();
	} while (microseconds_on(CLOCK_MONOTONIC) < until);
	printf("%ld\n", rounds);
	return 0;
}
