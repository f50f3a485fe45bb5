/* How long a thread waited for a CPU after it was made or woken, which no switch says. */
#ifndef TOOL_MODEL_WAKEUPS_H
#define TOOL_MODEL_WAKEUPS_H

#include "tool/model/profile.h"

/* It ends with a switch to the thread, on CPU. */
struct wakeup_wait {
	uint64_t start, end;
	uint32_t cpu;
	uint32_t wakeups; /* for how many the kernel gave one total; 0 after it was made */
};

typedef LIST(struct wakeup_wait) wakeup_list;

/* Each total is put at the end of the longest sleep that it covers, and the rest in the next. */
wakeup_list wakeups_find(const struct profile *profile, const struct thread *thread);

#endif
