/* The layout that hooks.S and timed_calls_shared.c agree on. */
#ifndef FEATURES_LATENCY_X86_64_TRAMPOLINES_H
#define FEATURES_LATENCY_X86_64_TRAMPOLINES_H

#define TRAMPOLINE_BITS 13
#define TRAMPOLINES (1 << TRAMPOLINE_BITS)
#define TRAMPOLINE_SIZE 16

/* Where in one a call returns to.  Unwinders look up the byte before that. */
#define TRAMPOLINE_ENTRY 4

#endif
