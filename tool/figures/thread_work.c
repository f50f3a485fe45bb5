#include "tool/figures/thread_work.h"

#include <math.h>

#include "tool/figures/interpreter_lock.h"

/* A thread that has no sample for so many of the usual gaps has been giving up its core. */
#define MOST_USUAL_GAPS 3.5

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

/* The seconds that it takes a working thread to get its next sample, with its waits for a core. */
static double usual_gap(const struct thread_work *work)
{
	const struct profile *profile = work->profile;
	double seconds = 0, gaps = 0;

	EACH(slice, profile->slices) {
		const struct slice_work *sums = &work->slices[slice - profile->slices.items];
		const struct process *process =
			process_of(profile, AT(profile->threads, slice->thread));
		double period = 1 / (double)greater(process->numbers[PROCESS_RATE], 1);

		if (sums->spun > 0 || sums->sampled < 1.5 * period)
			continue;
		seconds += fmax(seconds_of(slice->end - slice->start), sums->sampled) - period;
		gaps += sums->sampled / period - 1;
	}
	return gaps > 0 ? seconds / gaps : 0;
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
				    .bins = allocate(concurrency->bins.count, sizeof *work.bins),
				    .locked_process = NONE };
	bool *is_locked = interpreter_lock_find(profile);

	if (is_locked)
		work.locked = allocate(concurrency->bins.count, sizeof *work.locked);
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
		if (is_locked && is_locked[sample->frame] && sample->mode != MODE_SYSTEM_CALL)
			slice->locked += sample->seconds;
	}
	if (spinning->may_yield)
		work.usual_gap = usual_gap(&work) / concurrency->width;
	free(is_locked);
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

/* Returns the sums over all THREAD's samples. */
static struct slice_work add_samples(struct thread_work *work, uint32_t thread)
{
	struct slice_work all = { 0 };

	for (uint32_t next = work->first_slices[thread]; next; next = work->slices[next - 1].next) {
		const struct slice_work *sums = &work->slices[next - 1];
		const struct time_slice *slice = AT(work->profile->slices, next - 1);
		struct bin_span span = bin_span_of(work->concurrency, slice->start, slice->end);

		for (size_t i = span.first; i < span.end; i++) {
			struct work *bin = thread_work_in(work, i);

			bin->sampled += bin_span_share(span, i) * sums->sampled;
			bin->spun += bin_span_share(span, i) * sums->spun;
			bin->locked += bin_span_share(span, i) * sums->locked;
		}
		all.sampled += sums->sampled;
		all.spun += sums->spun;
		all.locked += sums->locked;
	}
	return all;
}

/* The touched bins from FIRST up to END have no sample.  Returns the CPU time taken from them. */
static double discount_gap(struct thread_work *work, size_t first, size_t end)
{
	double working = 0, taken = 0;

	for (size_t i = first; i < end; i++)
		working += work->bins[*AT(work->touched, i)].working;
	if (working <= MOST_USUAL_GAPS * work->usual_gap)
		return 0;
	for (size_t i = first; i < end; i++) {
		struct work *bin = &work->bins[*AT(work->touched, i)];
		double share = 1 - work->usual_gap / working;

		bin->yielding = share * bin->working;
		bin->spinning.working += bin->yielding;
		bin->working -= bin->yielding;
		taken += share * bin->running;
		bin->running -= share * bin->running;
	}
	return taken;
}

/*
 * A spinner that yields gets next to no CPU time, and so no sample that would show it.  The CPU
 * time that a spell has spread over such a gap was used where the samples are.
 */
static void discount_yielding(struct thread_work *work)
{
	double taken = 0, room = 0;
	size_t first = 0;

	for (size_t i = 0; i < work->touched.count; i++) {
		const struct work *bin = &work->bins[*AT(work->touched, i)];

		if (bin->sampled == 0)
			continue;
		taken += discount_gap(work, first, i);
		room += bin->working - bin->running;
		first = i + 1;
	}
	taken += discount_gap(work, first, work->touched.count);
	EACH(position, work->touched) {
		struct work *bin = &work->bins[*position];

		if (bin->sampled > 0 && room > 0)
			bin->running += fmin(1, taken / room) * (bin->working - bin->running);
	}
}

static void lay_out(struct thread_work *work, uint32_t thread)
{
	work->visit++;
	work->touched.count = 0;
	EACH(spell, AT(work->profile->threads, thread)->spells)
		add_spell(work, spell);

	/* Between samples, the thread is taken to go on as it was. */
	struct slice_work all = add_samples(work, thread);
	double spun = all.spun > 0 ? all.spun / all.sampled : 0;
	double locked = all.locked > 0 ? all.locked / all.sampled : 0;

	EACH(position, work->touched) {
		struct work *bin = &work->bins[*position];

		spun = bin->sampled > 0 ? bin->spun / bin->sampled : spun;
		locked = bin->sampled > 0 ? bin->locked / bin->sampled : locked;
		bin->locked_share = locked;
		bin->spinning = (struct load){ spun * bin->working, spun * bin->running };
		bin->working *= 1 - spun;
		bin->running *= 1 - spun;
	}
	if (work->usual_gap > 0)
		discount_yielding(work);
}

/* The threads of a process are together in the profile, and THREAD is one of them. */
static void sum_locked_work(struct thread_work *work, uint32_t thread)
{
	const struct thread *threads = work->profile->threads.items;

	work->locked_process = threads[thread].process;
	work->locked_visit++;
	while (thread > 0 && threads[thread - 1].process == work->locked_process)
		thread--;
	for (; thread < work->profile->threads.count &&
	       threads[thread].process == work->locked_process;
	     thread++) {
		if (!threads[thread].is_selected)
			continue;
		lay_out(work, thread);
		EACH(position, work->touched) {
			const struct work *own = &work->bins[*position];
			struct work *sum = &work->locked[*position];

			if (sum->visit != work->locked_visit)
				*sum = (struct work){ .visit = work->locked_visit };
			sum->working += own->locked_share * own->working;
			sum->running += own->locked_share * own->running;
		}
	}
}

/* Only the holder of the lock has work, so waits for a CPU beyond one thread's worth are none. */
static void discount_locked_work(struct work *own, const struct work *sum)
{
	double excess = sum->working - fmax(1, sum->running);

	if (excess > 0)
		own->working -= own->locked_share * (own->working - own->running) * excess /
				(sum->working - sum->running);
}

void thread_work_visit(struct thread_work *work, uint32_t thread)
{
	if (work->locked && work->locked_process != AT(work->profile->threads, thread)->process)
		sum_locked_work(work, thread);
	lay_out(work, thread);
	EACH(position, work->touched)
		if (work->locked && work->locked[*position].visit == work->locked_visit)
			discount_locked_work(&work->bins[*position], &work->locked[*position]);
}

void thread_work_free(struct thread_work *work)
{
	free(work->slices);
	free(work->first_slices);
	free(work->locked);
	free(work->bins);
	free(work->touched.items);
}
