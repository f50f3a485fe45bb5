#include "tool/model/range.h"

#include <inttypes.h>
#include <math.h>

#include "tool/model/spells.h"
#include "tool/model/thread_times.h"
#include "tool/util/say.h"

/* Without calls at stake, edges this sharp beside the range's length are not worth a line. */
#define HARMLESS_SHARE 0.05

/* What a thread has in the range, in nanoseconds. */
struct sums {
	double cpu, hook, paused, sampled;
	double sliced_cpu, sliced_user; /* only slices tell user time from the kernel's */
	double whole_cpu;		/* in all of the run */
};

struct cutter {
	struct profile *profile;
	stretch_list *own;	/* by thread */
	struct sums *taken;	/* by thread */
	double *shares;		/* by slice: of its time */
	bool *is_taken;		/* by slice: whether its calls are */
	uint64_t *misplaced_ns; /* by slice: how much of it is on the wrong side of an edge */
};

struct stretch range_hull(const struct profile *profile)
{
	const stretch_list *stretches = &profile->range.stretches;

	return stretches->count
		       ? (struct stretch){ AT(*stretches, 0)->start, LAST(*stretches)->end }
		       : (struct stretch){ 0, UINT64_MAX };
}

size_t range_cuts(const struct profile *profile, const struct thread *thread)
{
	const uint64_t *numbers = process_of(profile, thread)->numbers;
	bool is_partial = numbers[PROCESS_PAUSED_NS] > 0 ||
			  (!profile->is_plain && numbers[PROCESS_ENDING] == ENDING_SNAPSHOT);

	return 2 * greater(is_partial, thread->own_range.count ? profile->range.has_times
							       : profile->range.stretches.count);
}

static const stretch_list *stretches_of(const struct cutter *cutter, size_t thread)
{
	return cutter->own[thread].count ? &cutter->own[thread] : &cutter->profile->range.stretches;
}

static bool holds(const stretch_list *stretches, uint64_t moment)
{
	size_t rank = RANK(*stretches, moment);

	return rank > 0 && moment < AT(*stretches, rank - 1)->end;
}

static uint64_t overlap(const stretch_list *stretches, struct stretch span)
{
	uint64_t ns = 0;

	for (size_t rank = RANK(*stretches, span.end); rank > 0; rank--) {
		const struct stretch *stretch = AT(*stretches, rank - 1);

		if (stretch->end <= span.start)
			break;
		ns += lesser(stretch->end, span.end) -
		      (stretch->start > span.start ? stretch->start : span.start);
	}
	return ns;
}

