#include "features/detail/memory_use.h"

#include <sys/resource.h>

#include "base/process/usage.h"
#include "base/util/bounds.h"

static struct rusage at_start;

void memory_use_restart(void)
{
	SYS(getrusage, RUSAGE_SELF, &at_start);
}

bool memory_use_has_faults(void)
{
	return at_start.ru_minflt > 0;
}

struct memory_use memory_use_read(void)
{
	struct rusage now = { 0 };
	uint64_t peak_kib = usage_read_peak_kib();

	SYS(getrusage, RUSAGE_SELF, &now);
	/* Linux's ru_maxrss survives an exec, so it may be that of the program before. */
	if (!peak_kib && !now.ru_minflt)
		peak_kib = positive(now.ru_maxrss);
	return (struct memory_use){ now.ru_minflt > 0, positive(now.ru_minflt - at_start.ru_minflt),
				    positive(now.ru_majflt - at_start.ru_majflt), peak_kib * 1024 };
}
