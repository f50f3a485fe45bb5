/* The functions of libgmon.h. */
#include "libgmon/libgmon.h"

#include "base/os/link.h"
#include "base/process/settings.h"
#include "base/process/threads.h"
#include "libgmon/marking.h"
#include "libgmon/session.h"
#include "mcount/mcount.h"

EXPORT int gmon_dump(const char *path)
{
	return sys_to_errno(session_dump(path));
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

EXPORT void gmon_mark(const char *label)
{
	if (settings.detail)
		marking_put(label ? label : "");
}
