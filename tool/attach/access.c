#include "tool/attach/access.h"

#include <unistd.h>

#include "format/control.h"
#include "tool/run/proc.h"
#include "tool/util/say.h"

pid_t access_check(pid_t id)
{
	const pid_t pid = (pid_t)proc_status(id, "Tgid:", 10);
	const struct proc_stat status = proc_stat(pid);

	if (pid == 0)
		fail("there is no process %d", id);
	if (status.state == 'Z' && proc_status(pid, "Threads:", 10) < 2)
		fail("%s (pid %d) has ended, and waits for its parent", status.name, pid);

	/* The kernel asks the same rights for these as for events. */
	mapping_list mappings = proc_mappings(pid);
	const bool is_visible = mappings.count > 0;
	const uid_t owner = (uid_t)proc_status(pid, "Uid:", 10);

	proc_mappings_free(&mappings);
	if (is_visible)
		return pid;
	if (proc_status(pid, "VmSize:", 10) == 0 && status.state != 'Z')
		fail("%s (pid %d) is a thread of the kernel's, and has no program", status.name,
		     pid);
	if (owner != geteuid())
		fail("%s (pid %d) belongs to another user, uid %u; use sudo", status.name, pid,
		     owner);
	fail("%s (pid %d) is closed to its own user, as after a change of user or of capabilities; "
	     "use sudo",
	     status.name, pid);
}

char *access_recording_directory(pid_t pid)
{
	/* The variable alone may only be on its way to a child. */
	return proc_status(pid, "SigCgt:", 16) >> (CONTROL_SIGNAL - 1) & 1
		       ? proc_variable(pid, "GMON_DETAIL")
		       : NULL;
}
