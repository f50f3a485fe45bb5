#include "features/waits/sharing.h"

#include "base/os/pages.h"
#include "base/process/modules.h"
#include "features/waits/library.h"

enum { RECENT_SITES = 8 };

/* By the object's hash.  A newcomer takes the place, so the number of objects does not matter. */
static struct uses {
	uintptr_t object;
	enum wait_type kind;
	bool is_initialised;
	uint32_t sites[RECENT_SITES]; /* the latest first */
} recent[1 << WAITS_COUNTER_BITS] LARGE;

/* With no initialisation to go by, sites share an object if they take turns at its address. */
static void note_use(enum wait_type kind, uintptr_t object, uint32_t site)
{
	struct uses *uses = &recent[waits_hash((const void *)object)];
	size_t at = 0;

	if (uses->object != object || uses->kind != kind)
		*uses = (struct uses){ .object = object, .kind = kind };
	while (at < RECENT_SITES - 1 && uses->sites[at] != site)
		at++;

	bool is_shared = uses->is_initialised || uses->sites[at] == site;

	for (; at > 0; at--) {
		if (is_shared)
			totals_link(site, uses->sites[at - 1]);
		uses->sites[at] = uses->sites[at - 1];
	}
	uses->sites[0] = site;
}

uint32_t sharing_site(enum wait_type kind, uintptr_t object, uint32_t stack, bool is_taken)
{
	place variable = modules_place_of_data(object);
	uint32_t site = totals_site(kind, variable, stack, is_taken);

	/* Each new thread or parallel region is apt to get the address of the last. */
	if (!variable && kind != WAIT_JOIN && !wait_is_for_team(kind))
		note_use(kind, object, site);
	return site;
}

void sharing_note_init(enum wait_type kind, uintptr_t object, uint32_t stack)
{
	if (modules_place_of_data(object))
		return;
	recent[waits_hash((const void *)object)] = (struct uses){ object, kind, true, { 0 } };
	if (stack)
		sharing_site(kind, object, stack, false);
}

void sharing_start_in_child(void)
{
	for (size_t i = 0; i < 1 << WAITS_COUNTER_BITS; i++)
		if (recent[i].object)
			recent[i].object = 0;
}
