#include "features/waits/running.h"

#include "base/os/pages.h"
#include "base/process/settings.h"
#include "base/process/threads.h"
#include "features/detail/frames.h"

static size_t offset_in_thread;

/* NULL until its first sample. */
static struct recent_samples **samples_in(const struct thread *thread)
{
	return (struct recent_samples **)((char *)thread + offset_in_thread);
}

void running_start(void)
{
	offset_in_thread = threads_reserve(sizeof(struct recent_samples *));
}

void running_add_samples(struct samples *samples)
{
	struct recent_samples **recent = samples_in(samples->thread);

	if (samples->kind == COUNTER_RUNNING && frames_of(samples) &&
	    (*recent || (*recent = pages_allocate(sizeof **recent))))
		recent_samples_add(*recent, (struct recent_sample){ .moment = samples->moment,
								    .ns = samples->weight.samples *
									  settings.period_ns,
								    .frame = samples->frame });
}

void running_end_thread(struct thread *thread)
{
	/* A sample that was taken after this would get a new block. */
	samples_collect_thread(thread);
	pages_free(*samples_in(thread), sizeof(struct recent_samples));
	*samples_in(thread) = NULL;
}

size_t running_between(const struct thread *thread, int64_t start, int64_t end,
		       struct recent_sample *chosen, size_t room)
{
	samples_collect_thread((struct thread *)thread);
	return *samples_in(thread)
		       ? recent_samples_choose(*samples_in(thread), false, start, end, chosen, room)
		       : 0;
}
