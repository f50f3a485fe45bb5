/*
 * Loading and unloading libraries, for libgmon.so.0.  Only the detail file holds a library's calls,
 * so without one these do nothing but pass the call on.
 *
 * A library that is opened with RTLD_DEEPBIND or by dlmopen() looks in libc before it looks here,
 * and would call glibc's hook, which is off.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "base/os/link.h"
#include "base/os/loader.h"
#include "base/process/handover.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "features/patch/imports.h"
#include "features/patch/rebinding_shared.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/thread_life.h"

static bool wants_libraries_calls(void)
{
	return settings.detail && process_is_profiled();
}

/* The hook of that NAME that other libraries get, or 0 if it is no hook's. */
static uintptr_t own_hook(const char *name)
{
	bool is_hook = strcmp(name, "mcount") == 0 || strcmp(name, "_mcount") == 0 ||
		       strcmp(name, "__fentry__") == 0;

	return is_hook ? link_first(name) : 0;
}

static void count_failure(int result)
{
	if (result < 0)
		losses_add_failure(LOSS_PLUGIN_CALLS, result);
}

/* Done before the load, so that the library's constructors count too. */
static void point_libcs_symbols_here(void)
{
	static atomic_flag is_done = ATOMIC_FLAG_INIT;
	struct loaded_object libc;

	if (atomic_flag_test_and_set(&is_done) ||
	    !loader_find(&(struct peek){ 0 }, link_in_libc(), &libc))
		return;

	struct dynamic_tables tables = loader_read_tables(libc.link_map);

	/* No entry says how many symbols there are; in libc, their names come right after them. */
	for (const ElfW(Sym) *symbol = tables.symbols; (const char *)(symbol + 1) <= tables.names;
	     symbol++) {
		uintptr_t hook = own_hook(tables.names + symbol->st_name);

		if (hook)
			count_failure(rebinding_store((uintptr_t)&symbol->st_value,
						      hook - libc.link_map->l_addr));
	}
}

/* Another namespace has a libc of its own, which is not there to change until the load is over. */
static void *open_and_rebind(Lmid_t namespace, const char *path, int flags)
{
	struct link_map *library = LINK_NEXT(dlmopen)(namespace, path, flags);
	int saved_errno = errno;

	for (const struct link_map *map = library; map; map = map->l_next)
		count_failure(rebinding_apply(map, own_hook));
	errno = saved_errno;
	return library;
}

/* Such a library's pthread_create() is libc's too. */
__attribute__((used)) static void *choose_dlopen(const char *path, int flags)
{
	/* The file may be deleted soon, and with -pg the load does not reach __gmon_start__. */
	if (path && strrchr(path, '/') && wants_libraries_calls()) {
		signal_mask previous = lock_enter();

		handover_offer(path, path);
		lock_leave(previous);
	}
	if (flags & RTLD_DEEPBIND) {
		thread_life_expect_unseen_thread();
		if (wants_libraries_calls())
			point_libcs_symbols_here();
	}
	return LINK_NEXT(dlopen);
}

__attribute__((used)) static void *choose_dlmopen(Lmid_t namespace, const char *path, int flags)
{
	choose_dlopen(path, namespace == LM_ID_BASE ? flags : RTLD_DEEPBIND);
	if (namespace == LM_ID_BASE || !path || !wants_libraries_calls())
		return LINK_NEXT(dlmopen);
	/* The loader looks at its caller only to search for a bare name, or to expand $ORIGIN. */
	if (strrchr(path, '/') && !strrchr(path, '$'))
		return open_and_rebind;
	losses_add(LOSS_PLUGIN_CALLS, 1);
	return LINK_NEXT(dlmopen);
}

CPU_DEFINE_RELAY(dlopen, choose_dlopen);
CPU_DEFINE_RELAY(dlmopen, choose_dlmopen);

static void note_unload(bool begins)
{
	if (!wants_libraries_calls())
		return;

	struct load_counters counters = elf_object_load_counters();
	signal_mask previous = lock_enter();

	modules_refresh_for_unload(call_totals_collect, counters);
	if (begins)
		imports_resolve_before_unload();
	/* Another thread may load a library at these addresses before the unloading is seen. */
	if (begins && threads_count() > 1)
		call_totals_collect();
	lock_leave(previous);
}

EXPORT int dlclose(void *library)
{
	note_unload(true);

	int result = LINK_NEXT(dlclose)(library);

	note_unload(false);
	return result;
}
