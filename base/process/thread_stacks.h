/*
 * The memory that each thread's record sits on:
 *
 *   | guard page | signal stack | work stack | record ... |
 *
 * The kernel puts signal frames on the signal stack, unless the program gives the thread its own.
 * From a stack of the program's, which may be tiny, the sampling handler moves to the work stack.
 */
#ifndef BASE_PROCESS_THREAD_STACKS_H
#define BASE_PROCESS_THREAD_STACKS_H

#include <signal.h>
#include <stddef.h>

/* Returns RECORD_SIZE zeroed bytes with both stacks below them, or NULL. */
void *thread_stacks_allocate(size_t record_size);
void thread_stacks_free(void *record, size_t record_size);

static inline void *thread_stacks_work_top(void *record)
{
	return record;
}

stack_t thread_stacks_signal_stack(void *record);

/* Give the calling thread RECORD's signal stack, unless it has one. */
void thread_stacks_offer_signal_stack(void *record);

#endif
