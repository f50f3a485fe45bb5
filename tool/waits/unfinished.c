/* The waits that had not ended, and the deadlocks among them. */
#include <inttypes.h>

#include "tool/waits/waits.h"

enum { MOST_CLAUSES = 6 };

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

/* Threads go on while the profile is written.  One that has just got its mutex seems to wait. */
static bool is_lasting(const struct waits *waits, const struct unfinished_wait *wait)
{
	const double shortest_seconds = 0.05;

	return wait->seconds >= shortest_seconds && !wait->record->may_end &&
	       process_of(waits->profile, wait->thread)->is_selected;
}

/* WAIT is part of a deadlock, and POSITION others have come before it. */
static void add_clause(const struct waits *waits, char **sentence, struct unfinished_wait *wait,
		       size_t position)
{
	wait->is_deadlocked = true;
	if (position >= MOST_CLAUSES)
		return;

	const struct wait_object *object = wait->object;
	const char *kind = wait_kind_name(object->kind);
	char *place = wait_place_words(waits->profile, &wait->place);

	append_string(sentence, position ? "; " : " ", "%s (tid %" PRIu64 ") waits in %s for",
		      wait->thread->name, wait->thread->numbers[THREAD_TID], place);
	if (object->is_variable)
		append_string(sentence, " ", "%s", object->name);
	else if (object->kind == WAIT_JOIN)
		append_string(sentence, " ", "the end of%s", wait->owner_tid ? "" : " a thread");
	else
		append_string(sentence, " ", "%s %s", *kind == 'O' ? "an" : "a", kind);
	if (wait->owner_tid)
		append_string(sentence, object->kind == WAIT_JOIN ? " " : ", held by ",
			      "tid %" PRIu64, wait->owner_tid);
	if (wait->taken.function != NONE) {
		char *taken = wait_place_words(waits->profile, &wait->taken);

		append_string(sentence, " ", "since %s", taken);
		free(taken);
	}
	if (wait->owner == wait->thread && object->kind != WAIT_JOIN)
		append_string(sentence, ": ", "the thread already holds that lock itself");
	else if (wait->record->owner_is_gone)
		append_string(sentence, ", ", "%s",
			      wait->taken.function != NONE ? "and that thread has ended"
			      : wait->owner		   ? "which has ended"
					    : "which has ended, or stayed in the parent at a fork");
	free(place);
}

static void add_deadlock(struct waits *waits, char *sentence, size_t count)
{
	if (count > MOST_CLAUSES)
		append_string(&sentence, "; ", "and %zu more", count - MOST_CLAUSES);
	append_string(&sentence, "", ".");
	PUSH(waits->deadlocks, sentence);
}

/* A circle of owners, or an owner that has ended. */
static void find_by_owners(struct waits *waits, const uint32_t *next)
{
	uint32_t *reached_from = allocate(waits->unfinished.count, sizeof *reached_from);

	for (uint32_t start = 0; start < waits->unfinished.count; start++) {
		struct unfinished_wait *wait = AT(waits->unfinished, start);
		uint32_t at = start;

		for (; at != NONE && !reached_from[at] &&
		       is_lasting(waits, AT(waits->unfinished, at));
		     at = next[at])
			reached_from[at] = start + 1;

		bool is_circle = at != NONE && reached_from[at] == start + 1;

		if (!is_circle &&
		    !(wait->owner && wait->record->owner_is_gone && is_lasting(waits, wait)))
			continue;

		char *sentence = format_string("Deadlock:");
		uint32_t first = at = is_circle ? at : start;
		size_t count = 0;

		do
			add_clause(waits, &sentence, AT(waits->unfinished, at), count++);
		while (is_circle && (at = next[at]) != first);
		add_deadlock(waits, sentence, count);
	}
	free(reached_from);
}

static bool is_for_lock(const struct unfinished_wait *wait)
{
	return wait->object->is_lock || wait_is_for_lock(wait->object->kind);
}

/* Many locks show no owner, but none is released if every thread waits.  These are one process's.
 */
static void find_standstill(struct waits *waits, struct unfinished_wait *first, size_t count)
{
	size_t locks = 0, named = 0;

	for (size_t i = 0; i < count; i++) {
		if (first[i].is_deadlocked || !is_lasting(waits, &first[i]))
			return;
		locks += is_for_lock(&first[i]);
	}
	if (locks == 0 || count != first->record->threads)
		return;

	char *sentence =
		format_string("Likely deadlock, as every thread waits without a deadline:");

	for (size_t i = 0; i < count; i++)
		if (is_for_lock(&first[i]))
			add_clause(waits, &sentence, &first[i], named++);
	add_deadlock(waits, sentence, locks);
}

static void find_standstills(struct waits *waits)
{
	for (size_t start = 0, end = 0; start < waits->unfinished.count; start = end) {
		struct unfinished_wait *first = AT(waits->unfinished, start);

		while (end < waits->unfinished.count &&
		       AT(waits->unfinished, end)->thread->process == first->thread->process)
			end++;
		find_standstill(waits, first, end - start);
	}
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
			     .owner_tid = open->owner_tid,
			     .taken = wait_place_of_taking(places, open),
			     .record = open });

	uint32_t *next = follow_owners(waits);

	find_by_owners(waits, next);
	find_standstills(waits);
	KEEP(wait, waits->unfinished, wait->thread->is_selected);
	SORT(waits->unfinished, waits_compare_seconds);
	return next;
}
