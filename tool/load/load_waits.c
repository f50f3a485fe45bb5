#include "tool/load/load_waits.h"

#define BAD_WAIT "a wait names something that is not there, or is impossible" CORRUPT

static bool read_site_id(const struct loader *loader, uint64_t id, uint32_t *position)
{
	*position = id ? (uint32_t)(loader->first_wait_site + id - 1) : NONE;
	return id <= loader->profile->waits.sites.count - loader->first_wait_site;
}

static bool add_site(struct loader *loader, const uint64_t *numbers)
{
	/* A later version's kind is shown as the most general one. */
	struct wait_site site = { .kind = numbers[SITE_KIND] < WAIT_KINDS
						  ? (enum wait_type)numbers[SITE_KIND]
						  : WAIT_FUTEX };
	struct location object = { NO_MODULE, NONE, 0 };

	if ((numbers[SITE_MODULE] &&
	     !loader_read_location(loader, &numbers[SITE_MODULE], &object)) ||
	    !loader_read_frame_id(loader, numbers[SITE_FRAME], &site.frame))
		return false;
	site.set = numbers[SITE_SET] ? loader->first_wait_site + numbers[SITE_SET] : 0;
	site.is_taken = numbers[SITE_IS_TAKEN];
	site.module = object.module;
	site.address = object.address;
	PUSH(loader->profile->waits.sites, site);
	return true;
}

static bool add_blame(struct loader *loader, const uint64_t *numbers)
{
	struct wait_blame blame = { .open_wait = NONE, .has_timed_out = numbers[BLAME_TIMED_OUT] };

	if (!read_site_id(loader, numbers[BLAME_SITE], &blame.site) || blame.site == NONE ||
	    !read_site_id(loader, numbers[BLAME_HOLDERS_SITE], &blame.holders_site) ||
	    !loader_read_frame_id(loader, numbers[BLAME_HOLDER], &blame.holder) ||
	    !loader_read_frame_id(loader, numbers[BLAME_CAUSE], &blame.cause))
		return false;
	PUSH(loader->blames, (uint32_t)loader->profile->waits.blames.count);
	PUSH(loader->profile->waits.blames, blame);
	return true;
}

/* The part of OPEN, which is added next, between two moments. */
static void add_open_part(struct wait_records *waits, const struct open_wait *open, uint64_t from,
			  uint64_t until, uint64_t count, bool owner_waits)
{
	PUSH(waits->amounts,
	     (struct wait_amount){ open->thread, (uint32_t)waits->blames.count, from, until,
				   seconds_of(until - from), (double)count });
	PUSH(waits->blames, (struct wait_blame){ open->site, NONE, NONE, NONE,
						 (uint32_t)waits->open.count, false, owner_waits });
}

static bool add_open_wait(struct loader *loader, const uint64_t *numbers)
{
	struct wait_records *waits = &loader->profile->waits;
	const uint64_t *process = loader_process(loader)->numbers;
	uint64_t until = numbers[OPEN_WAIT_UNTIL_NS],
		 from = lesser(numbers[OPEN_WAIT_FROM_NS], until);
	uint64_t origin = process[PROCESS_STARTED_MONOTONIC_NS], end = process[PROCESS_ELAPSED_NS];
	struct open_wait open = { .thread = loader_thread_for(loader, numbers[OPEN_WAIT_THREAD]),
				  .owner_tid = numbers[OPEN_WAIT_OWNER],
				  .owner_is_gone = numbers[OPEN_WAIT_OWNER_IS_GONE],
				  .may_end = numbers[OPEN_WAIT_MAY_END],
				  .threads = numbers[OPEN_WAIT_THREADS],
				  .seconds = seconds_of(end -
							lesser(numbers[OPEN_WAIT_BEGAN_NS], end)) };

	if (!read_site_id(loader, numbers[OPEN_WAIT_SITE], &open.site) || open.site == NONE ||
	    !loader_read_frame_id(loader, numbers[OPEN_WAIT_TAKEN_AT], &open.taken_at) ||
	    until > LATEST_TIME)
		return false;

	uint64_t chained = numbers[OPEN_WAIT_OWNER_WAITS_FROM_NS], count = numbers[OPEN_WAIT_COUNT];

	chained = !chained ? until : chained < from ? from : lesser(chained, until);
	if (chained > from || chained == until)
		add_open_part(waits, &open, origin + from, origin + chained, count, false);
	if (chained < until)
		add_open_part(waits, &open, origin + chained, origin + until,
			      chained > from ? 0 : count, true);
	PUSH(waits->open, open);
	return true;
}

const char *waits_add_item(struct loader *loader, const struct detail_item *item)
{
	bool is_sound = item->type == DETAIL_WAIT_SITE	 ? add_site(loader, item->numbers)
			: item->type == DETAIL_BLAME	 ? add_blame(loader, item->numbers)
			: item->type == DETAIL_OPEN_WAIT ? add_open_wait(loader, item->numbers)
							 : true;

	loader->profile->waits.are_recorded = true;
	return is_sound ? NULL : BAD_WAIT;
}

const char *waits_add_amount(struct loader *loader, const struct detail_item *slice,
			     const struct counted *counted)
{
	uint64_t origin = loader_process(loader)->numbers[PROCESS_STARTED_MONOTONIC_NS];
	bool is_time = counted->kind == COUNTER_WAITED;

	if (counted->values[0] - 1 >= loader->blames.count)
		return BAD_WAIT;
	PUSH(loader->profile->waits.amounts,
	     (struct wait_amount){ loader_thread_for(loader, slice->numbers[SLICE_THREAD]),
				   *AT(loader->blames, counted->values[0] - 1),
				   origin + slice->numbers[SLICE_START_NS],
				   origin + slice->numbers[SLICE_END_NS],
				   is_time ? seconds_of(counted->count) : 0,
				   is_time ? 0 : (double)counted->count });
	return NULL;
}
