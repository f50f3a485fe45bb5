#include "profil/sched/events.h"

static void (*current_store)(const struct event *event);

void events_send_to(void (*store)(const struct event *event))
{
	current_store = store;
}

void events_put(const struct event *event)
{
	if (current_store)
		current_store(event);
}
