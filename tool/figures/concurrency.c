#include "tool/figures/concurrency.h"

#include <math.h>

#include "tool/figures/thread_work.h"
#include "tool/model/spells.h"

/* Bins are this narrow, unless there would be too many, or too many pairs of a bin and a thread. */
#define NARROWEST_BIN_SECONDS 0.001
enum { MOST_BINS = 1 << 16, MOST_PAIRS = 1 << 23 };

bool concurrency_is_known(const struct profile *profile)
{
	EACH(process, profile->processes)
		if (process->is_selected && process->has_only_totals)
			return false;
	EACH(sample, profile->samples)
		if (sample->slice == NONE)
			return false;
	return !profile->is_plain;
}

/* When any selected process lived, in order.  Several runs have gaps between them. */
static stretch_list find_lives(const struct profile *profile)
{
	stretch_list lives = { 0 }, joined = { 0 };

	EACH(process, profile->processes) {
		uint64_t start = process->numbers[PROCESS_STARTED_MONOTONIC_NS];

		if (process->is_selected)
			PUSH(lives, (struct stretch){
					    start, start + process->numbers[PROCESS_ELAPSED_NS] });
	}
	SORT_BY_KEY(lives);
	EACH(life, lives) {
		if (joined.count > 0 && life->start <= LAST(joined)->end)
			LAST(joined)->end = greater(LAST(joined)->end, life->end);
		else
			PUSH(joined, *life);
	}
	free(lives.items);
	return joined;
}

static void add_stretch(struct concurrency *concurrency, uint64_t start, uint64_t end)
{
	if (end <= start)
		return;
	PUSH(concurrency->stretches, (struct stretch){ start, end });
	PUSH(concurrency->starts, concurrency->elapsed);
	concurrency->elapsed += seconds_of(end - start);
}

static void find_stretches(struct concurrency *concurrency, const struct profile *profile)
{
	const stretch_list *range = &profile->range.stretches;
	stretch_list lives = find_lives(profile);

	EACH(life, lives) {
		if (!profile->range.words)
			add_stretch(concurrency, life->start, life->end);
		for (size_t i = greater(RANK(*range, life->start), 1) - 1;
		     i < range->count && AT(*range, i)->start < life->end; i++)
			add_stretch(concurrency, greater(life->start, AT(*range, i)->start),
				    lesser(life->end, AT(*range, i)->end));
	}
	free(lives.items);
}

static void make_bins(struct concurrency *concurrency, const struct profile *profile)
{
	double elapsed = concurrency->elapsed, covered = 0;

	EACH(slice, profile->slices)
		covered += fmin(seconds_of(slice->end - slice->start), elapsed);
	EACH(thread, profile->threads)
		EACH(spell, thread->spells)
			covered += fmin(seconds_of(spell->end - spell->start), elapsed);

	double width = fmax(NARROWEST_BIN_SECONDS, fmax(elapsed / MOST_BINS, covered / MOST_PAIRS));
	size_t count = (size_t)fmax(1, round(elapsed / width));

	concurrency->width = elapsed > 0 ? elapsed / (double)count : width;
	while (concurrency->bins.count < count)
		PUSH(concurrency->bins, (struct bin){ .first_thread = NONE });
}

static bool does_more(struct load one, struct load other)
{
	return one.working + one.running > other.working + other.running;
}

static void add_work(struct bin *bin, uint32_t thread, const struct work *work)
{
	/* A sum of ended threads can stand for several at once. */
	double count = fmax(1, ceil(work->working - 1e-6));
	struct load each = { work->working / count, work->running / count };

	bin->all.working += work->working;
	bin->all.running += work->running;
	bin->spinning.working += work->spinning.working;
	bin->spinning.running += work->spinning.running;
	bin->yielding += work->yielding;
	if (does_more(each, bin->first)) {
		bin->second = count > 1 ? each : bin->first;
		bin->first = each;
		bin->first_thread = thread;
	} else if (does_more(each, bin->second)) {
		bin->second = each;
	}
}

static void sum_bin(struct concurrency *concurrency, struct bin *bin)
{
	/* Threads yield to one that has work.  If none seems to, that one has lacked a core too. */
	double working = fmax(bin->all.working, fmin(1, bin->all.working + bin->yielding));
	double width = concurrency->width, runqueue = working - bin->all.running;
	double busy = fmin(1, working);
	double on_cpu = busy > 0 ? fmin(1, bin->all.running / busy) : 0;

	/* One thread is alone if the work is spread out, or while it has more than any other. */
	double spread_out = busy - fmin(1, working - busy);
	double lead = fmax(0, bin->first.working - bin->second.working);
	double serial = fmax(spread_out, lead);

	/* A thread that runs last, having waited for a core, is alone only for want of one. */
	double lead_on_cpu = on_cpu > 0 ? (bin->first.running - bin->second.running) / on_cpu : 0;
	double delayed = fmin(busy - serial, runqueue);

	serial = fmax(0, fmin(fmin(serial, busy), fmax(serial - delayed, lead_on_cpu)));

	double only_spinning = fmin(1 - busy, bin->spinning.working);

	bin->busy = busy;
	bin->alone = fmin(fmin(serial, bin->first.working), fmax(lead, lead_on_cpu));
	concurrency->idle += width * (1 - busy - only_spinning);
	concurrency->only_spinning += width * only_spinning;
	if (only_spinning > 0)
		concurrency->spinning_on_cpu +=
			width * only_spinning * bin->spinning.running / bin->spinning.working;
	concurrency->serial += width * serial;
	concurrency->parallel += width * (busy - serial);
	concurrency->least_serial += width * fmin(serial, spread_out);
	concurrency->serial_cpu += width * serial * on_cpu;
	concurrency->cpu += width * bin->all.running;
	concurrency->runqueue += width * runqueue;
}

struct concurrency concurrency_measure(struct profile *profile, const struct summary *summary,
				       const struct spinning *spinning)
{
	struct concurrency concurrency = { 0 };

	/* A range has found them already, and has since cut the times that they are fitted to. */
	if (!profile->range.words)
		spells_find(profile);
	find_stretches(&concurrency, profile);
	make_bins(&concurrency, profile);

	struct thread_work work = thread_work_start(profile, summary, spinning, &concurrency);

	for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
		if (!AT(profile->threads, thread)->is_selected)
			continue;
		thread_work_visit(&work, thread);
		EACH(bin, work.touched)
			add_work(AT(concurrency.bins, *bin), thread, &work.bins[*bin]);
	}
	thread_work_free(&work);
	EACH(bin, concurrency.bins)
		if (concurrency.elapsed > 0)
			sum_bin(&concurrency, bin);
	return concurrency;
}

double concurrency_seconds_on(const struct concurrency *concurrency, double cores)
{
	return concurrency->idle + concurrency->spinning_on_cpu + concurrency->serial_cpu +
	       fmax(0, concurrency->cpu - concurrency->serial_cpu) / cores;
}

double concurrency_seconds_uncrowded(const struct concurrency *concurrency)
{
	double work = concurrency->cpu + concurrency->runqueue - concurrency->serial;
	double threads = concurrency->parallel > 0 ? work / concurrency->parallel : 0;

	return fmin(concurrency->elapsed, concurrency_seconds_on(concurrency, fmax(2, threads)));
}

void concurrency_free(struct concurrency *concurrency)
{
	free(concurrency->stretches.items);
	free(concurrency->starts.items);
	free(concurrency->bins.items);
}
