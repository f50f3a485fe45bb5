/* The functions of libgmon.h, but for marks and spans, which are features. */
#include "libgmon/libgmon.h"

#include "base/os/link.h"
#include "base/process/threads.h"
#include "libgmon/session.h"
#include "mcount/mcount.h"

EXPORT int gmon_dump(const char *path)
{
	return sys_to_errno(
		session_write((struct occasion){ .ending = ENDING_SNAPSHOT, .path = path }));
}

EXPORT void gmon_reset(void)
{
	session_reset();
}

static void change_pause(void (*change)(void))
{
	struct thread *thread = threads_self();

	change();
	if (thread)
		thread->paused = mcount_thread_is_paused();
}

EXPORT void gmon_pause(void)
{
	change_pause(mcount_pause_thread);
}

EXPORT void gmon_resume(void)
{
	change_pause(mcount_resume_thread);
}
