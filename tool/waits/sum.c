#include <math.h>

#include "tool/waits/waits.h"

/* A function takes turns if the waits that it ends come to this share of its own. */
#define LEAST_WAKING_SHARE 0.1

struct summer {
	struct waits *waits;
	struct wait_places places;
	uint32_t *owners_waits;
	struct index parties, lines, chains;
	/* Where each of those is in its own list. */
	LIST(uint32_t) party_positions, line_positions, chain_positions;
};

int waits_compare_seconds(const void *left, const void *right)
{
	return ORDER(*(const double *)right, *(const double *)left);
}

/* Returns the party, and in *KEY a number that is its alone. */
static struct wait_party *add_to_party(struct summer *summer, party_list *parties,
				       uint64_t list_key, struct wait_place place,
				       enum wait_ending ending, double seconds, uint32_t *key)
{
	static const char *const stand_ins[] = { "[unknown]",  "[timed out]", "[not seen]",
						 "[not seen]", "[not seen]",  "[not ended]",
						 "[not ended]" };
	const struct profile *profile = summer->waits->profile;

	*key = index_add(&summer->parties, list_key << 3 | ending,
			 (uint64_t)place.function << 32 | place.user);

	uint32_t position = *AT_OR_PUSH(summer->party_positions, *key, (uint32_t)parties->count);
	struct wait_party *party = AT_OR_PUSH(
		*parties, position,
		(struct wait_party){
			.name = place.function == NONE
					? stand_ins[ending]
					: AT(profile->functions, place.function)->display,
			.ending = ending });
	uint32_t line =
		index_add(&summer->lines, *key,
			  (uint64_t)place.line.number << 32 | (uint32_t)place.users_line.number);

	party->seconds += seconds;
	position = *AT_OR_PUSH(summer->line_positions, line, (uint32_t)party->lines.count);
	AT_OR_PUSH(party->lines, position, (struct wait_line){ .place = place })->seconds +=
		seconds;
	return party;
}

static struct wait_chain add_chain(struct summer *summer, struct wait_party *holder, uint32_t key,
				   const struct wait_blame *blame, double seconds)
{
	const struct wait_objects *objects = &summer->waits->objects;
	uint32_t object =
		blame->holders_site == NONE ? NONE : objects->of_site[blame->holders_site];
	struct wait_chain chain = { seconds,
				    object == NONE ? NULL : AT(objects->all, object),
				    { 0 } };

	chain.cause = wait_place_of(&summer->places, blame->cause,
				    chain.object && chain.object->kind == WAIT_JOIN);
	/* Samples are summed by function. */
	if (!chain.object)
		chain.cause = (struct wait_place){ .function = chain.cause.function,
						   .user = chain.cause.function };
	key = index_add(&summer->chains, (uint64_t)key << 32 | object,
			(uint64_t)chain.cause.function << 32 | chain.cause.user);

	uint32_t position =
		*AT_OR_PUSH(summer->chain_positions, key, (uint32_t)holder->chains.count);

	AT_OR_PUSH(holder->chains, position, (struct wait_chain){ 0, chain.object, chain.cause })
		->seconds += seconds;
	return chain;
}

static uint32_t frame_of_open(const struct wait_records *records, uint32_t open)
{
	return AT(records->sites, AT(records->open, open)->site)->frame;
}

/* The frame that stands for OPEN's owner: where it took the lock, or else where it waits itself. */
static uint32_t frame_of_owner(struct summer *summer, uint32_t open)
{
	const struct wait_records *records = &summer->waits->profile->waits;

	if (wait_place_of_taking(&summer->places, AT(records->open, open)).function != NONE)
		return AT(records->open, open)->taken_at;
	return summer->owners_waits[open] == NONE
		       ? NONE
		       : frame_of_open(records, summer->owners_waits[open]);
}

/* Give BLAME, which is for an open wait, what a release would have.  A circle has no end to find.
 */
static enum wait_ending follow_owners(struct summer *summer, struct wait_blame *blame)
{
	enum { LONGEST_CHAIN = 256 };
	const struct wait_records *records = &summer->waits->profile->waits;
	const uint32_t *next = summer->owners_waits;
	uint32_t first = next[blame->open_wait], last = first;

	blame->holder = frame_of_owner(summer, blame->open_wait);
	if (blame->holder == NONE || blame->holder != AT(records->open, blame->open_wait)->taken_at)
		return NOT_ENDED;
	if (!blame->owner_waits || first == NONE || first == blame->open_wait)
		return NOT_RELEASED;
	for (int steps = 0; steps < LONGEST_CHAIN && next[last] != NONE; steps++)
		last = next[last];
	if (next[last] != NONE)
		last = first;
	blame->holders_site = AT(records->open, first)->site;
	blame->cause = frame_of_owner(summer, last);
	if (blame->cause == NONE)
		blame->cause = frame_of_open(records, last);
	return NOT_RELEASED;
}

