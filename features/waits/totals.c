#include "features/waits/totals.h"

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/util/bounds.h"
#include "features/detail/history.h"

#define SLICE_NS (20 * NS_PER_MS)

enum { MOST_SITES = 1 << 16, MOST_BLAMES = 1 << 18, MOST_OBJECTS_OF_A_STACK = 64, STRETCHES = 256 };

/* By kind, place and stack.  The sum is the id of an earlier one that it is linked to, or 0. */
static struct tally sites;
static struct tally blames; /* by the fields of struct blame */
/* By stack: how many variables it has waited for, and above that the last one's site. */
static struct tally objects;

/* The last ones in which recording was on.  Programs switch it without the lock. */
static struct recording {
	_Atomic int64_t from, until;
} recorded[STRETCHES];
static atomic_size_t stretch_count;

static uint32_t id_of(const struct tally *tally, const struct tally_entry *entry)
{
	return entry ? (uint32_t)(entry - tally_at(tally, 0)) + 1 : 0;
}

uint32_t totals_site(enum wait_type kind, place variable, uint32_t stack, bool is_taken)
{
	struct tally_key key = { (uint64_t)is_taken << 32 | kind, variable, stack };
	uint32_t id = id_of(&sites, tally_find(&sites, key));

	if (id)
		return id;
	if (tally_size(&sites) >= MOST_SITES) {
		losses_add(LOSS_WAIT_STACKS, 1);
		return id_of(&sites, tally_add(&sites, (struct tally_key){ .a = kind }, 0));
	}

	/* So many are an array's, and one of its elements names it as well as another. */
	struct tally_entry *seen = tally_add(&objects, (struct tally_key){ kind, stack, 0 }, 0);

	if (seen && key.b && (uint32_t)seen->sum == MOST_OBJECTS_OF_A_STACK)
		return (uint32_t)(seen->sum >> 32);
	id = id_of(&sites, tally_add(&sites, key, 0));
	if (seen && key.b)
		seen->sum = (uint64_t)id << 32 | ((uint32_t)seen->sum + 1);
	return id;
}

static uint32_t first_linked(uint32_t site)
{
	uint32_t first = site;

	while (tally_at(&sites, first - 1)->sum)
		first = (uint32_t)tally_at(&sites, first - 1)->sum;
	if (first != site)
		tally_at(&sites, site - 1)->sum = first;
	return first;
}

void totals_link(uint32_t one, uint32_t other)
{
	if (one && other && one != other &&
	    (one = first_linked(one)) != (other = first_linked(other)))
		tally_at(&sites, most(one, other) - 1)->sum = (uint64_t)least(one, other);
}

static uint32_t blame_id(struct blame blame)
{
	struct tally_key key = { (uint64_t)blame.site << 32 | blame.holder,
				 (uint64_t)blame.holders_site << 32 | blame.cause,
				 blame.has_timed_out };

	/* Samples make many, and must leave room for holders. */
	if (!blame.holders_site && tally_size(&blames) >= MOST_BLAMES / 2 &&
	    !tally_find(&blames, key))
		key.b = 0;
	if (tally_size(&blames) >= MOST_BLAMES && !tally_find(&blames, key)) {
		losses_add(LOSS_WAIT_STACKS, 1);
		key = (struct tally_key){ .a = (uint64_t)blame.site << 32 };
	}
	return blame.site ? id_of(&blames, tally_add(&blames, key, 0)) : 0;
}

void totals_flush(const struct thread *thread, struct pending_waits *pending)
{
	if (pending->used == 0)
		return;
	for (size_t i = 0; i < PENDING_BLAMES; i++) {
		struct pending_wait *amount = &pending->amounts[i];

		if (amount->blame)
			history_add_waits(COUNTER_WAITED, amount->blame, (uint64_t)amount->ns);
		if (amount->count)
			history_add_waits(COUNTER_WAITS, amount->blame, amount->count);
		*amount = (struct pending_wait){ 0 };
	}
	history_close_waits(thread, pending->from, pending->until);
	pending->used = 0;
}

static void add(const struct thread *thread, struct pending_waits *pending,
		struct pending_wait amount, int64_t start)
{
	int64_t end = start + amount.ns;
	size_t at = amount.blame % PENDING_BLAMES;

	if (pending->used >= PENDING_BLAMES * 3 / 4 || end - pending->from > SLICE_NS)
		totals_flush(thread, pending);
	pending->from = pending->used ? least(pending->from, start) : start;
	pending->until = pending->used ? most(pending->until, end) : end;
	while (pending->amounts[at].blame && pending->amounts[at].blame != amount.blame)
		at = (at + 1) % PENDING_BLAMES;
	pending->used += !pending->amounts[at].blame;
	pending->amounts[at].blame = amount.blame;
	pending->amounts[at].count += amount.count;
	pending->amounts[at].ns += amount.ns;
}

void totals_add(const struct thread *thread, struct pending_waits *pending, struct blame blame,
		int64_t start, int64_t end, uint32_t count)
{
	size_t last = stretch_count, first = last;
	uint32_t id = blame_id(blame);

	while (first > 0 && last - first < STRETCHES &&
	       recorded[(first - 1) % STRETCHES].until > start)
		first--;
	if (!id || last - first == STRETCHES)
		losses_add(LOSS_WAIT_EVENTS, 1);
	for (; id && first < last; first++) {
		int64_t from = most(start, recorded[first % STRETCHES].from);
		int64_t until = least(end, recorded[first % STRETCHES].until);

		if (until > from) {
			add(thread, pending, (struct pending_wait){ id, count, until - from },
			    from);
			count = 0;
		}
	}
}

void totals_set_recording(bool is_on, int64_t now)
{
	size_t count = stretch_count;
	struct recording *last = &recorded[(count - 1) % STRETCHES];

	if (is_on == (last->until == INT64_MAX))
		return;
	if (is_on) {
		recorded[count % STRETCHES].from = now;
		recorded[count % STRETCHES].until = INT64_MAX;
		stretch_count = count + 1;
	} else {
		last->until = now;
	}
}

void totals_last_recorded(int64_t *from, int64_t *until)
{
	const struct recording *last = &recorded[(stretch_count - 1) % STRETCHES];

	*from = last->from;
	*until = last->until;
}

void totals_write(struct detail_writer *writer)
{
	detail_put(writer, DETAIL_HAS_WAITS, NULL, 0, NULL, 0);
	for (size_t i = 0; i < tally_size(&sites); i++) {
		struct tally_key key = tally_at(&sites, i)->key;
		const uint64_t numbers[SITE_NUMBERS] = {
			(uint32_t)key.a, place_module(key.b),		place_address(key.b),
			key.c,		 first_linked((uint32_t)i + 1), key.a >> 32
		};

		detail_put(writer, DETAIL_WAIT_SITE, numbers, SITE_NUMBERS, NULL, 0);
	}
	for (size_t i = 0; i < tally_size(&blames); i++) {
		struct tally_key key = tally_at(&blames, i)->key;
		const uint64_t numbers[BLAME_NUMBERS] = { key.a >> 32, (uint32_t)key.a, key.b >> 32,
							  (uint32_t)key.b, key.c };

		detail_put(writer, DETAIL_BLAME, numbers, BLAME_NUMBERS, NULL, 0);
	}
}

void totals_start_in_child(void)
{
	tally_abandon(&sites, process.is_whole);
	tally_abandon(&blames, process.is_whole);
	tally_abandon(&objects, process.is_whole);
}
