#include "tool/load/version_1.h"

#include "tool/load/load_amounts.h"

static uint32_t life_slice(struct loader *loader, struct lives *lives, uint32_t thread)
{
	struct profile *profile = loader->profile;

	if (profile->options.time_detail == KEEP_TOTALS)
		return NONE;

	uint32_t position = index_add(&lives->threads, thread, 0);

	if (position == lives->slices.count) {
		const uint64_t *numbers = AT(profile->threads, thread)->numbers;
		struct stretch life = profile_life_of(profile, AT(profile->threads, thread));

		loader_process(loader)->has_only_totals = true;
		PUSH(lives->slices, (uint32_t)profile->slices.count);
		PUSH(profile->slices,
		     (struct time_slice){ .start = life.start,
					  .end = life.end,
					  .cpu_ns = numbers[THREAD_CPU_NS],
					  .user_ns = numbers[THREAD_USER_NS],
					  .runqueue_ns = numbers[THREAD_RUNQUEUE_NS],
					  .thread = thread });
	}
	return *AT(lives->slices, position);
}

const char *version_1_add_total(struct loader *loader, struct lives *lives,
				const struct detail_item *item)
{
	const uint64_t *numbers = item->numbers;
	const uint64_t place[] = { numbers[SAMPLES_FRAME], numbers[SAMPLES_MODE] };
	bool is_arc = item->type == DETAIL_ARC;
	uint32_t thread = loader_thread_for(loader, numbers[is_arc ? ARC_THREAD : SAMPLES_THREAD]);
	struct counted counted = { .kind = COUNTER_CALLS,
				   &numbers[ARC_CALLER_MODULE],
				   numbers[ARC_COUNT] };

	if (!is_arc)
		counted = (struct counted){
			.kind = numbers[SAMPLES_WAITING] ? COUNTER_WAITING : COUNTER_RUNNING,
			place,
			numbers[SAMPLES_COUNT],
			numbers[numbers[SAMPLES_VARIANCE] ? SAMPLES_VARIANCE : SAMPLES_COUNT]
		};
	return amounts_add(loader, thread, life_slice(loader, lives, thread), &counted);
}

void version_1_end(struct loader *loader, struct lives *lives, uint32_t version)
{
	for (size_t i = loader->first_thread; version == 1 && i < loader->profile->threads.count;
	     i++)
		life_slice(loader, lives, (uint32_t)i);
	index_free(&lives->threads);
	free(lives->slices.items);
}

struct detail_item version_1_item(uint64_t thread, const struct counted *counted)
{
	const uint64_t *at = counted->values, count = counted->count;

	if (counted->kind == COUNTER_CALLS)
		return (struct detail_item){ DETAIL_ARC, ARC_NUMBERS,
					     .numbers = { thread, at[0], at[1], at[2], at[3],
							  count } };
	if (counted->kind != COUNTER_RUNNING && counted->kind != COUNTER_WAITING)
		return (struct detail_item){ .type = DETAIL_END };
	return (struct detail_item){
		DETAIL_SAMPLES, at[1] ? SAMPLES_NUMBERS : SAMPLES_MODE,
		.numbers = { thread, at[0], counted->kind == COUNTER_WAITING, count,
			     counted->variance == count ? 0 : counted->variance, at[1] }
	};
}
