#include "base/process/thread_stacks.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/os/pages.h"
#include "base/process/process.h"

enum {
	/* The program's own SA_ONSTACK handlers land here too.  Untouched pages cost nothing. */
	SIGNAL_STACK = 256 * 1024,
	/* Ends in mid-page, so that the part in use shares a page with the record. */
	WORK_STACK = 18 * 1024,
	/* Linux 6.13's guard pages, which unlike a change of protection do not split a mapping. */
	ADVICE_GUARD_INSTALL = 102,
	ADVICE_GUARD_REMOVE = 103,
	MOST_PROTECTED_GUARDS = 16,
};

static atomic_uint protected_guards;

static size_t below_record(void)
{
	return 2 * process.page_size + SIGNAL_STACK + WORK_STACK;
}

void *thread_stacks_allocate(size_t record_size)
{
	/* A thread that lost a race for this block may still read its first word, so the guard is
	 * the second page. */
	char *pages = pages_allocate(below_record() + record_size);

	if (!pages)
		return NULL;

	char *guard = pages + process.page_size;

	if (SYS(madvise, guard, process.page_size, ADVICE_GUARD_INSTALL) < 0 &&
	    protected_guards++ < MOST_PROTECTED_GUARDS)
		SYS(mprotect, guard, process.page_size, PROT_NONE);
	return pages + below_record();
}

void thread_stacks_free(void *record, size_t record_size)
{
	char *pages = (char *)record - below_record(), *guard = pages + process.page_size;

	SYS(madvise, guard, process.page_size, ADVICE_GUARD_REMOVE);
	if (protected_guards)
		SYS(mprotect, guard, process.page_size, PROT_READ | PROT_WRITE);
	pages_free(pages, below_record() + record_size);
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
