/* Sorting the tool's lists. */
#include "unit.h"

#include "tool/util/list.h"

struct item {
	uint64_t key, position;
};

static void sort_with_ordered_start(size_t ordered, size_t count)
{
	LIST(struct item) items = { 0 };
	bool *is_seen = allocate(count, sizeof *is_seen);
	unsigned seed = 1;

	/* Keys repeat, and the rest reach past both ends of those that are in order. */
	for (size_t i = 0; i < count; i++)
		PUSH(items, (struct item){ i < ordered ? 20 + i / 2
						       : (size_t)rand_r(&seed) % (40 + ordered / 2),
					   i });
	SORT_BY_KEY(items);
	EACH(item, items) {
		assert_false(is_seen[item->position]);
		is_seen[item->position] = true;
		assert_true(item == items.items || item[-1].key < item->key ||
			    (item[-1].key == item->key && item[-1].position < item->position));
	}
	free(is_seen);
	free(items.items);
}

TEST(a_long_list_keeps_the_order_of_equals)
{
	static const size_t ordered[] = { 0, 1, 1500, 1501, 2000, 2999, 3000 };

	for (size_t i = 0; i < COUNT_OF(ordered); i++)
		sort_with_ordered_start(ordered[i], 3000);
}

RUN_TESTS(cmocka_unit_test(a_long_list_keeps_the_order_of_equals))