static double share_of(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/* How much of SPAN is in STRETCHES, from 0 to 1. */
static double share_in(const stretch_list *stretches, struct stretch span)
{
	return span.end > span.start
		       ? (double)overlap(stretches, span) / (double)(span.end - span.start)
		       : holds(stretches, span.start);
}

static void add_slice(struct sums *sums, const struct time_slice *slice, double share)
{
	sums->sliced_cpu += share * (double)slice->cpu_ns;
	sums->sliced_user += share * (double)slice->user_ns;
	sums->hook += share * (double)slice->hook_ns;
	sums->paused += share * (double)slice->paused_ns;
}

static void choose_slices(struct cutter *cutter)
{
	for (size_t i = 0; i < cutter->profile->slices.count; i++) {
		struct time_slice *slice = AT(cutter->profile->slices, i);
		const stretch_list *stretches = stretches_of(cutter, slice->thread);
		uint64_t inside = overlap(stretches, (struct stretch){ slice->start, slice->end });

		cutter->is_taken[i] = holds(stretches, time_slice_middle(slice));
		if (AT(cutter->profile->threads, slice->thread)->is_selected)
			cutter->misplaced_ns[i] =
				cutter->is_taken[i] ? slice->end - slice->start - inside : inside;
		cutter->shares[i] =
			share_in(stretches, (struct stretch){ slice->start, slice->end });
		slice->misplaced = fabs(cutter->shares[i] - cutter->is_taken[i]);
		add_slice(&cutter->taken[slice->thread], slice, cutter->shares[i]);
	}
}

static void say_how_sharp(struct cutter *cutter, uint64_t worst_ns, bool has_exact_thread)
{
	struct time_range *range = &cutter->profile->range;
	struct stretch run = { profile_origin(cutter->profile), 0 };

	EACH(slice, cutter->profile->slices)
		run.end = slice->end > run.end ? slice->end : run.end;
	if (!range->has_coarse_calls &&
	    (double)worst_ns * (double)range->stretches.count <=
		    HARMLESS_SHARE * (double)overlap(&range->stretches, run))
		return;
	warnings_add(&range->warnings, "coarse-edges",
		     "time is kept in slices, so each edge of the range is off by up to %.*f s%s",
		     worst_ns < 10000000 ? 3 : 2, ceil((double)worst_ns / 1e6) / 1e3,
		     has_exact_thread	       ? "; counts are exact for a thread that made both "
						 "marks, which --thread can choose"
		     : range->has_coarse_calls ? ", and the calls in that time with it"
					       : "");
}

static void keep_amounts(struct cutter *cutter)
{
	struct profile *profile = cutter->profile;
	size_t samples = 0, arcs = 0;
	uint64_t worst_ns = 0;
	bool has_markers = false, are_markers_exact = true;

	EACH(sample, profile->samples) {
		if (cutter->misplaced_ns[sample->slice] > worst_ns)
			worst_ns = cutter->misplaced_ns[sample->slice];
		if (cutter->shares[sample->slice] == 0)
			continue;
		sample->seconds *= cutter->shares[sample->slice];
		sample->variance *= cutter->shares[sample->slice];
		cutter->taken[sample->thread].sampled +=
			sample->is_waiting ? 0 : sample->seconds * 1e9;
		profile->samples.items[samples++] = *sample;
	}
	EACH(arc, profile->arcs) {
		uint64_t misplaced = cutter->misplaced_ns[arc->slice];

		worst_ns = misplaced > worst_ns ? misplaced : worst_ns;
		profile->range.has_coarse_calls |= misplaced > 0;
		if (cutter->own[arc->thread].count > 0) {
			has_markers = true;
			are_markers_exact &= misplaced == 0;
		}
		if (cutter->is_taken[arc->slice])
			profile->arcs.items[arcs++] = *arc;
		else
			PUSH(profile->unselected_arcs, *arc);
	}
	profile->samples.count = samples;
	profile->arcs.count = arcs;
	say_how_sharp(cutter, worst_ns, has_markers && are_markers_exact);
}

static void cut_waits(struct cutter *cutter)
{
	EACH(amount, cutter->profile->waits.amounts) {
		double share = share_in(stretches_of(cutter, amount->thread),
					(struct stretch){ amount->start, amount->end });

		amount->seconds *= share;
		amount->count *= share;
	}
	KEEP(amount, cutter->profile->waits.amounts, amount->seconds + amount->count > 0);
}

/* Time blocked is what the rest leaves of the thread's life, unless it is a sum of many lives. */
static void cut_times(struct thread *thread, const stretch_list *stretches, uint64_t alive_ns,
		      struct sums *taken)
{
	const uint64_t *numbers = thread->numbers;
	struct thread_times times = { .blocked = (double)alive_ns };

	taken->whole_cpu = (double)numbers[THREAD_CPU_NS];
	EACH(spell, thread->spells) {
		double share = share_in(stretches, (struct stretch){ spell->start, spell->end });

		times.cpu += share * (double)spell->cpu_ns;
		times.runqueue += share * (double)spell->runqueue_ns;
	}
	times.user = times.cpu * (taken->sliced_cpu > 0 ? taken->sliced_user / taken->sliced_cpu
							: share_of((double)numbers[THREAD_USER_NS],
								   taken->whole_cpu));
	if (numbers[THREAD_GROUPED])
		times.blocked =
			(double)numbers[THREAD_BLOCKED_NS] * share_of(times.cpu, taken->whole_cpu);
	thread_times_set(thread, alive_ns, times);
	taken->cpu = (double)numbers[THREAD_CPU_NS];
}

static void cut_thread(struct cutter *cutter, size_t position)
{
	struct thread *thread = AT(cutter->profile->threads, position);
	const stretch_list *stretches = stretches_of(cutter, position);
	uint64_t alive_ns = overlap(stretches, profile_life_of(cutter->profile, thread));

	cut_times(thread, stretches, alive_ns, &cutter->taken[position]);
	thread->is_out_of_range = alive_ns == 0 && cutter->taken[position].sampled == 0;
	KEEP(event, thread->samples, holds(stretches, event->time));
	KEEP(mark, thread->marks, holds(stretches, mark->time) || holds(stretches, mark->time - 1));
}

/* What the profiler measured of itself has no moment, so it is shared out by CPU time. */
static void cut_processes(const struct cutter *cutter)
{
	struct profile *profile = cutter->profile;
	size_t thread = 0;

	for (size_t i = 0; i < profile->processes.count; i++) {
		uint64_t *numbers = AT(profile->processes, i)->numbers;
		struct sums taken = { 0 };
		double whole_cpu = 0;

		for (;
		     thread < profile->threads.count && AT(profile->threads, thread)->process == i;
		     thread++) {
			whole_cpu += cutter->taken[thread].whole_cpu;
			taken.cpu += cutter->taken[thread].cpu;
			taken.sampled += cutter->taken[thread].sampled;
			taken.hook += cutter->taken[thread].hook;
			taken.paused += cutter->taken[thread].paused;
		}

		double share = share_of(taken.cpu, whole_cpu);
		double measured =
			(double)numbers[PROCESS_PROFILER_NS] - (double)numbers[PROCESS_HOOK_NS];

		numbers[PROCESS_CPU_NS] = whole_ns(share * (double)numbers[PROCESS_CPU_NS]);
		numbers[PROCESS_SAMPLED_NS] = whole_ns(taken.sampled);
		numbers[PROCESS_PROFILER_NS] = whole_ns(taken.hook + share * measured);
		numbers[PROCESS_HOOK_NS] = whole_ns(taken.hook);
		numbers[PROCESS_PAUSED_NS] = whole_ns(taken.paused);
	}
}

static void require_slices(const struct profile *profile)
{
	if (profile->is_plain)
		fail("a gmon.out has only totals, so no part of the run can be chosen; use 'gmon "
		     "run'");
	EACH(process, profile->processes)
		if (process->is_selected && process->has_only_totals)
			fail("the file of %s (pid %" PRIu64 ") is of version 1, which has only "
			     "totals, so no part of the run can be chosen; record it again",
			     process->name, process->numbers[PROCESS_PID]);
}

void range_apply(struct profile *profile, struct range_choice choice)
{
	require_slices(profile);

	size_t threads = profile->threads.count, slices = profile->slices.count;
	struct cutter cutter = { profile,
				 allocate(threads, sizeof *cutter.own),
				 allocate(threads, sizeof *cutter.taken),
				 allocate(slices, sizeof *cutter.shares),
				 allocate(slices, sizeof *cutter.is_taken),
				 allocate(slices, sizeof *cutter.misplaced_ns) };

	range_find_bounds(profile, choice, cutter.own);
	profile->range.has_times = choice.from || choice.to;
	spells_find(profile);
	choose_slices(&cutter);
	keep_amounts(&cutter);
	cut_waits(&cutter);
	for (size_t i = 0; i < threads; i++) {
		cut_thread(&cutter, i);
		AT(profile->threads, i)->own_range = cutter.own[i];
	}
	cut_processes(&cutter);
	free(cutter.own);
	free(cutter.taken);
	free(cutter.shares);
	free(cutter.is_taken);
	free(cutter.misplaced_ns);
}
