/* The arc table and the tally, against plain arrays. */
#include "unit.h"

#include <string.h>

#include "base/tally.h"
#include "mcount/layout.h"
#include "mcount/table.h"

enum { CALLERS = 150, CALLEES = 60 };

/* Addresses that agree in their low halves, which is all that the hash sees, must stay apart. */
#define CALLER_ADDRESS(i) (((uintptr_t)(i) % 3 << 32) + 0x400000 + (uintptr_t)(i) / 3 * 5)
#define CALLEE_ADDRESS(i) (((uintptr_t)(i) % 2 << 40) + 0x500000 + (uintptr_t)(i) / 2 * 16)

static uint64_t expected[CALLERS][CALLEES];

static void take_away(void *context, uintptr_t caller, uintptr_t callee, uint64_t count)
{
	size_t from = (caller % (UINT64_C(1) << 32) - 0x400000) / 5 * 3 + (caller >> 32);
	size_t to = (callee % (UINT64_C(1) << 32) - 0x500000) / 16 * 2 + (callee >> 40);

	(void)context;
	assert_in_range(count, 1, expected[from][to]);
	expected[from][to] -= count;
}

static void assert_all_drained(struct arc_table *table)
{
	static const uint64_t zeros[CALLERS][CALLEES];

	arc_table_drain(table, take_away, NULL);
	assert_memory_equal(expected, zeros, sizeof zeros);
}

static bool add_one_at_random(struct arc_table *_Atomic *table, uint64_t *seed, bool may_grow)
{
	size_t from = draw(seed, 1 + draw(seed, CALLERS)), to = draw(seed, CALLEES);
	uint64_t count = draw(seed, 50) ? 1 : draw(seed, 2) ? UINT64_C(1) << 33 : BUSY_COUNT;
	bool added =
		arc_table_add(table, CALLER_ADDRESS(from), CALLEE_ADDRESS(to), count, may_grow);

	expected[from][to] += added ? count : 0;
	return added;
}

TEST(counts_survive_growth_drains_and_reuse)
{
	struct arc_table *_Atomic table = NULL;

	for (uint64_t first_seed = 1; first_seed <= 20; first_seed++) {
		uint64_t seed = first_seed;

		for (uint64_t left = draw(&seed, 30000); left > 0; left--) {
			assert_true(add_one_at_random(&table, &seed, true));
			if (draw(&seed, 5000) == 0)
				assert_all_drained(table);
		}
		assert_all_drained(table);
		if (first_seed % 4)
			table = arc_table_recycle(table);
		else
			arc_table_restart(table);
	}
	arc_table_free(table);
}

TEST(an_interrupted_stub_may_add_to_an_old_table)
{
	struct arc_table *_Atomic table = NULL;
	uint64_t seed = 7;

	assert_true(arc_table_add(&table, CALLER_ADDRESS(1), CALLEE_ADDRESS(1), 1, true));

	struct arc_table *old = table;
	struct arc_slot *held = &old->slots[1];

	while (!held->callee)
		held++;
	while (table == old)
		add_one_at_random(&table, &seed, true);
	held->count++;
	expected[1][1] += 2;
	assert_all_drained(table);
	arc_table_free(table);
}

TEST(a_full_table_refuses_and_keeps_what_it_has)
{
	struct arc_table *_Atomic table = NULL;
	uint64_t seed = 3, refused = 0;

	assert_false(add_one_at_random(&table, &seed, false));
	assert_true(add_one_at_random(&table, &seed, true));
	for (int i = 0; i < 2000; i++)
		refused += !add_one_at_random(&table, &seed, false);
	assert_in_range(refused, 1000, 1900);
	assert_null(table->older);
	assert_all_drained(table);
	arc_table_free(table);
}

TEST(a_tally_sums_and_sorts)
{
	static uint64_t sums[5000];
	struct tally tally = { 0 };
	uint64_t seed = 11;

	for (int i = 0; i < 40000; i++) {
		uint64_t key = draw(&seed, 5000);

		assert_non_null(
			tally_add(&tally, (struct tally_key){ key / 2, 0, key % 2 }, key + 1));
		sums[key] += key + 1;
	}
	tally_sort(&tally);
	for (size_t i = 1; i < tally_size(&tally); i++)
		assert_true(tally_at(&tally, i - 1)->key.a <= tally_at(&tally, i)->key.a);
	for (uint64_t key = 0; key < 5000; key++) {
		const struct tally_entry *entry =
			tally_find(&tally, (struct tally_key){ key / 2, 0, key % 2 });

		assert_int_equal(entry ? entry->sum : 0, sums[key]);
	}
	tally_clear(&tally);
	assert_null(tally_find(&tally, (struct tally_key){ 1, 0, 1 }));
	tally_abandon(&tally, true);
}

RUN_TESTS(cmocka_unit_test(counts_survive_growth_drains_and_reuse),
	  cmocka_unit_test(an_interrupted_stub_may_add_to_an_old_table),
	  cmocka_unit_test(a_full_table_refuses_and_keeps_what_it_has),
	  cmocka_unit_test(a_tally_sums_and_sorts))
