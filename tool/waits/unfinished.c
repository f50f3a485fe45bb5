/* The waits that had not ended, and the circles among them. */
#include <inttypes.h>

#include "tool/waits/waits.h"

/* By open wait: the one that its owner is in, or NONE.  Fills in the owners too. */
static uint32_t *follow_owners(struct waits *waits)
{
	const struct profile *profile = waits->profile;
	uint32_t *next = allocate(waits->unfinished.count, sizeof *next);
	uint32_t *wait_of_thread = allocate(profile->threads.count, sizeof *wait_of_thread);
	struct index tids = { 0 };
	LIST(uint32_t) threads = { 0 };

	/* The last with a tid is the one that was alive. */
	for (uint32_t i = 0; i < profile->threads.count; i++) {
		const struct thread *thread = AT(profile->threads, i);

		*AT_OR_PUSH(threads, index_add(&tids, thread->process, thread->numbers[THREAD_TID]),
			    i) = i;
	}
	for (uint32_t i = 0; i < waits->unfinished.count; i++)
		wait_of_thread[AT(profile->waits.open, i)->thread] = i + 1;
	for (size_t i = 0; i < waits->unfinished.count; i++) {
		struct unfinished_wait *wait = AT(waits->unfinished, i);
		uint32_t found = wait->owner_tid
					 ? index_find(&tids, wait->thread->process, wait->owner_tid)
					 : NONE;

		next[i] = found == NONE ? NONE : wait_of_thread[*AT(threads, found)] - 1;
		wait->owner = found == NONE ? NULL : AT(profile->threads, *AT(threads, found));
	}
	index_free(&tids);
	free(threads.items);
	free(wait_of_thread);
	return next;
}

static void describe_circle(struct waits *waits, const uint32_t *next, uint32_t first)
{
	char *sentence = format_string("Deadlock:");
	uint32_t at = first;

	do {
		struct unfinished_wait *wait = AT(waits->unfinished, at);
		char *place = wait_place_words(waits->profile, &wait->place);

		append_string(&sentence, " ",
			      "%s (tid %" PRIu64 ") waits in %s for %s%s, %s tid %" PRIu64 "%s",
			      wait->thread->name, wait->thread->numbers[THREAD_TID], place,
			      wait->object->is_variable ? "" : "its ",
			      wait->object->is_variable ? wait->object->name
							: wait_kind_name(wait->object->kind),
			      wait->object->kind == WAIT_JOIN ? "of" : "held by", wait->owner_tid,
			      next[at] == first ? "." : ";");
		wait->is_deadlocked = true;
		free(place);
	} while ((at = next[at]) != first);
	PUSH(waits->deadlocks, sentence);
}

/*
 * Threads go on while the profile is written.  One that has just got its mutex seems to wait for
 * itself, so a circle must have lasted.
 */
static void find_circles(struct waits *waits, const uint32_t *next)
{
	const double shortest_seconds = 0.05;
	uint32_t *reached_from = allocate(waits->unfinished.count, sizeof *reached_from);

	for (uint32_t start = 0; start < waits->unfinished.count; start++) {
		uint32_t at = start;

		for (; at != NONE && !reached_from[at] &&
		       AT(waits->unfinished, at)->seconds >= shortest_seconds;
		     at = next[at])
			reached_from[at] = start + 1;
		if (at != NONE && reached_from[at] == start + 1 &&
		    process_of(waits->profile, AT(waits->unfinished, at)->thread)->is_selected)
			describe_circle(waits, next, at);
	}
	free(reached_from);
}

uint32_t *waits_find_unfinished(struct waits *waits, struct wait_places *places)
{
	const struct profile *profile = waits->profile;

	EACH(open, profile->waits.open)
		PUSH(waits->unfinished,
		     (struct unfinished_wait){
			     .seconds = open->seconds,
			     .thread = AT(profile->threads, open->thread),
			     .object = AT(waits->objects.all, waits->objects.of_site[open->site]),
			     .place = wait_place_of(
				     places, AT(profile->waits.sites, open->site)->frame, false),
			     .owner_tid = open->owner_tid });

	uint32_t *next = follow_owners(waits);

	find_circles(waits, next);
	KEEP(wait, waits->unfinished, wait->thread->is_selected);
	SORT(waits->unfinished, waits_compare_seconds);
	return next;
}
