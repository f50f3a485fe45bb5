#include "tool/load/counters.h"

#include <string.h>

#include "format/amounts.h"

void counters_add(struct counters *counters, const struct detail_item *counter)
{
	PUSH(counters->known, (struct counter){ { 0 } });
	memcpy(LAST(counters->known)->numbers, counter->numbers, sizeof(struct counter));
}

void counters_open_slice(struct counters *counters, const struct detail_item *slice)
{
	counters->thread = slice->numbers[SLICE_THREAD];
	counters->next = counters->end = slice->strings[0].bytes;
	if (counters->next)
		counters->end += slice->strings[0].size;
}

static void make_item(struct counted *counted, uint64_t thread, const uint64_t *values,
		      uint64_t extra_variance)
{
	struct detail_item *item = &counted->item;
	uint64_t *numbers = item->numbers;

	item->type = DETAIL_END;
	item->string_count = 0;
	if (counted->kind == COUNTER_CALLS) {
		item->type = DETAIL_ARC;
		item->number_count = ARC_NUMBERS;
		numbers[ARC_THREAD] = thread;
		memcpy(&numbers[ARC_CALLER_MODULE], values,
		       (ARC_COUNT - ARC_CALLER_MODULE) * sizeof *values);
		numbers[ARC_COUNT] = counted->count;
	} else if (counted->kind == COUNTER_RUNNING || counted->kind == COUNTER_WAITING) {
		item->type = DETAIL_SAMPLES;
		item->number_count = SAMPLES_NUMBERS;
		numbers[SAMPLES_THREAD] = thread;
		numbers[SAMPLES_FRAME] = values[0];
		numbers[SAMPLES_WAITING] = counted->kind == COUNTER_WAITING;
		numbers[SAMPLES_COUNT] = counted->count;
		numbers[SAMPLES_VARIANCE] = extra_variance ? counted->count + extra_variance : 0;
	}
}

bool counters_next(struct counters *counters, struct counted *counted)
{
	struct amount amount;

	if (counters->next == counters->end)
		return false;
	if (!amount_unpack(&counters->next, counters->end, &amount) || amount.counter == 0 ||
	    amount.counter > counters->known.count) {
		counters->error = "a slice is cut short or names a counter that is not there, so "
				  "the file is corrupt";
		return false;
	}

	const uint64_t *numbers = AT(counters->known, amount.counter - 1)->numbers;

	counted->id = amount.counter;
	counted->kind = numbers[COUNTER_KIND];
	counted->count = amount.count;
	make_item(counted, counters->thread, &numbers[COUNTER_VALUES], amount.extra_variance);
	return true;
}

void counters_free(struct counters *counters)
{
	free(counters->known.items);
}
