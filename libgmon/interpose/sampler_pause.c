#include "libgmon/interpose/sampler_pause.h"

#include <sched.h>

#include "base/os/link.h"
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

EXPORT int unshare(int flags)
{
	/* The kernel refuses the first four to a process with threads; the rest move the caller. */
	bool was_stopped =
		sampler_pause_begin(flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND |
					     CLONE_VM | CLONE_NEWNS | CLONE_FS));
	long result = SYS(unshare, flags);

	sampler_pause_end(was_stopped);
	return sys_to_errno(result);
}

EXPORT int setns(int fd, int kinds)
{
	bool was_stopped = sampler_pause_begin(
		!kinds || kinds & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME));
	long result = SYS(setns, fd, kinds);

	sampler_pause_end(was_stopped);
	return sys_to_errno(result);
}
