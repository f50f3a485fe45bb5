/* Moments in a process's life that libgmon.so.0 sees by standing in front of libc. */
#include <dlfcn.h>
#include <unistd.h>

#include "base/link.h"
#include "base/lock.h"
#include "base/modules.h"
#include "base/process.h"
#include "base/settings.h"
#include "libgmon/endings.h"
#include "libgmon/ledger.h"
#include "libgmon/session.h"
#include "libgmon/thread_life.h"
#include "profil/sampler.h"

typedef void procedure(void);

int __libc_start_main(procedure *main, int count, char **arguments, procedure *init,
		      procedure *fini, procedure *run_destructors, void *stack_end);

static procedure *loaders_destructors;

static void note_exit_then_destruct(void)
{
	endings_note_exit();
	if (loaders_destructors)
		loaders_destructors();
}

EXPORT int __libc_start_main(procedure *main, int count, char **arguments, procedure *init,
			     procedure *fini, procedure *run_destructors, void *stack_end)
{
	__typeof__(__libc_start_main) *next = link_next("__libc_start_main");

	link_main = (uintptr_t)main;
	loaders_destructors = run_destructors;
	return next(main, count, arguments, init, fini, note_exit_then_destruct, stack_end);
}

static void refresh_on_stack(void *unused)
{
	(void)unused;
	modules_refresh(ledger_collect);
}

static void refresh_modules(void)
{
	if (settings.detail && process_is_profiled()) {
		signal_mask previous = lock_enter();

		lock_run_on_stack(refresh_on_stack, NULL);
		lock_leave(previous);
	}
}

/* Learn the library while it is there, and settle its addresses before another can have them. */
EXPORT int dlclose(void *library)
{
	static __typeof__(dlclose) *_Atomic next;

	if (!next)
		next = link_next("dlclose");
	refresh_modules();

	int result = next(library);

	refresh_modules();
	return result;
}

/* The parent leaves from inside libc, where its _exit() is not seen. */
EXPORT int daemon(int keeps_directory, int keeps_files)
{
	__typeof__(daemon) *next = link_next("daemon");

	session_hold_snapshots(true);
	session_write((struct occasion){ .ending = ENDING_EXIT });

	int result = next(keeps_directory, keeps_files);

	session_hold_snapshots(false);
	if (process_is_profiled() && sampler_is_needed())
		thread_life_start_sampler();
	return result;
}
