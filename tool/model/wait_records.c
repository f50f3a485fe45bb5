#include "tool/model/wait_records.h"

static void renumber(uint32_t *frame, const uint32_t *moved_to)
{
	if (*frame != NONE)
		*frame = moved_to[*frame];
}

void wait_records_renumber_frames(struct wait_records *records, const uint32_t *moved_to)
{
	EACH(site, records->sites)
		renumber(&site->frame, moved_to);
	EACH(open, records->open)
		renumber(&open->taken_at, moved_to);
	EACH(blame, records->blames) {
		renumber(&blame->holder, moved_to);
		renumber(&blame->cause, moved_to);
	}
}

void wait_records_free(struct wait_records *records)
{
	free(records->sites.items);
	free(records->blames.items);
	free(records->amounts.items);
	free(records->open.items);
	*records = (struct wait_records){ 0 };
}
