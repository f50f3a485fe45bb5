/*
 * A host without OpenMP, whose threads come from plug-ins that each have their own runtime.  The
 * plug-ins' functions end with tail calls, so the runtime's functions return to the host.
 */
#ifdef PLUGIN
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

static omp_lock_t *door;

void run_team(void (*body)(void))
{
	omp_init_lock(door = malloc(sizeof *door));
#pragma omp parallel num_threads(2)
	body();
}

void take(void)
{
	omp_set_lock(door);
}

void give(void)
{
	omp_unset_lock(door);
}

void in_section(void (*work)(void))
{
#pragma omp critical
	work();
}

void meet(void)
{
#pragma omp barrier
}
#else
#include <dlfcn.h>

#include "contention.h"

#define CALL(name, argument) ((void (*)(void (*)(void)))dlsym(plugin, #name))(argument)

static void *plugin;

static void work_alone(void)
{
	static atomic_int inside;

	REQUIRE(inside++ == 0);
	sleep_ms(20);
	stage++;
	inside--;
}

static void body(void)
{
	CALL(in_section, work_alone);
	CALL(meet, NULL);
	REQUIRE(stage >= 2);
	CALL(take, NULL);
	work_alone();
	CALL(give, NULL);
	CALL(meet, NULL);
	REQUIRE(stage == 4);
}

int main(void)
{
	const char *const paths[] = { "./one.so", "./other.so", "./one.so" };

	alarm(60);
	for (int i = 0; i < 3; i++) {
		REQUIRE((plugin = dlopen(paths[i], RTLD_LAZY)));
		stage = 0;
		CALL(run_team, body);
	}
	return 0;
}
#endif
