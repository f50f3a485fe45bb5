#include "base/process/perf_ring.h"

#include <sys/mman.h>

#include "base/process/budgets.h"
#include "base/process/process.h"

int perf_ring_open(struct perf_event_attr event, pid_t tid, int cpu)
{
	/* A vfork child that shares the mapping would else keep the event alive through an exec. */
	event.remove_on_exec = tid >= 0;

	long fd = SYS_OPTIONAL(perf_event_open, &event, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	/* That flag came with Linux 5.13. */
	if (fd == -EINVAL && event.remove_on_exec) {
		event.remove_on_exec = 0;
		fd = SYS(perf_event_open, &event, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	}
	return (int)fd;
}

long perf_ring_map(int fd, size_t data_size, int protection)
{
	if (!budgets_take_mapping())
		return -ENOMEM;

	long ring = SYS(mmap, NULL, process.page_size + data_size, protection, MAP_SHARED, fd, 0);

	if (ring < 0)
		budgets_return_mapping();
	return ring;
}

void perf_ring_unmap(void *ring, size_t data_size)
{
	if (ring) {
		SYS(munmap, ring, process.page_size + data_size);
		budgets_return_mapping();
	}
}
