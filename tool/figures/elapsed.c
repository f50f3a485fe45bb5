#include "tool/figures/elapsed.h"

#include <math.h>

#include "tool/figures/thread_work.h"

/* A slice is mixed if its thread was alone for over this share of its work, and not alone too. */
#define LEAST_MIXED_SHARE 0.05

/* Whether other threads run the same code.  If so, it is the likelier to have run beside them. */
enum company { UNSHARED, SHARED, COMPANIES };

struct slice_weights {
	double seconds[COMPANIES]; /* of its samples that work */
	double alone;		   /* the share of its work that had no other beside it */
	double beside;		   /* elapsed seconds for each second of the rest */
	double stretch; /* seconds of running or waiting for a CPU, for each of running */
	double weights[COMPANIES];
	double waiting, waiting_weight;
};

struct weigher {
	struct thread_work work;
	struct slice_weights *slices;
};

/* For each frame, the innermost call between two of the program's own functions, as a number. */
static uint32_t *number_calls(struct own_code *code, struct index *calls)
{
	const struct profile *profile = code->profile;
	uint32_t *numbers = allocate(profile->frames.count, sizeof *numbers);

	index_add(calls, NONE, NONE);
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = AT(profile->frames, i);
		uint32_t caller = frame->caller == NONE
					  ? NONE
					  : AT(profile->frames, frame->caller)->at.function;

		if (own_code_has(code, frame->at.function))
			numbers[i] = index_add(
				calls, caller != NONE && own_code_has(code, caller) ? caller : NONE,
				frame->at.function);
		else if (frame->caller != NONE)
			numbers[i] = numbers[frame->caller];
	}
	return numbers;
}

/* By frame; allocated. */
static uint8_t *find_company(struct own_code *code)
{
	const struct profile *profile = code->profile;
	struct index calls = { 0 };
	uint32_t *numbers = number_calls(code, &calls);
	uint32_t *threads =
		allocate(calls.keys.count, sizeof *threads); /* plus 1; NONE if several */
	uint8_t *companies = allocate(profile->frames.count, sizeof *companies);

	EACH(sample, profile->samples) {
		uint32_t *thread = &threads[numbers[sample->frame]];

		if (!sample->is_waiting)
			*thread = !*thread || *thread == sample->thread + 1 ? sample->thread + 1
									    : NONE;
	}
	for (size_t i = 0; i < profile->frames.count; i++)
		companies[i] = threads[numbers[i]] == NONE ? SHARED : UNSHARED;
	index_free(&calls);
	free(numbers);
	free(threads);
	return companies;
}

/* A thread's part of some bins, in bins. */
struct credit {
	double running, working;
	double alone,
		beside; /* its elapsed time, as the only one with work and as one of several */
};

static void add_credit(struct credit *credit, struct thread_work *work, uint32_t thread,
		       size_t position, double share)
{
	const struct bin *bin = AT(work->concurrency->bins, position);
	const struct work *own = thread_work_in(work, position);
	double alone = bin->first_thread == thread ? bin->alone : 0;
	double others = bin->all.working - bin->alone;

	credit->running += share * own->running;
	credit->working += share * own->working;
	credit->alone += share * alone;
	if (others > 1e-9)
		credit->beside +=
			share * (bin->busy - bin->alone) * (own->working - alone) / others;
}

static void rate_slice(struct weigher *weigher, uint32_t thread, uint32_t position,
		       struct credit whole)
{
	const struct time_slice *slice = AT(weigher->work.profile->slices, position);
	struct bin_span span = bin_span_of(weigher->work.concurrency, slice->start, slice->end);
	struct slice_weights *weights = &weigher->slices[position];
	struct credit credit = { 0 };

	for (size_t i = span.first; i < span.end; i++)
		add_credit(&credit, &weigher->work, thread, i, bin_span_share(span, i));
	credit = credit.running > 1e-6 ? credit : whole;
	weights->alone = credit.alone / credit.working;
	weights->beside =
		weights->alone < 1 ? fmin(1, credit.beside / (credit.working - credit.alone)) : 1;
	weights->stretch = credit.working / credit.running;
}

static bool is_mixed(const struct slice_weights *slice)
{
	return slice->alone > LEAST_MIXED_SHARE && slice->alone < 1 - LEAST_MIXED_SHARE;
}

#define EACH_SLICE(slice, weigher, thread)                                                         \
	for (struct slice_weights *slice =                                                         \
		     slice_at(weigher, (weigher)->work.first_slices[thread]);                      \
	     slice;                                                                                \
	     slice = slice_at(weigher, (weigher)->work.slices[slice - (weigher)->slices].next))