static enum wait_ending unseen_ending(enum wait_type kind)
{
	if (kind == WAIT_OPENMP_BARRIER || kind == WAIT_OPENMP_TASKS || kind == WAIT_OPENMP_ORDERED)
		return ENDED_UNSEEN_IN_TEAM;
	return wait_is_for_lock(kind) ? ENDED_UNSEEN_AT_LOCK : ENDED_UNSEEN;
}

static struct wait_charge add_blame(struct summer *summer, struct wait_blame blame, double seconds,
				    double count)
{
	const struct wait_records *records = &summer->waits->profile->waits;
	const struct wait_site *site = AT(records->sites, blame.site);
	uint32_t object = summer->waits->objects.of_site[blame.site], key;
	struct wait_row *row = AT(summer->waits->rows, object);
	enum wait_ending ending = blame.open_wait != NONE ? follow_owners(summer, &blame)
				  : blame.has_timed_out	  ? ENDED_BY_TIMEOUT
				  : blame.holder == NONE  ? unseen_ending(site->kind)
							  : ENDED_BY_CODE;

	row->seconds += seconds;
	row->count += count;

	struct wait_charge charge = { .seconds = seconds, .ending = ending };

	charge.waiter = wait_place_of(&summer->places, site->frame, false);
	charge.is_for_thread = site->kind == WAIT_JOIN && ending == ENDED_BY_CODE;
	charge.holder = wait_place_of(&summer->places, blame.holder, charge.is_for_thread);
	add_to_party(summer, &row->waiters, 2 * (uint64_t)object, charge.waiter, ENDED_BY_CODE,
		     seconds, &key);

	struct wait_party *holder = add_to_party(summer, &row->holders, 2 * (uint64_t)object + 1,
						 charge.holder, ending, seconds, &key);

	if (blame.holders_site != NONE || blame.cause != NONE)
		charge.chain = add_chain(summer, holder, key, &blame, seconds);
	return charge;
}

static void add_amounts(struct summer *summer)
{
	const struct profile *profile = summer->waits->profile;
	const struct wait_records *records = &profile->waits;
	struct wait_amount *sums = allocate(records->blames.count, sizeof *sums);
	struct index threads = { 0 };
	double *least_counts = allocate(summer->waits->rows.count, sizeof *least_counts);

	EACH(amount, records->amounts) {
		uint32_t object =
			summer->waits->objects.of_site[AT(records->blames, amount->blame)->site];
		struct wait_row *row = AT(summer->waits->rows, object);
		const struct thread *thread = AT(profile->threads, amount->thread);
		size_t before = threads.keys.count;

		sums[amount->blame].seconds += amount->seconds;
		sums[amount->blame].count += amount->count;
		if (index_add(&threads, object, amount->thread) < before)
			continue;
		least_counts[object]++;
		row->threads += thread_count(thread);
		row->thread_seconds += seconds_of(thread->numbers[THREAD_CPU_NS]) +
				       seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]) +
				       seconds_of(thread->numbers[THREAD_BLOCKED_NS]);
	}
	for (size_t i = 0; i < records->blames.count; i++)
		if (sums[i].seconds > 0)
			summer->waits->charges[i] = add_blame(summer, *AT(records->blames, i),
							      sums[i].seconds, sums[i].count);
	/* A range may cut off the start of a wait, which is where it counts. */
	EACH(row, summer->waits->rows)
		row->count = fmax(row->count, least_counts[row - summer->waits->rows.items]);
	index_free(&threads);
	free(least_counts);
	free(sums);
}

static uint32_t object_of_blame(const struct waits *waits, size_t blame)
{
	return waits->objects.of_site[AT(waits->profile->waits.blames, blame)->site];
}

/* One function's parts of an object's time. */
struct roles {
	uint32_t object;
	double waiting[2]; /* in the function itself, and in a step that it calls */
	double waking;	   /* in either */
};

struct role_table {
	struct index index;
	LIST(struct roles) roles;
};

static struct roles *roles_of(struct role_table *table, uint32_t object, uint32_t function)
{
	return AT_OR_PUSH(table->roles, index_add(&table->index, object, function),
			  (struct roles){ .object = function == NONE ? NONE : object });
}

/*
 * With a lock or a pool that is made of a condition, the functions that wait also wake others.
 * With a queue of work, some functions wait and others wake.
 */
