/* For libgmon.a, which should not grow by the trampolines, and for other CPUs. */
#include "base/os/sys.h"
#include "base/process/message.h"
#include "features/patch/timed_calls.h"

bool timed_calls_start(void (*note_library)(uintptr_t address))
{
	signal_mask previous = mask_set(MASK_ALL);

	(void)note_library;
	message_say("GMON_LATENCY needs x86-64 and the shared library; use gmon_span_begin()");
	mask_set(previous);
	return false;
}

void timed_calls_note_module(const struct elf_object *elf, bool knows_returns)
{
	(void)elf, (void)knows_returns;
}

uintptr_t timed_calls_hook(void)
{
	return 0;
}

uint32_t timed_calls_number(uintptr_t address)
{
	(void)address;
	return 0;
}
