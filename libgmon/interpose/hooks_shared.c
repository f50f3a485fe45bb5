/* Moments in a process's life that libgmon.so.0 sees by standing in front of libc. */
#include <dlfcn.h>
#include <unistd.h>

#include "base/os/link.h"
#include "base/process/lock.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "libgmon/exit_paths.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/session.h"
#include "libgmon/thread_life.h"
#include "profil/sampler.h"

typedef int main_function(int count, char **arguments, char **environment);

int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
		      void *loader_fini, void *stack_end);

/* gcrt1.o has registered _mcleanup() by now, wherever it did so; so this handler comes first. */
static int enter_main(int count, char **arguments, char **environment)
{
	if (process.is_started)
		__cxa_atexit(exit_paths_note_exit, NULL, NULL);
	return ((main_function *)link_main)(count, arguments, environment);
}

EXPORT int __libc_start_main(main_function *main, int count, char **arguments, void *init,
			     void *fini, void *loader_fini, void *stack_end)
{
	link_main = (uintptr_t)main;
	return LINK_NEXT(__libc_start_main)(enter_main, count, arguments, init, fini, loader_fini,
					    stack_end);
}

static void refresh_on_stack(void *unused)
{
	(void)unused;
	modules_refresh(call_totals_collect);
	call_totals_collect();
}

/* Learn the library while it is there, and settle its addresses before another can have them. */
static void note_unload(bool begins)
{
	if (!process_is_profiled())
		return;

	signal_mask previous = lock_enter();

	modules_note_unload(begins);
	if (settings.detail)
		lock_run_on_stack(refresh_on_stack, NULL);
	lock_leave(previous);
}

EXPORT int dlclose(void *library)
{
	note_unload(true);

	int result = LINK_NEXT(dlclose)(library);

	note_unload(false);
	return result;
}

/* The parent leaves from inside libc, where its _exit() is not seen. */
EXPORT int daemon(int keeps_directory, int keeps_files)
{
	session_hold_snapshots(true);
	session_write((struct occasion){ .ending = ENDING_EXIT });

	int result = LINK_NEXT(daemon)(keeps_directory, keeps_files);

	session_hold_snapshots(false);
	if (process_is_profiled() && sampler_is_needed())
		thread_life_start_sampler();
	return result;
}
