#include "base/process/thread_stacks.h"

#include <sys/mman.h>

#include "base/os/pages.h"
#include "base/process/process.h"

enum {
	/* The program's own SA_ONSTACK handlers land here too.  Untouched pages cost nothing. */
	SIGNAL_STACK = 256 * 1024,
	/* Ends in mid-page, so that the part in use shares a page with the record. */
	WORK_STACK = 18 * 1024,
};

static size_t below_record(void)
{
	return process.page_size + SIGNAL_STACK + WORK_STACK;
}

void *thread_stacks_map(size_t record_size)
{
	char *pages = pages_map(below_record() + record_size);

	if (!pages)
		return NULL;
	SYS(mprotect, pages, process.page_size, PROT_NONE);
	return pages + below_record();
}

void thread_stacks_unmap(void *record, size_t record_size)
{
	pages_unmap((char *)record - below_record(), below_record() + record_size);
}

stack_t thread_stacks_signal_stack(void *record)
{
	return (stack_t){ .ss_sp = (char *)record - WORK_STACK - SIGNAL_STACK,
			  .ss_size = SIGNAL_STACK };
}

void thread_stacks_offer_signal_stack(void *record)
{
	stack_t stack = { 0 };

	if (SYS(sigaltstack, NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
		stack = thread_stacks_signal_stack(record);
		SYS(sigaltstack, &stack, NULL);
	}
}