static void find_turns(struct waits *waits)
{
	const struct profile *profile = waits->profile;
	struct role_table table = { 0 };

	for (size_t i = 0; i < profile->waits.blames.count; i++) {
		const struct wait_charge *charge = &waits->charges[i];
		uint32_t object = object_of_blame(waits, i);

		if (charge->seconds == 0 || charge->ending != ENDED_BY_CODE)
			continue;

		const uint32_t waiters[] = { charge->waiter.user,
					     wait_place_resource_user(profile, &charge->waiter) };
		const uint32_t wakers[] = { charge->holder.user,
					    wait_place_resource_user(profile, &charge->holder) };

		AT(waits->rows, object)->woken_seconds += charge->seconds;
		for (size_t j = 0; j < COUNT_OF(waiters); j++) {
			roles_of(&table, object, waiters[j])->waiting[j] += charge->seconds;
			roles_of(&table, object, wakers[j])->waking += charge->seconds;
		}
	}
	EACH(roles, table.roles)
		for (size_t j = 0; roles->object != NONE && j < COUNT_OF(roles->waiting); j++)
			if (roles->waking > LEAST_WAKING_SHARE * roles->waiting[j])
				AT(waits->rows, roles->object)->turn_seconds[j] +=
					roles->waiting[j];
	index_free(&table.index);
	free(table.roles.items);
}

static void sort_parties(party_list *parties)
{
	SORT(*parties, waits_compare_seconds);
	EACH(party, *parties) {
		SORT(party->lines, waits_compare_seconds);
		SORT(party->chains, waits_compare_seconds);
	}
}

static bool takes_turns(const struct wait_row *row)
{
	return fmax(row->turn_seconds[0], row->turn_seconds[1]) > row->woken_seconds / 2;
}

static enum wait_group group_of(const struct wait_row *row)
{
	const struct wait_place *place = &AT(AT(row->waiters, 0)->lines, 0)->place;

	if (row->object->is_lock)
		return GROUP_CONTENTION;
	switch (row->object->kind) {
	case WAIT_BARRIER:
	case WAIT_OPENMP_BARRIER:
	case WAIT_OPENMP_TASKS:
		return GROUP_IMBALANCE;
	case WAIT_JOIN:
		return GROUP_IDLE;
	case WAIT_FUTEX:
	case WAIT_CONDITION:
	case WAIT_SEMAPHORE:
		return place->is_in_barrier ? GROUP_IMBALANCE
		       : takes_turns(row)   ? GROUP_CONTENTION
					    : GROUP_IDLE;
	default:
		return GROUP_CONTENTION;
	}
}

static void order_rows(struct waits *waits)
{
	const struct wait_records *records = &waits->profile->waits;
	uint32_t *row_of_object = allocate(waits->rows.count, sizeof *row_of_object);

	KEEP(row, waits->rows, row->seconds > 0);
	SORT(waits->rows, waits_compare_seconds);
	EACH(row, waits->rows) {
		sort_parties(&row->waiters);
		sort_parties(&row->holders);
		row->group = group_of(row);
		row_of_object[row->object - waits->objects.all.items] =
			(uint32_t)(row - waits->rows.items) + 1;
	}
	waits->row_of_blame = allocate(records->blames.count, sizeof(uint32_t));
	for (size_t i = 0; i < records->blames.count; i++)
		waits->row_of_blame[i] =
			row_of_object[waits->objects.of_site[AT(records->blames, i)->site]] - 1;
	free(row_of_object);
}

struct waits waits_sum(struct profile *profile)
{
	struct waits waits = { .profile = profile };
	struct summer summer = { .waits = &waits, .places.code.profile = profile };

	waits.objects = wait_objects_find(&summer.places);
	EACH(object, waits.objects.all)
		PUSH(waits.rows, (struct wait_row){ .object = object });
	summer.owners_waits = waits_find_unfinished(&waits, &summer.places);
	waits.charges = allocate(profile->waits.blames.count, sizeof *waits.charges);
	add_amounts(&summer);
	find_turns(&waits);
	order_rows(&waits);
	wait_places_free(&summer.places);
	free(summer.owners_waits);
	index_free(&summer.parties);
	index_free(&summer.lines);
	index_free(&summer.chains);
	free(summer.party_positions.items);
	free(summer.line_positions.items);
	free(summer.chain_positions.items);
	return waits;
}

static void free_parties(party_list *parties)
{
	EACH(party, *parties) {
		free(party->lines.items);
		free(party->chains.items);
	}
	free(parties->items);
}

void waits_free(struct waits *waits)
{
	EACH(row, waits->rows) {
		free_parties(&row->waiters);
		free_parties(&row->holders);
	}
	free(waits->rows.items);
	free(waits->row_of_blame);
	free(waits->charges);
	free(waits->unfinished.items);
	strings_free(&waits->deadlocks);
	wait_objects_free(&waits->objects);
}
