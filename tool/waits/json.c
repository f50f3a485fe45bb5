#include <math.h>

#include "tool/waits/waits.h"

static void put_line(struct json *json, struct line line)
{
	json_text(json, "file", line.file);
	json_number_or_null(json, "line", line.number, line.file);
}

static const char *name_of(const struct profile *profile, uint32_t function)
{
	return function == NONE ? NULL : AT(profile->functions, function)->display;
}

static void put_place(struct json *json, const struct profile *profile,
		      const struct wait_place *place)
{
	put_line(json, place->line);
	if (place->user == place->function)
		return;
	JSON_WITHIN(json, "caller", '{', '}', in_caller)
	{
		json_text(json, "name", name_of(profile, place->user));
		put_line(json, place->users_line);
	}
}

static void put_chains(struct json *json, const char *key, const struct profile *profile,
		       const struct wait_party *party, bool with_objects)
{
	LIST(struct wait_chain) chains = { 0 };

	EACH(chain, party->chains)
		if ((chain->object != NULL) == with_objects)
			PUSH(chains, *chain);
	if (chains.count == 0)
		return;
	JSON_EACH_OBJECT(json, key, chain, chains) {
		json_text(json, "name", name_of(profile, chain->cause.function));
		json_number(json, "seconds", chain->seconds);
		if (!with_objects)
			continue;
		json_text(json, "object", chain->object->name);
		put_place(json, profile, &chain->cause);
	}
	free(chains.items);
}

static void put_parties(struct json *json, const char *key, const struct profile *profile,
			const party_list *parties)
{
	JSON_EACH_OBJECT(json, key, party, *parties) {
		json_text(json, "name", party->name);
		json_number(json, "seconds", party->seconds);
		put_place(json, profile, &AT(party->lines, 0)->place);
		JSON_EACH_OBJECT(json, "lines", line, party->lines) {
			json_number(json, "seconds", line->seconds);
			put_place(json, profile, &line->place);
		}
		if (party->ending >= NOT_ENDED)
			json_switch(json, "unfinished", true);
		put_chains(json, "waited_for", profile, party, true);
		put_chains(json, "ran", profile, party, false);
	}
}

static void put_object(struct json *json, const struct wait_object *object)
{
	json_text(json, "object", object->name);
	json_text(json, "kind", wait_kind_name(object->kind));
	json_number_or_null(json, "offset", (double)object->offset,
			    object->is_variable && !object->is_many);
}

void waits_put_json(struct json *json, const struct waits *waits)
{
	static const char *const groups[WAIT_GROUPS] = { "contention", "imbalance", "idle" };

	json_number_or_null(json, "elapsed_seconds", waits->elapsed, waits->elapsed > 0);
	json_number_or_null(json, "cores", (double)waits->cores, waits->cores);
	JSON_EACH_OBJECT(json, "waits", row, waits->rows) {
		put_object(json, row->object);
		json_text(json, "group", groups[row->group]);
		json_number(json, "seconds", row->seconds);
		json_count(json, "count", whole_ns(ceil(row->count)));
		json_count(json, "threads", row->threads);
		json_number(json, "thread_seconds", row->thread_seconds);
		json_number(json, "waking_seconds", row->waking_seconds);
		json_number_or_null(json, "gain_seconds", row->gain_seconds,
				    row->group != GROUP_IDLE && waits->elapsed > 0);
		put_parties(json, "waiters", waits->profile, &row->waiters);
		put_parties(json, "holders", waits->profile, &row->holders);
	}
	JSON_EACH_OBJECT(json, "unfinished", wait, waits->unfinished) {
		put_object(json, wait->object);
		json_number(json, "seconds", wait->seconds);
		json_count(json, "pid",
			   process_of(waits->profile, wait->thread)->numbers[PROCESS_PID]);
		json_count(json, "tid", wait->thread->numbers[THREAD_TID]);
		json_text(json, "thread", wait->thread->name);
		json_text(json, "name", name_of(waits->profile, wait->place.function));
		put_place(json, waits->profile, &wait->place);
		json_number_or_null(json, "owner_tid", (double)wait->owner_tid, wait->owner_tid);
		json_switch(json, "deadlocked", wait->is_deadlocked);
		if (wait->taken.function == NONE)
			continue;
		JSON_WITHIN(json, "taken_in", '{', '}', in_taken)
		{
			json_text(json, "name", name_of(waits->profile, wait->taken.function));
			put_place(json, waits->profile, &wait->taken);
		}
	}
	PUT_COLUMN(json, "deadlocks", json_text, sentence, waits->deadlocks, *sentence);
}
