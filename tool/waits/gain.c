#include "tool/waits/gain.h"

#include <math.h>

#include "tool/figures/concurrency.h"
#include "tool/figures/thread_work.h"

/* The run is judged in at most this many equal steps. */
enum { MOST_STEPS = 128 };

/* The CPU time that was sampled in the calls that wait for an object, and in those that wake. */
struct call_time {
	double waiting, waking;
};

/* A part of one row's waits. */
struct piece {
	uint64_t row_and_thread;
	const struct wait_amount *amount;
};

struct step {
	double seconds, running; /* the second is the CPU time of all threads, less spinning */
	double waited, count;	 /* for the current row */
	double squares;		 /* the sum of the squares of its threads' parts of WAITED */
	double threads_part;	 /* of the current thread */
};

struct estimator {
	struct concurrency run;
	size_t bins_in_step;
	LIST(struct step) steps;
	double cores;
};

static uint32_t number_of_call(struct index *calls, struct wait_places *places, uint32_t frame)
{
	struct location at = wait_place_of(places, frame, false).call;

	return index_add(calls, at.module, at.address);
}

/* By row; allocated.  A call that both waits and wakes counts as waiting. */
static struct call_time *time_calls(const struct waits *waits, const struct summary *summary,
				    const struct spinning *spinning)
{
	enum { DEEPEST_IN_LIBC = 8 };
	const struct profile *profile = waits->profile;
	const struct wait_records *records = &profile->waits;
	struct call_time *times = allocate(waits->rows.count, sizeof *times);
	struct wait_places places = { .code.profile = waits->profile };
	struct index calls = { 0 };
	LIST(double *) sums = { 0 }; /* by call */

	for (int wakes = 0; wakes < 2; wakes++) {
		EACH(blame, records->blames) {
			const struct wait_site *site = AT(records->sites, blame->site);
			uint32_t row = waits->row_of_blame[blame - records->blames.items];
			uint32_t frame = wakes ? blame->holder : site->frame;
			/* OpenMP runs the program's tasks inside these calls. */
			bool has_work = site->kind == WAIT_OPENMP_BARRIER ||
					site->kind == WAIT_OPENMP_TASKS;

			if (row != NONE && frame != NONE && site->kind != WAIT_JOIN && !has_work)
				AT_OR_PUSH(sums, number_of_call(&calls, &places, frame),
					   wakes ? &times[row].waking : &times[row].waiting);
		}
	}
	EACH(sample, profile->samples) {
		uint32_t frame = AT(profile->frames, sample->frame)->caller, call = NONE;

		if (sample->is_waiting ||
		    spinning->is_in_node[summary->node_of_frame[sample->frame]])
			continue;
		for (int depth = 0; call == NONE && frame != NONE && depth < DEEPEST_IN_LIBC;
		     depth++) {
			const struct frame *caller = AT(profile->frames, frame);

			call = index_find(&calls, caller->at.module, caller->at.address);
			frame = caller->caller;
		}
		if (call != NONE)
			**AT(sums, call) += sample->seconds;
	}
	wait_places_free(&places);
	index_free(&calls);
	free(sums.items);
	return times;
}

static void make_steps(struct estimator *estimator)
{
	const struct concurrency *run = &estimator->run;

	estimator->bins_in_step = run->bins.count / MOST_STEPS + 1;
	for (size_t i = 0; i < run->bins.count; i++) {
		struct step *step = AT_OR_PUSH(estimator->steps, i / estimator->bins_in_step,
					       (struct step){ 0 });

		step->seconds += run->width;
		step->running += run->width * AT(run->bins, i)->all.running;
	}
}

static void add_amount(struct estimator *estimator, const struct wait_amount *amount)
{
	struct bin_span span = bin_span_of(&estimator->run, amount->start, amount->end);
	size_t size = estimator->bins_in_step;

	span = (struct bin_span){ span.first / size, (span.end - 1) / size + 1,
				  span.from / (double)size, span.to / (double)size };
	for (size_t i = span.first; i < span.end; i++) {
		struct step *step = AT(estimator->steps, i);

		step->threads_part += bin_span_share(span, i) * amount->seconds;
		step->count += bin_span_share(span, i) * amount->count;
	}
}

static void end_thread(struct estimator *estimator)
{
	EACH(step, estimator->steps) {
		step->waited += step->threads_part;
		step->squares += step->threads_part * step->threads_part;
		step->threads_part = 0;
	}
}

/* The seconds that STEP would lose, if the object's CALLS took that much of its CPU time. */
static double gain_in(const struct step *step, struct call_time calls, double cores)
{
	double work = fmax(0, step->running - calls.waiting - calls.waking);
	double lost = step->waited + calls.waking;

	/* Threads that do I/O are in neither sum, but show by how many share the waits. */
	double threads = fmax(fmax(lost + work, step->waited + step->seconds) / step->seconds,
			      step->waited * step->waited / step->squares);

	return fmax(0, fmin(lost / threads, step->seconds - work / cores));
}

/* Also clears the steps for the next row. */
static double end_row(struct estimator *estimator, const struct wait_row *row,
		      struct call_time calls)
{
	double gain = 0;

	EACH(step, estimator->steps) {
		/* Samples are too few to tell the steps apart, but each wait costs much the same.
		 */
		double share = step->count / row->count;

		if (step->squares > 0)
			gain += gain_in(
				step,
				(struct call_time){ share * calls.waiting, share * calls.waking },
				estimator->cores);
		step->waited = step->count = step->squares = 0;
	}
	return gain;
}

static void estimate(struct estimator *estimator, struct waits *waits,
		     const struct call_time *times)
{
	LIST(struct piece) pieces = { 0 };

	EACH(amount, waits->profile->waits.amounts) {
		uint64_t row = waits->row_of_blame[amount->blame];

		if (row != NONE && AT(waits->rows, row)->group != GROUP_IDLE)
			PUSH(pieces, (struct piece){ row << 32 | amount->thread, amount });
	}
	SORT_BY_KEY(pieces);
	EACH(piece, pieces) {
		uint64_t next = piece == LAST(pieces) ? UINT64_MAX : piece[1].row_and_thread;
		size_t row = piece->row_and_thread >> 32;

		add_amount(estimator, piece->amount);
		if (next != piece->row_and_thread)
			end_thread(estimator);
		if (next >> 32 != row)
			AT(waits->rows, row)->gain_seconds =
				end_row(estimator, AT(waits->rows, row), times[row]);
	}
	free(pieces.items);
}

/* The cores of several runs, such as the ranks of a job, may or may not be the same ones. */
static uint64_t count_cores(const struct profile *profile)
{
	return profile->runs.count == 1 ? AT(profile->runs, 0)->cores : 0;
}

void waits_estimate_gains(struct waits *waits)
{
	struct profile *profile = waits->profile;

	if (!concurrency_is_known(profile))
		return;

	struct summary summary = summary_sum(profile);
	struct spinning spinning = spinning_measure(profile, &summary);
	struct estimator estimator = { .run = concurrency_measure(profile, &summary, &spinning) };
	struct call_time *times = time_calls(waits, &summary, &spinning);

	waits->elapsed = estimator.run.elapsed;
	waits->cores = count_cores(profile);
	estimator.cores = waits->cores ? (double)waits->cores : INFINITY;
	EACH(row, waits->rows)
		row->waking_seconds = times[row - waits->rows.items].waking;
	make_steps(&estimator);
	estimate(&estimator, waits, times);
	free(times);
	free(estimator.steps.items);
	concurrency_free(&estimator.run);
	free(spinning.of_function);
	free(spinning.is_in_node);
	summary_free(&summary);
}
