/* What hooks.S and the C beside it agree on. */
#ifndef FEATURES_LATENCY_X86_64_TRAMPOLINES_H
#define FEATURES_LATENCY_X86_64_TRAMPOLINES_H

#define TRAMPOLINE_BITS 13
#define TRAMPOLINES (1 << TRAMPOLINE_BITS)
#define TRAMPOLINE_SIZE 16

/* Where in one a call returns to.  Unwinders look up the byte before that. */
#define TRAMPOLINE_ENTRY 4

#ifndef __ASSEMBLER__
/* The trampolines, the hook that comes right after them, and the one that stubs call. */
__attribute__((visibility("hidden"))) extern const char gmon_timed_return[], timing_exit_hook[],
	timing_entry_hook[];
#endif

#endif
