#include "tool/page/waits.h"

#include "tool/page/document.h"
#include "tool/waits/waits.h"

static void put_party(struct json *json, const char *key, const struct profile *profile,
		      const struct wait_place *place, enum wait_ending ending)
{
	json_open(json, key, '{');
	document_put_words(json, "words", waits_party_words(profile, place, ending));
	document_put_position(json, "fn", place->user);
	json_close(json, '}');
}

static void put_blame(struct json *json, const struct waits *waits, size_t blame)
{
	const struct wait_charge *charge = &waits->charges[blame];

	json_count(json, "object", waits->row_of_blame[blame]);
	put_party(json, "waiter", waits->profile, &charge->waiter, ENDED_BY_CODE);
	put_party(json, "holder", waits->profile, &charge->holder, charge->ending);
	if (charge->chain.seconds > 0)
		document_put_words(json, "chain",
				   waits_chain_words(waits->profile, &charge->chain));
}

/* Only the blames that have time have been charged to anyone. */
static void put_amounts(struct json *json, const struct waits *waits)
{
	const struct wait_records *records = &waits->profile->waits;
	uint64_t origin = profile_origin(waits->profile);
	LIST(struct wait_amount) amounts = { 0 };
	struct index blames = { 0 };

	EACH(amount, records->amounts)
		if (amount->seconds > 0)
			index_add(&blames, amount->blame, 0);
	EACH(amount, records->amounts)
		if (index_find(&blames, amount->blame, 0) != NONE)
			PUSH(amounts, *amount);
	JSON_EACH_OBJECT(json, "blames", blame, blames.keys)
		put_blame(json, waits, blame->a);
	json_open(json, "amounts", '{');
	PUT_COLUMN(json, "blame", json_count, amount, amounts,
		   index_find(&blames, amount->blame, 0));
	PUT_COLUMN(json, "thread", json_count, amount, amounts, amount->thread);
	PUT_COLUMN(json, "start", json_count, amount, amounts, amount->start - origin);
	PUT_COLUMN(json, "length", json_count, amount, amounts, amount->end - amount->start);
	PUT_COLUMN(json, "seconds", json_number, amount, amounts, amount->seconds);
	PUT_COLUMN(json, "count", json_number, amount, amounts, amount->count);
	json_close(json, '}');
	index_free(&blames);
	free(amounts.items);
}

void page_put_waits(struct json *json, struct profile *profile)
{
	if (!profile->waits.are_recorded)
		return;

	struct waits waits = waits_sum(profile);

	json_open(json, "waits", '{');
	PUT_COLUMN(json, "deadlocks", document_put_name, sentence, waits.deadlocks, *sentence);
	json_open(json, "groups", '[');
	for (enum wait_group group = 0; group < WAIT_GROUPS; group++)
		json_text(json, NULL, waits_group_title(group));
	json_close(json, ']');
	JSON_EACH_OBJECT(json, "objects", row, waits.rows) {
		document_put_words(json, "name", waits_object_words(row->object));
		json_count(json, "group", row->group);
		json_text(json, "holders", waits_holders_label(row->object->kind));
	}
	put_amounts(json, &waits);
	json_close(json, '}');
	waits_free(&waits);
}
