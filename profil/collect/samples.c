#include "profil/collect/samples.h"

#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "profil/collect/profil_buffers.h"
#include "profil/sample/ring.h"

struct sample_totals sample_totals;

static _Atomic int64_t measured_profiler_ns;

void samples_add(struct samples *samples)
{
	uint64_t count = samples->weight.samples;
	struct tally_key bin = { .a = (samples->bin - image.object.bias) & ~(uint64_t)1 };

	FEATURES_CALL(add_samples, samples);
	if (samples->kind == COUNTER_PAUSED || samples->kind == COUNTER_HOOK) {
		*(samples->kind == COUNTER_HOOK ? &sample_totals.in_profiler
						: &sample_totals.paused) += count;
		return;
	}
	*(samples->kind == COUNTER_RUNNING ? &sample_totals.running : &sample_totals.waiting) +=
		count;
	if (samples->bin == image.object.stand_in)
		sample_totals.without_caller += count;
	if (image_covers(samples->bin) && !tally_add(&sample_totals.histogram, bin, count))
		losses_add(LOSS_SAMPLES, count);
}

void samples_collect_thread(struct thread *thread)
{
	static struct trace trace LARGE;

	for (struct weight weight; (weight = ring_take(thread->sampling, &trace)).samples;) {
		enum counter_kind kind = trace.kind == TRACE_PROFILER ? COUNTER_HOOK
					 : trace.kind == TRACE_PAUSED ? COUNTER_PAUSED
								      : COUNTER_RUNNING;

		profil_buffers_add(trace.addresses[0], weight.samples * settings.period_ns);
		sample_totals.stacks += kind == COUNTER_RUNNING;
		if (trace.kind == TRACE_CUT_SHORT)
			losses_add(LOSS_STACKS_CUT, weight.samples);
		samples_add(&(struct samples){ thread, kind, weight, trace.charged, trace.taken_at,
					       &trace, 0, trace.mode });
	}
}

void samples_collect(void)
{
	FOR_EACH_THREAD_SLOT(slot) {
		if (slot->has_samples) {
			/* Cleared first, so that a sample that comes meanwhile sets it again. */
			slot->has_samples = false;
			samples_collect_thread(slot->thread);
		}
	}
}

void samples_add_profiler_time(int64_t ns)
{
	atomic_fetch_add_explicit(&measured_profiler_ns, ns, memory_order_relaxed);
}

int64_t samples_profiler_time(void)
{
	return measured_profiler_ns + (int64_t)sample_totals.in_profiler * settings.period_ns;
}

void samples_clear(void)
{
	struct sample_totals *totals = &sample_totals;

	tally_clear(&totals->histogram);
	*totals = (struct sample_totals){ .histogram = totals->histogram };
	measured_profiler_ns = 0;
	losses_forget(LOSS_STACKS_CUT);
}

void samples_start_in_child(void)
{
	profil_buffers_start_in_child(process.is_whole);
	tally_abandon(&sample_totals.histogram, process.is_whole);
	samples_clear();
}
