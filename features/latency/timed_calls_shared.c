#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "base/os/link.h"
#include "base/os/loader.h"
#include "base/os/pages.h"
#include "base/os/sys.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "base/process/stub_areas.h"
#include "base/util/text.h"
#include "features/latency/backtraces_shared.h"
#include "features/latency/timers.h"
#include "features/latency/timing.h"
#include "features/latency/x86_64/trampolines.h"
#include "features/patch/rebinding_shared.h"
#include "features/patch/timed_calls.h"
#include "format/plan.h"

enum { MOST_PROBES = 256, MOST_MODULES = 1024 };

/* Added to the number of a function that the runtime calls for its own ends. */
enum { IS_IMPORTED = MOST_TIMERS };

/* These are for hooks.S. */
#pragma GCC visibility push(hidden)
void timed_calls_enter(uint32_t function, uintptr_t *frame, uint64_t registers);

/* A hash table.  An entry never changes once it is set, so it is right in a fork child too. */
_Atomic uintptr_t timing_return_addresses[TRAMPOLINES] LARGE;
#pragma GCC visibility pop

/* With such a runtime in the process, its generated code may be anywhere but in these. */
static atomic_bool has_runtime;
static struct {
	_Atomic uintptr_t start, end;
} plain_modules[MOST_MODULES] LARGE;

static void (*note_new_library)(uintptr_t address);

static void say(const char *line)
{
	signal_mask previous = mask_set(MASK_ALL);

	message_say("%s", line);
	mask_set(previous);
}

static bool may_be_redirected(uintptr_t return_address)
{
	for (size_t i = 0; has_runtime && i < MOST_MODULES && plain_modules[i].end; i++)
		if (return_address >= plain_modules[i].start &&
		    return_address < plain_modules[i].end)
			return true;
	return !has_runtime;
}

/* The trampoline that stands for RETURN_ADDRESS; or 0, with the loss counted. */
static uintptr_t trampoline_for(uintptr_t return_address)
{
	const size_t home = return_address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TRAMPOLINE_BITS);

	for (size_t probe = 0; probe < MOST_PROBES; probe++) {
		const size_t position = (home + probe) % TRAMPOLINES;
		_Atomic uintptr_t *entry = &timing_return_addresses[position];
		uintptr_t held = *entry;

		if (!held && !may_be_redirected(return_address)) {
			losses_add(LOSS_RUNTIMES_CALLS, 1);
			return 0;
		}
		if ((!held && atomic_compare_exchange_strong(entry, &held, return_address)) ||
		    held == return_address)
			return (uintptr_t)gmon_timed_return + position * TRAMPOLINE_SIZE +
			       TRAMPOLINE_ENTRY;
	}
	losses_add(LOSS_TRAMPOLINES, 1);
	return 0;
}

void timed_calls_enter(uint32_t function, uintptr_t *frame, uint64_t registers)
{
	const uintptr_t return_address = stub_areas_true_return(*frame);
	const bool is_tail = return_address != *frame;

	if (function >= IS_IMPORTED)
		function = link_is_runtime_code(return_address) ? 0 : function - IS_IMPORTED;
	if (!function)
		return;
	/* The first function of a hand-written coroutine has 0 there, and never returns. */
	if (return_address && !is_tail) {
		const uintptr_t trampoline = trampoline_for(return_address);

		if (!trampoline)
			return;
		*frame = trampoline;
	}
	timing_enter(function, (uintptr_t)frame, registers, return_address, is_tail);
}

uintptr_t timed_calls_hook(void)
{
	return (uintptr_t)timing_entry_hook;
}

/* What it passes on for the program is looked up by name, and so is not among these. */
static bool is_runtimes_import(uintptr_t address)
{
	struct loaded_object runtime;

	if (!loader_find(&(struct peek){ 0 }, (uintptr_t)timing_entry_hook, &runtime))
		return false;

	const struct dynamic_tables tables = loader_read_tables(runtime.link_map);
	const ElfW(Rela) *relocation;

	for (size_t i = 0; (relocation = dynamic_relocation(&tables, i)); i++)
		if (*(const uintptr_t *)(runtime.link_map->l_addr + relocation->r_offset) ==
			    address &&
		    ELF64_R_SYM(relocation->r_info))
			return true;
	return false;
}

uint32_t timed_calls_number(uintptr_t address)
{
	const bool is_clock = address == (uintptr_t)link_libc()->clock_gettime;

	/* The runtime's calls of these cannot be told from those that it passes on. */
	if (is_clock || address == (uintptr_t)link_libc()->sigaction) {
		say(is_clock ? "clock_gettime is not timed, since the profiler calls it too"
			     : "sigaction is not timed, since the profiler calls it too");
		return 0;
	}
	return timing_add_function(address) + (is_runtimes_import(address) ? IS_IMPORTED : 0);
}

/* Its calls often have the same registers, so their first overlap would be seen too late. */
static bool is_greenlet(const struct elf_object *elf)
{
	static const char name[] = "_greenlet.";
	struct loaded_object object;

	return loader_find(&(struct peek){ 0 }, elf->start, &object) &&
	       strncmp(text_base_name(object.link_map->l_name), name, sizeof name - 1) == 0;
}

void timed_calls_note_module(const struct elf_object *elf, bool knows_returns)
{
	size_t i = 0;

	backtraces_filter_in(elf->start);
	if (is_greenlet(elf))
		timing_expect_copied_stacks();
	if (knows_returns)
		has_runtime = true;
	while (i < MOST_MODULES && plain_modules[i].end && plain_modules[i].start != elf->start)
		i++;
	if (i < MOST_MODULES && !knows_returns) {
		plain_modules[i].start = elf->start;
		plain_modules[i].end = elf->end;
	}
}

static void start_library(void)
{
	note_new_library((uintptr_t)__builtin_return_address(0));
}

/*
 * A new library is seen when its _init calls __gmon_start__.  A -pg program has its own, which the
 * libraries that it starts with are bound to already, and which does nothing after its first call.
 */
static void take_programs_start_hook(void)
{
	/* By name, since before glibc 2.34 it is in another library. */
	__typeof__(dladdr1) *describe = link_next("dladdr1");
	const uintptr_t hook = link_first("__gmon_start__");
	const ElfW(Sym) *symbol = NULL;
	Dl_info found;

	if (!link_is_runtime_code(hook) &&
	    describe((void *)hook, &found, (void **)&symbol, RTLD_DL_SYMENT) > 0 && symbol)
		rebinding_store((uintptr_t)&symbol->st_value,
				symbol->st_value + ((uintptr_t)start_library - hook));
}

bool timed_calls_start(void (*note_library)(uintptr_t address))
{
	if (!process_variable(PLAN_TIMING_REQUEST)) {
		say("GMON_LATENCY works only under 'gmon run', which finds the functions");
		return false;
	}
	stub_areas_trampolines =
		(struct trampolines){ (uintptr_t)gmon_timed_return,
				      sizeof(char[TRAMPOLINES][TRAMPOLINE_SIZE]),
				      __builtin_ctz(TRAMPOLINE_SIZE), timing_return_addresses };
	note_new_library = note_library;
	take_programs_start_hook();
	return true;
}
