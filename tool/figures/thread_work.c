#include "tool/figures/thread_work.h"

#include <math.h>

/* MOMENT in bins from the first one's start. */
static double position_of(const struct concurrency *concurrency, uint64_t moment)
{
	size_t rank = RANK(concurrency->stretches, moment);

	if (rank == 0)
		return 0;

	const struct stretch *stretch = AT(concurrency->stretches, rank - 1);

	return (*AT(concurrency->starts, rank - 1) +
		seconds_of(lesser(moment, stretch->end) - stretch->start)) /
	       concurrency->width;
}

struct bin_span bin_span_of(const struct concurrency *concurrency, uint64_t start, uint64_t end)
{
	struct bin_span span = { .from = position_of(concurrency, start),
				 .to = position_of(concurrency, end) };

	span.first = lesser((size_t)span.from, concurrency->bins.count - 1);
	span.end = lesser(greater((size_t)ceil(span.to), span.first + 1), concurrency->bins.count);
	return span;
}

double bin_span_share(struct bin_span span, size_t bin)
{
	if (span.end == span.first + 1)
		return 1;
	return (fmin(span.to, (double)bin + 1) - fmax(span.from, (double)bin)) /
	       (span.to - span.from);
}

struct thread_work thread_work_start(const struct profile *profile, const struct summary *summary,
				     const struct spinning *spinning,
				     const struct concurrency *concurrency)
{
	struct thread_work work = { .profile = profile,
				    .concurrency = concurrency,
				    .slices = allocate(profile->slices.count, sizeof *work.slices),
				    .first_slices = allocate(profile->threads.count,
							     sizeof *work.first_slices),
				    .bins = allocate(concurrency->bins.count, sizeof *work.bins) };

	EACH(sample, profile->samples) {
		struct slice_work *slice = &work.slices[sample->slice];

		if (sample->is_waiting || sample->seconds == 0)
			continue;
		if (slice->sampled == 0) {
			slice->next = work.first_slices[sample->thread];
			work.first_slices[sample->thread] = sample->slice + 1;
		}
		slice->sampled += sample->seconds;
		if (spinning->is_in_node[summary->node_of_frame[sample->frame]])
			slice->spun += sample->seconds;
	}
	return work;
}

struct work *thread_work_in(struct thread_work *work, size_t bin)
{
	if (work->bins[bin].visit != work->visit)
		work->bins[bin] = (struct work){ .visit = work->visit };
	return &work->bins[bin];
}

static void add_spell(struct thread_work *work, const struct spell *spell)
{
	struct bin_span span = bin_span_of(work->concurrency, spell->start, spell->end);

	if (span.to <= span.from || spell->cpu_ns + spell->runqueue_ns == 0)
		return;

	double per_ns = (span.to - span.from) / (double)(spell->end - spell->start);

	for (size_t i = span.first; i < span.end; i++) {
		struct work *bin = thread_work_in(work, i);
		double share = per_ns * bin_span_share(span, i);

		if (bin->working == 0 && share > 0)
			PUSH(work->touched, i);
		bin->running += share * (double)spell->cpu_ns;
		bin->working += share * ((double)spell->cpu_ns + (double)spell->runqueue_ns);
	}
}

/* Returns the share of all THREAD's samples that spun. */
static double add_samples(struct thread_work *work, uint32_t thread)
{
	double sampled = 0, spun = 0;

	for (uint32_t next = work->first_slices[thread]; next; next = work->slices[next - 1].next) {
		const struct slice_work *sums = &work->slices[next - 1];
		const struct time_slice *slice = AT(work->profile->slices, next - 1);
		struct bin_span span = bin_span_of(work->concurrency, slice->start, slice->end);

		for (size_t i = span.first; i < span.end; i++) {
			thread_work_in(work, i)->sampled += bin_span_share(span, i) * sums->sampled;
			thread_work_in(work, i)->spun += bin_span_share(span, i) * sums->spun;
		}
		sampled += sums->sampled;
		spun += sums->spun;
	}
	return spun > 0 ? spun / sampled : 0;
}

void thread_work_visit(struct thread_work *work, uint32_t thread)
{
	work->visit++;
	work->touched.count = 0;
	EACH(spell, AT(work->profile->threads, thread)->spells)
		add_spell(work, spell);

	/* Between samples, the thread is taken to go on as it was. */
	double spun = add_samples(work, thread);

	EACH(position, work->touched) {
		struct work *bin = &work->bins[*position];

		spun = bin->sampled > 0 ? bin->spun / bin->sampled : spun;
		bin->working *= 1 - spun;
		bin->running *= 1 - spun;
	}
}

void thread_work_free(struct thread_work *work)
{
	free(work->slices);
	free(work->first_slices);
	free(work->bins);
	free(work->touched.items);
}