static struct slice_weights *slice_at(const struct weigher *weigher, uint32_t number)
{
	return number ? &weigher->slices[number - 1] : NULL;
}

/* Over all of THREAD's mixed slices, unshared code is the first to have been ALONE. */
static void share_out_mixed(const struct weigher *weigher, uint32_t thread, double *alone)
{
	double seconds[COMPANIES] = { 0 }, left = 0;

	EACH_SLICE(slice, weigher, thread) {
		for (int i = 0; i < COMPANIES && is_mixed(slice); i++) {
			seconds[i] += slice->seconds[i];
			left += slice->alone * slice->seconds[i];
		}
	}
	for (int i = 0; i < COMPANIES; i++) {
		alone[i] = seconds[i] > 0 ? fmin(1, left / seconds[i]) : 0;
		left = fmax(0, left - seconds[i]);
	}
}

static void weigh_thread(struct weigher *weigher, uint32_t thread)
{
	double mixed_alone[COMPANIES], sampled = 0, weighed = 0;
	struct credit whole = { 0 };

	thread_work_visit(&weigher->work, thread);
	EACH(bin, weigher->work.touched)
		add_credit(&whole, &weigher->work, thread, *bin, 1);
	if (whole.running <= 0)
		return;
	EACH_SLICE(slice, weigher, thread)
		rate_slice(weigher, thread, (uint32_t)(slice - weigher->slices), whole);
	share_out_mixed(weigher, thread, mixed_alone);
	EACH_SLICE(slice, weigher, thread) {
		for (int i = 0; i < COMPANIES; i++) {
			double alone = is_mixed(slice) ? mixed_alone[i] : slice->alone;

			slice->weights[i] = slice->stretch * (alone + (1 - alone) * slice->beside);
			sampled += slice->seconds[i];
			weighed += slice->seconds[i] * slice->weights[i];
		}
	}

	/* A wait for a CPU may lie outside every sampled slice, so the sum is made to agree. */
	double scale =
		weighed > 0 ? sampled / weighed * (whole.alone + whole.beside) / whole.running : 0;

	EACH_SLICE(slice, weigher, thread)
		for (int i = 0; i < COMPANIES; i++)
			slice->weights[i] *= scale;
}

/* The waits of a bin share the part of it in which no thread had work. */
static void weigh_waits(struct weigher *weigher)
{
	const struct concurrency *concurrency = weigher->work.concurrency;
	const struct profile *profile = weigher->work.profile;
	double *waiting = allocate(concurrency->bins.count, sizeof *waiting);

	for (int is_summed = 0; is_summed < 2; is_summed++) {
		EACH(slice, profile->slices) {
			struct slice_weights *own = &weigher->slices[slice - profile->slices.items];
			struct bin_span span = bin_span_of(concurrency, slice->start, slice->end);

			for (size_t i = span.first; i < span.end && own->waiting > 0; i++) {
				double idle =
					concurrency->width * (1 - AT(concurrency->bins, i)->busy);

				if (!is_summed)
					waiting[i] += bin_span_share(span, i) * own->waiting;
				else if (waiting[i] > 0)
					own->waiting_weight +=
						bin_span_share(span, i) * idle / waiting[i];
			}
		}
	}
	free(waiting);
}

double *elapsed_weigh(struct own_code *code, const struct summary *summary,
		      const struct spinning *spinning, const struct concurrency *concurrency,
		      const bool *are_idle)
{
	const struct profile *profile = code->profile;
	struct weigher weigher = { thread_work_start(profile, summary, spinning, concurrency),
				   allocate(profile->slices.count, sizeof *weigher.slices) };
	double *weights = allocate(profile->samples.count, sizeof *weights);
	uint8_t *companies = find_company(code);

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *sample = AT(profile->samples, i);
		struct slice_weights *slice = &weigher.slices[sample->slice];

		weights[i] = sample->is_waiting
				     ? !are_idle[i]
				     : !spinning->is_in_node[summary->node_of_frame[sample->frame]];
		*(sample->is_waiting ? &slice->waiting
				     : &slice->seconds[companies[sample->frame]]) +=
			weights[i] * sample->seconds;
	}
	for (uint32_t thread = 0; thread < profile->threads.count; thread++)
		if (weigher.work.first_slices[thread])
			weigh_thread(&weigher, thread);
	weigh_waits(&weigher);
	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *sample = AT(profile->samples, i);
		const struct slice_weights *slice = &weigher.slices[sample->slice];

		weights[i] *= sample->is_waiting ? fmin(1, slice->waiting_weight)
						 : slice->weights[companies[sample->frame]];
	}
	thread_work_free(&weigher.work);
	free(weigher.slices);
	free(companies);
	return weights;
}
