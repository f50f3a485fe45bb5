#include "tool/attach/recording.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tool/model/profile.h"

/* The runtime's bounds; see doc/design/phases.md. */
enum { MOST_THREAD_ROWS = 4096, MOST_GROUPS = 256, MOST_FRAMES = 1000000, MOST_AMOUNTS = 500000 };

uint32_t recording_add_module(struct recording *recording, struct code_file *file)
{
	return file ? index_add(&recording->modules, (uintptr_t)file, 0) + 1 : 0;
}

uint32_t recording_add_thread(struct recording *recording, pid_t tid, const char *name,
			      uint64_t moment)
{
	const bool is_grouped = moment > 0 && recording->threads.count >= MOST_THREAD_ROWS;
	uint32_t position = (uint32_t)recording->threads.count;

	if (is_grouped) {
		if (recording->groups.count >= MOST_GROUPS &&
		    index_find_string(&recording->group_names, 0, name) == NONE)
			name = "[others]";
		position =
			*AT_OR_PUSH(recording->groups,
				    index_add_string(&recording->group_names, 0, name), position);
	}

	struct thread_row *row = AT_OR_PUSH(
		recording->threads, position,
		(struct thread_row){ .numbers = { [THREAD_ID] = position + 1,
						  [THREAD_TID] = is_grouped ? 0 : (uint64_t)tid,
						  [THREAD_STARTED_NS] = moment } });

	row->numbers[THREAD_GROUPED] += is_grouped;
	snprintf(row->name, sizeof row->name, "%s", name);
	return position;
}

static uint32_t slice_for(struct recording *recording, uint64_t thread, uint64_t cell)
{
	uint32_t slice = index_add(&recording->cells, thread, cell);

	AT_OR_PUSH(recording->slices, slice,
		   (struct slice_row){ { thread + 1, [SLICE_START_NS] = UINT64_MAX } });
	return slice;
}

static void widen(struct recording *recording, uint32_t slice, const uint64_t *times)
{
	uint64_t *numbers = AT(recording->slices, slice)->numbers;

	if (times[SLICE_START_NS] < numbers[SLICE_START_NS])
		numbers[SLICE_START_NS] = times[SLICE_START_NS];
	if (times[SLICE_END_NS] > numbers[SLICE_END_NS])
		numbers[SLICE_END_NS] = times[SLICE_END_NS];
	for (int i = SLICE_CPU_NS; i < SLICE_NUMBERS; i++)
		numbers[i] += times[i];
}

static void add_amount(struct recording *recording, uint32_t slice, uint64_t counter,
		       uint64_t count)
{
	*AT_OR_PUSH(recording->counts, index_add(&recording->amounts, slice, counter), 0) += count;
}

static void free_slices(struct recording *recording)
{
	index_free(&recording->cells);
	index_free(&recording->amounts);
	free(recording->slices.items);
	free(recording->counts.items);
}

/* Each thread's slices are merged in pairs. */
static void thin(struct recording *recording)
{
	struct recording before = *recording;
	uint32_t *merged = allocate(before.slices.count, sizeof *merged);

	recording->cells = recording->amounts = (struct index){ 0 };
	memset(&recording->slices, 0, sizeof recording->slices);
	memset(&recording->counts, 0, sizeof recording->counts);
	recording->thinnings++;
	for (size_t i = 0; i < before.slices.count; i++) {
		const struct index_key *cell = AT(before.cells.keys, i);

		merged[i] = slice_for(recording, cell->a, cell->b / 2);
		widen(recording, merged[i], AT(before.slices, i)->numbers);
	}
	EACH(key, before.amounts.keys)
		add_amount(recording, merged[key->a], key->b,
			   *AT(before.counts, key - before.amounts.keys.items));
	free(merged);
	free_slices(&before);
}

/* Returns its id, or 0. */
static uint32_t frame_for(struct recording *recording, uint32_t caller, struct place place,
			  bool may_be_new)
{
	uint64_t key = (uint64_t)caller << 32 | recording_add_module(recording, place.file);

	return 1 + (may_be_new ? index_add(&recording->frames, key, place.address)
			       : index_find(&recording->frames, key, place.address));
}

void recording_add_sample(struct recording *recording, uint32_t thread, uint64_t round,
			  const struct stack *stack)
{
	uint32_t frame = 0;
	bool is_kept = true;

	for (size_t i = stack->depth; is_kept && i-- > 0;)
		is_kept = (frame = frame_for(recording, frame, stack->frames[i],
					     recording->frames.keys.count < MOST_FRAMES));
	if (!is_kept)
		frame = frame_for(recording, frame_for(recording, 0, (struct place){ 0 }, true),
				  stack->frames[0], true);
	recording->samples++;
	recording->too_deep += !is_kept || stack->ending == STACK_TOO_DEEP;
	recording->without_rules += is_kept && stack->ending == STACK_WITHOUT_RULES;
	recording->switched += is_kept && stack->ending == STACK_SWITCHED;
	add_amount(recording, slice_for(recording, thread, round >> recording->thinnings),
		   index_add(&recording->counters, frame, stack->mode), 1);
}

