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
	double working;		 /* the same, with their time on the run queue */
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

/* The places at which the program calls the platform to wait or to wake. */
struct calls {
	struct wait_places places;
	struct index locations, pairs;
	LIST(uint64_t) claims; /* by pair: the row, below a bit that is set if the call wakes */
};

/* A wrapper such as Mutex::Lock() serves many objects, so its caller is part of the key. */
static uint64_t *claim_at(struct calls *calls, uint32_t frame)
{
	struct wait_place place = wait_place_of(&calls->places, frame, false);
	uint32_t call = index_add(&calls->locations, place.call.module, place.call.address);
	uint32_t users_call =
		index_add(&calls->locations, place.users_call.module, place.users_call.address);

	return AT_OR_PUSH(calls->claims, index_add(&calls->pairs, call, users_call), UINT64_MAX);
}

/* A call that both waits and wakes counts as waiting.  Of several rows, the largest gets it. */
static void add_claim(struct calls *calls, uint32_t frame, bool wakes, uint32_t row)
{
	uint64_t *claim = claim_at(calls, frame);

	*claim = lesser(*claim, (uint64_t)wakes << 32 | row);
}

static bool is_own(struct calls *calls, uint32_t frame)
{
	struct own_code *code = &calls->places.code;

	return frame != NONE && own_code_has(code, AT(code->profile->frames, frame)->at.function);
}

static void claim_calls(struct calls *calls, const struct waits *waits)
{
	const struct profile *profile = waits->profile;

	EACH(blame, profile->waits.blames) {
		const struct wait_site *site = AT(profile->waits.sites, blame->site);
		uint32_t row = waits->row_of_blame[blame - profile->waits.blames.items];

		if (row == NONE || site->kind == WAIT_JOIN)
			continue;
		if (site->frame != NONE)
			add_claim(calls, site->frame, false, row);
		if (blame->holder == NONE)
			continue;
		add_claim(calls, blame->holder, true, row);
		/* Samples in an unlock that is a tail call may lack the holder's frame. */
		if (is_own(calls, AT(profile->frames, blame->holder)->caller))
			add_claim(calls, AT(profile->frames, blame->holder)->caller, true, row);
	}
}

/* By row; allocated. */
static struct call_time *time_calls(const struct waits *waits, const struct summary *summary,
				    const struct spinning *spinning)
{
	struct call_time *times = allocate(waits->rows.count, sizeof *times);
	struct calls calls = { .places.code.profile = waits->profile };

	claim_calls(&calls, waits);
	EACH(sample, waits->profile->samples) {
		if (sample->is_waiting || is_own(&calls, sample->frame) ||
		    spinning->is_in_node[summary->node_of_frame[sample->frame]])
			continue;

		uint64_t claim = *claim_at(&calls, sample->frame);

		if (claim != UINT64_MAX)
			*(claim >> 32 ? &times[(uint32_t)claim].waking : &times[claim].waiting) +=
				sample->seconds;
	}
	wait_places_free(&calls.places);
	index_free(&calls.locations);
	index_free(&calls.pairs);
	free(calls.claims.items);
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
		step->working += run->width * AT(run->bins, i)->all.working;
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

/* The seconds by which STEP would shrink, if the object's CALLS took that much of its CPU time. */
static double gain_in(const struct step *step, struct call_time calls, double cores)
{
	double work = fmax(0, step->running - calls.waiting - calls.waking);
	double lost = step->waited + calls.waking;

	/* Threads that do I/O are in neither sum, but show by how many share the waits. */
	double threads = fmax(fmax(lost + work, step->waited + step->seconds) / step->seconds,
			      step->waited * step->waited / step->squares);

	/* Threads also queue behind each other, so only time with no core shows other programs. */
	double wanted = fmin(step->working, step->seconds);
	double on_all_cores = work > 0 ? work / cores * fmax(1, wanted / step->running) : 0;

	return fmax(0, fmin(lost / threads, step->seconds - on_all_cores));
}

/* Also clears the steps for the next row. */
static double end_row(struct estimator *estimator, const struct wait_row *row,
		      struct call_time calls)
{
	double gain = 0;

	EACH(step, estimator->steps) {
		/* Samples are too few to tell steps apart, but each wait costs much the same. */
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
