#include "libgmon/interpose/sampler_pause.h"

#include "base/process/process.h"
#include "libgmon/thread_life.h"
#include "profil/sampler.h"

bool sampler_pause_begin(bool needed)
{
	return needed && process_is_profiled() && sampler_stop(INT64_MAX);
}

/* The new sampler takes on the caller's namespaces and credentials. */
void sampler_pause_end(bool was_stopped)
{
	if (was_stopped)
		thread_life_start_sampler();
}