void recording_add_times(struct recording *recording, uint32_t thread, uint64_t round,
			 const uint64_t times[SLICE_NUMBERS])
{
	uint64_t *numbers = AT(recording->threads, thread)->numbers;

	numbers[THREAD_CPU_NS] += times[SLICE_CPU_NS];
	numbers[THREAD_USER_NS] += times[SLICE_USER_NS];
	numbers[THREAD_KERNEL_NS] += times[SLICE_CPU_NS] - times[SLICE_USER_NS];
	numbers[THREAD_RUNQUEUE_NS] += times[SLICE_RUNQUEUE_NS];
	widen(recording, slice_for(recording, thread, round >> recording->thinnings), times);
	/* With one cell left, nothing more can be merged. */
	if (recording->slices.count + recording->counts.count > MOST_AMOUNTS &&
	    round >> recording->thinnings > 0)
		thin(recording);
}

struct mode_times {
	double user, kernel;
};

/*
 * The kernel splits a thread's time by its ticks, which miss much of what is done around a switch.
 * So they only share out what no sample saw.  Samples can be throttled unnoticed, so a shortage of
 * them may at most double the kernel's own figure.
 */
static double kernel_part(struct mode_times ticks, struct mode_times seen, bool sees_kernel,
			  double missed)
{
	const double cpu = ticks.user + ticks.kernel, rest = cpu - seen.user - seen.kernel;

	if (rest <= 0)
		return seen.kernel > 0 ? cpu * seen.kernel / (seen.user + seen.kernel) : 0;
	if (sees_kernel)
		return seen.kernel + rest * ticks.kernel / cpu;
	return fmin(rest, fmax(ticks.kernel, fmin(rest - missed, 2 * ticks.kernel)));
}

void recording_split_times(struct recording *recording, uint64_t sample_ns, bool sees_kernel,
			   uint64_t missed_ns)
{
	struct mode_times *seen = allocate(recording->threads.count, sizeof *seen),
			  *kept = allocate(recording->threads.count, sizeof *kept);

	EACH(key, recording->amounts.keys) {
		struct mode_times *own = &seen[AT(recording->cells.keys, key->a)->a];

		*(AT(recording->counters.keys, key->b)->b == MODE_USER ? &own->user
								       : &own->kernel) +=
			(double)(sample_ns *
				 *AT(recording->counts, key - recording->amounts.keys.items));
	}
	for (size_t i = 0; i < recording->threads.count; i++) {
		uint64_t *numbers = AT(recording->threads, i)->numbers;
		const struct mode_times ticks = { (double)numbers[THREAD_USER_NS],
						  (double)numbers[THREAD_KERNEL_NS] };
		const double kernel = kernel_part(
			ticks, seen[i], sees_kernel,
			(double)missed_ns * (double)greater(numbers[THREAD_GROUPED], 1));

		numbers[THREAD_KERNEL_NS] = lesser((uint64_t)kernel, numbers[THREAD_CPU_NS]);
		numbers[THREAD_USER_NS] = numbers[THREAD_CPU_NS] - numbers[THREAD_KERNEL_NS];
		kept[i].user =
			ticks.user > 0 ? fmin(1, (double)numbers[THREAD_USER_NS] / ticks.user) : 1;
		kept[i].kernel = kernel < ticks.kernel ? kernel / ticks.kernel : 1;
	}
	/* Whichever part has shrunk does so alike in each of the thread's slices. */
	EACH(slice, recording->slices) {
		uint64_t *numbers = slice->numbers;
		const struct mode_times share = kept[numbers[SLICE_THREAD] - 1];
		const double user = (double)numbers[SLICE_USER_NS],
			     kernel = (double)numbers[SLICE_CPU_NS] - user;

		numbers[SLICE_USER_NS] =
			(uint64_t)(user * share.user + kernel * (1 - share.kernel));
	}
	free(seen);
	free(kept);
}

void recording_free(struct recording *recording)
{
	free_slices(recording);
	index_free(&recording->group_names);
	index_free(&recording->modules);
	index_free(&recording->frames);
	index_free(&recording->counters);
	free(recording->threads.items);
	free(recording->groups.items);
	free(recording->command);
	*recording = (struct recording){ 0 };
}
