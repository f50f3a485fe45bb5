#include "features/latency/timers.h"

#include "base/os/pages.h"
#include "base/process/losses.h"
#include "base/process/process.h"

enum { LABEL_BITS = 11, LABEL_SLOTS = 1 << LABEL_BITS };

_Static_assert(LABEL_SLOTS >= 2 * MOST_LABELS, "a search soon meets an empty slot");

struct timer timers[MOST_TIMERS] LARGE;

static _Atomic uint32_t last_id, label_count;
static _Atomic uint16_t ids_by_label[LABEL_SLOTS] LARGE;
static char labels[MOST_LABELS][LABEL_SIZE] LARGE;

uint32_t timers_count(void)
{
	return last_id;
}

/* A library that is opened again brings the same functions. */
uint32_t timers_add_function(uintptr_t address)
{
	place where = modules_place(address);
	uint32_t id = 1;

	while (id <= last_id && timers[id].where != where)
		id++;
	if (id < MOST_TIMERS) {
		timers[id].address = address;
		timers[id].where = where;
		last_id = id > last_id ? id : last_id;
	} else {
		losses_add(LOSS_TIMERS, 1);
		id = 0;
	}
	return id;
}

static bool is_copy_of(const char *copy, const char *label)
{
	size_t i = 0;

	while (copy[i] && copy[i] == label[i])
		i++;
	return copy[i] == label[i] || i == LABEL_SIZE - 1;
}

/* The slot that holds LABEL's id, or else the empty one for it. */
static _Atomic uint16_t *slot_for(const char *label, uint32_t *id)
{
	uint32_t hash = 0;

	for (size_t i = 0; i < LABEL_SIZE - 1 && label[i]; i++)
		hash = hash * 33 + (unsigned char)label[i];
	for (hash = hash * UINT32_C(0x9e3779b1) >> (32 - LABEL_BITS);; hash++) {
		_Atomic uint16_t *slot = &ids_by_label[hash % LABEL_SLOTS];

		if (!(*id = *slot) || is_copy_of(timers[*id].label, label))
			return slot;
	}
}

uint32_t timers_find_label(const char *label)
{
	uint32_t id;

	slot_for(label, &id);
	return id;
}

bool timers_have_room_for_label(void)
{
	return label_count < MOST_LABELS && last_id < MOST_TIMERS - 1;
}

uint32_t timers_add_label(const char *label)
{
	uint32_t id;
	_Atomic uint16_t *slot = slot_for(label, &id);

	if (id || !timers_have_room_for_label())
		return id;
	id = ++last_id;

	char *copy = labels[label_count++];

	for (size_t i = 0; i < LABEL_SIZE - 1 && label[i]; i++)
		copy[i] = label[i];
	timers[id].label = copy;
	/* A search takes no lock, so this comes last. */
	*slot = (uint16_t)id;
	return id;
}

void timers_reset(void)
{
	for (uint32_t id = 1; id <= last_id; id++) {
		timers[id].slow_ns = timers[id].longest_ns = 0;
		timers[id].quick_ns = timers[id].quick_blocked_ns = 0;
	}
}

void timers_start_in_child(void)
{
	timers_reset();
	/* The modules have then been numbered anew. */
	for (uint32_t id = 1; !process.is_whole && id <= last_id; id++)
		if (timers[id].address)
			timers[id].where = modules_place(timers[id].address);
}
