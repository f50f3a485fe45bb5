#include "features/latency/backtraces_shared.h"

#include <execinfo.h>
#include <string.h>
#include <unwind.h>

#include "base/os/link.h"
#include "base/os/loader.h"
#include "base/os/pages.h"
#include "features/latency/x86_64/trampolines.h"
#include "features/patch/rebinding_shared.h"

static __typeof__(backtrace) *next_backtrace;
static __typeof__(_Unwind_Backtrace) *next_walk;
static __typeof__(_Unwind_GetIP) *address_of;

/* The first frame that is the runtime's is the filter's own. */
static bool is_added(uintptr_t address, bool *has_seen_filter)
{
	if (!*has_seen_filter && link_is_runtime_code(address))
		return *has_seen_filter = true;
	return address >= (uintptr_t)gmon_timed_return && address <= (uintptr_t)timing_exit_hook;
}

/* Each frame may have a trampoline, which is two more. */
static int filter_backtrace(void **addresses, int size)
{
	const int room = size > 0 && size < INT32_MAX / 4 ? 3 * size + 3 : 0;
	void **all = room ? pages_allocate((size_t)room * sizeof *all) : NULL;
	void **taken = all ? all : addresses;
	const int count = next_backtrace(taken, all ? room : size);
	bool has_seen_filter = false;
	int kept = 0;

	for (int i = 0; i < count && kept < size; i++)
		if (!is_added((uintptr_t)taken[i], &has_seen_filter))
			addresses[kept++] = taken[i];
	pages_free(all, (size_t)room * sizeof *all);
	return kept;
}

struct walk {
	_Unwind_Trace_Fn visit;
	void *argument;
	bool has_seen_filter;
};

static _Unwind_Reason_Code filter_frame(struct _Unwind_Context *context, void *argument)
{
	struct walk *walk = argument;

	return is_added(address_of(context), &walk->has_seen_filter)
		       ? _URC_NO_REASON
		       : walk->visit(context, walk->argument);
}

static _Unwind_Reason_Code filter_walk(_Unwind_Trace_Fn visit, void *argument)
{
	return next_walk(filter_frame, &(struct walk){ visit, argument, false });
}

/* An unwinder that only one library can see is left alone. */
static uintptr_t filter_for(const char *name)
{
	const bool is_walk = strcmp(name, "_Unwind_Backtrace") == 0;

	if (!is_walk && strcmp(name, "backtrace") != 0)
		return 0;
	if (is_walk && !next_walk) {
		address_of = (void *)link_first("_Unwind_GetIP");
		next_walk = address_of ? (void *)link_first(name) : NULL;
	}
	/* Last, since a lookup that succeeds clears what dlerror() would say. */
	next_backtrace = (void *)link_first("backtrace");
	if (is_walk)
		return next_walk ? (uintptr_t)filter_walk : 0;
	return next_backtrace ? (uintptr_t)filter_backtrace : 0;
}

void backtraces_filter_in(uintptr_t address)
{
	struct loaded_object object;

	if (loader_find(&(struct peek){ 0 }, address, &object))
		rebinding_apply(object.link_map, filter_for);
}
