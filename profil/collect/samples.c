#include "profil/collect/samples.h"

#include "base/process/image.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/settings.h"
#include "profil/collect/profil_buffers.h"
#include "profil/sample/ring.h"
#include "profil/sched/events.h"

struct sample_totals sample_totals;

static _Atomic int64_t measured_profiler_ns;

static uint32_t innermost_frame(const struct trace *trace)
{
	struct tally *frames = &sample_totals.frames;
	uint32_t id = 0;

	for (size_t i = trace->depth; i-- > 0;) {
		struct tally_key key = { id, modules_place(trace->addresses[i]), 0 };
		const struct tally_entry *frame = tally_add(frames, key, 0);

		if (!frame)
			return 0;
		id = (uint32_t)(frame - tally_at(frames, 0)) + 1;
	}
	return id;
}

struct site samples_locate(const struct trace *trace)
{
	return (struct site){ .bin = trace->charged,
			      .frame = settings.detail ? innermost_frame(trace) : 0 };
}

void samples_add(const struct thread *thread, struct site site, bool waiting, struct weight weight)
{
	uint64_t samples = weight.samples;
	struct tally_key bin = { .a = (site.bin - image.object.bias) & ~(uint64_t)1 };
	struct tally_key stack = { thread->id, site.frame, waiting };

	*(waiting ? &sample_totals.waiting : &sample_totals.running) += samples;
	if (site.bin == image.object.stand_in)
		sample_totals.without_caller += samples;
	if (image_covers(site.bin) && !tally_add(&sample_totals.histogram, bin, samples))
		losses_add(LOSS_SAMPLES, samples);
	if (settings.detail && !(site.frame && tally_add(&sample_totals.stacks, stack, samples)))
		losses_add(LOSS_DETAIL, samples);
	else if (settings.detail && weight.grain > 1)
		tally_add(&sample_totals.extra_variance, stack, samples * (weight.grain - 1));
}

static void add_running(const struct thread *thread, const struct trace *trace,
			struct weight weight)
{
	struct site site = samples_locate(trace);

	samples_add(thread, site, false, weight);
	if (trace->kind == TRACE_CUT_SHORT)
		losses_add(LOSS_STACKS_CUT, weight.samples);
	if (settings.sched && site.frame)
		events_put(&(struct event){ .kind = EVENT_SAMPLE,
					    .thread = thread->id,
					    .time = trace->taken_at,
					    .value_count = 1,
					    .values = { site.frame } });
}

void samples_collect_thread(struct thread *thread)
{
	static struct trace trace;

	for (struct weight weight; (weight = ring_take(thread->sampling, &trace)).samples;) {
		profil_buffers_add(trace.addresses[0], weight.samples * settings.period_ns);
		if (trace.kind == TRACE_PROFILER)
			sample_totals.in_profiler += weight.samples;
		else if (trace.kind == TRACE_PAUSED)
			sample_totals.paused += weight.samples;
		else
			add_running(thread, &trace, weight);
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
	tally_clear(&totals->stacks);
	tally_clear(&totals->extra_variance);
	*totals = (struct sample_totals){ .histogram = totals->histogram,
					  .frames = totals->frames,
					  .stacks = totals->stacks,
					  .extra_variance = totals->extra_variance };
	measured_profiler_ns = 0;
	losses_forget(LOSS_STACKS_CUT);
}

void samples_start_in_child(bool whole)
{
	tally_abandon(&sample_totals.histogram, whole);
	tally_abandon(&sample_totals.frames, whole);
	tally_abandon(&sample_totals.stacks, whole);
	tally_abandon(&sample_totals.extra_variance, whole);
	samples_clear();
}
