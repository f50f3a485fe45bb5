#include "tool/model/spells.h"

#include <string.h>

#include "tool/model/wakeups.h"

/* Spells within this time of each other are joined, since a page holds them all. */
enum { BRIEF_NS = 100000 };

/* A length of 0 if SPELL is outside STRETCH. */
static struct spell part_of(struct spell spell, struct stretch stretch)
{
	uint64_t start = greater(spell.start, stretch.start);
	uint64_t end = greater(start, lesser(spell.end, stretch.end));
	double share = end > start ? (double)(end - start) / (double)(spell.end - spell.start) : 0;

	return (struct spell){ start, end, whole_ns(share * (double)spell.cpu_ns),
			       whole_ns(share * (double)spell.runqueue_ns) };
}

uint64_t spells_waiting_in(const spell_list *spells, struct stretch stretch)
{
	uint64_t ns = 0;

	EACH(spell, *spells)
		ns += part_of(*spell, stretch).runqueue_ns;
	return ns;
}

/* Returns a spell with as much of EXCESS as it can hold, which it takes from that. */
static struct spell fill(uint64_t start, uint64_t end, struct spell *excess)
{
	uint64_t cpu = lesser(excess->cpu_ns, end - start);
	uint64_t runqueue = lesser(excess->runqueue_ns, end - start - cpu);

	excess->cpu_ns -= cpu;
	excess->runqueue_ns -= runqueue;
	return (struct spell){ start, end, cpu, runqueue };
}

/*
 * Move what a spell cannot hold into the time just before it, and from there into earlier spells.
 * Returns them with time reversed, within LIFE.  *EXCESS starts at the last, and is what is left.
 */
static spell_list spill_and_reverse(spell_list spells, struct stretch life, struct spell *excess)
{
	spell_list result = { 0 };
	uint64_t limit = life.end;

	for (size_t i = spells.count; i-- > 0;) {
		const struct spell *spell = AT(spells, i);
		uint64_t end = lesser(greater(spell->end, life.start), limit);
		uint64_t start = lesser(greater(spell->start, life.start), end);
		uint64_t floor = lesser(greater(i ? spell[-1].end : 0, life.start), start);

		excess->cpu_ns += spell->cpu_ns;
		excess->runqueue_ns += spell->runqueue_ns;
		PUSH(result, fill(start, end, excess));
		limit = start - lesser(start - floor, excess->cpu_ns + excess->runqueue_ns);
		if (limit < start)
			PUSH(result, fill(limit, start, excess));
	}
	EACH(spell, result)
		*spell = (struct spell){ life.start + (life.end - spell->end),
					 life.start + (life.end - spell->start), spell->cpu_ns,
					 spell->runqueue_ns };
	free(spells.items);
	return result;
}

/* The kernel counts a wait when it ends, so it goes back.  What finds no room goes forward. */
static spell_list settle(spell_list spells, struct stretch life)
{
	struct spell excess = { 0 };

	SORT_BY_KEY(spells);
	return spill_and_reverse(spill_and_reverse(spells, life, &excess), life, &excess);
}

spell_list spells_in_polls(const struct thread *thread)
{
	spell_list spells = { 0 };

	for (size_t i = 1; i < thread->polls.count; i++) {
		const struct poll *poll = AT(thread->polls, i);

		PUSH(spells,
		     (struct spell){ poll[-1].time, poll->time, poll_growth(poll, POLLED_CPU_NS),
				     poll_growth(poll, POLLED_RUNQUEUE_NS) });
	}
	if (spells.count == 0)
		return spells;

	struct stretch polled = { AT(thread->polls, 0)->time, LAST(thread->polls)->time };

	/* What finds no room is from before the first poll, and is dropped. */
	spells = spill_and_reverse(spells, polled, &(struct spell){ 0 });
	return spill_and_reverse(spells, polled, &(struct spell){ 0 });
}

static bool has_lost_log(const struct process *process)
{
	EACH(loss, process->losses)
		if (strcmp(loss->name, "log") == 0 || strcmp(loss->name, "log-full") == 0)
			return true;
	return false;
}

/* Sets *STRETCH to the time from the switch at POSITION on.  Returns whether its state is known. */
static bool follow(const struct profile *profile, const struct thread *thread, size_t position,
		   struct stretch *stretch)
{
	const struct event *event = AT(thread->switches, position);
	const struct event *next = position + 1 < thread->switches.count ? event + 1 : NULL;

	*stretch = (struct stretch){
		event->time,
		greater(event->time, next ? next->time : profile_life_of(profile, thread).end)
	};
	if (event->kind == EVENT_GAP)
		return false;
	return next ? next->kind != EVENT_GAP &&
			       (next->kind == EVENT_RUNS) != (event->kind == EVENT_RUNS)
		    : !has_lost_log(process_of(profile, thread));
}

spell_list spells_in_log(const struct profile *profile, const struct thread *thread)
{
	wakeup_list waits = wakeups_find(profile, thread);
	spell_list spells = { 0 };
	struct stretch stretch;

	for (size_t i = 0; i < thread->switches.count; i++) {
		uint32_t kind = AT(thread->switches, i)->kind;

		if (!follow(profile, thread, i, &stretch) || kind == EVENT_BLOCKS)
			continue;
		stretch.end = lesser(stretch.end, profile_life_of(profile, thread).end);

		uint64_t ns = stretch.end - stretch.start;

		if (stretch.end > stretch.start)
			PUSH(spells, (struct spell){ stretch.start, stretch.end,
						     kind == EVENT_RUNS ? ns : 0,
						     kind == EVENT_RUNS ? 0 : ns });
	}
	EACH(wait, waits)
		PUSH(spells, (struct spell){ wait->start, wait->end, 0, wait->end - wait->start });
	free(waits.items);
	return spells;
}

/* SLICES are settled, and are for what the log lacks. */
static spell_list prefer_log(const struct profile *profile, const struct thread *thread,
			     spell_list slices)
{
	spell_list spells = spells_in_log(profile, thread);
	struct stretch stretch;

	for (size_t i = 0; i < thread->switches.count; i++) {
		if (follow(profile, thread, i, &stretch))
			continue;
		for (size_t rank = RANK(slices, stretch.end);
		     rank > 0 && AT(slices, rank - 1)->end > stretch.start; rank--)
			PUSH(spells, part_of(*AT(slices, rank - 1), stretch));
	}
	free(slices.items);
	return spells;
}

static uint64_t *time_in(struct spell *spell, int number)
{
	return number == THREAD_CPU_NS ? &spell->cpu_ns : &spell->runqueue_ns;
}

/* Make them add up to THREAD's time NUMBER.  What they lack went to switching, alike for each. */
static void fit(spell_list *spells, const struct thread *thread, int number)
{
	uint64_t lacking = thread->numbers[number], runs = 0;
	double sum = 0;

	EACH(spell, *spells)
		sum += (double)*time_in(spell, number);

	double scale = sum > (double)lacking ? (double)lacking / sum : 1;

	EACH(spell, *spells) {
		uint64_t *ns = time_in(spell, number);

		lacking -= *ns = lesser(whole_ns(scale * (double)*ns), lacking);
		runs += spell->cpu_ns > 0;
	}
	EACH(spell, *spells) {
		uint64_t more = spell->cpu_ns > 0 && runs > 0 ? lacking / runs-- : 0;

		*time_in(spell, number) += more;
		lacking -= more;
	}
	if (lacking > 0)
		*time_in(LAST(*spells), number) += lacking;
}

static void join_brief(spell_list *spells)
{
	size_t kept = 0;

	EACH(spell, *spells) {
		struct spell *last = kept ? &spells->items[kept - 1] : NULL;

		if (last && spell->end - last->start <= BRIEF_NS)
			*last = (struct spell){ last->start, spell->end,
						last->cpu_ns + spell->cpu_ns,
						last->runqueue_ns + spell->runqueue_ns };
		else
			spells->items[kept++] = *spell;
	}
	spells->count = kept;
}

void spells_find(struct profile *profile)
{
	EACH(thread, profile->threads)
		thread->spells.count = 0;
	EACH(slice, profile->slices)
		if (slice->cpu_ns > 0 || slice->runqueue_ns > 0)
			PUSH(AT(profile->threads, slice->thread)->spells,
			     (struct spell){ slice->start, slice->end, slice->cpu_ns,
					     slice->runqueue_ns });
	EACH(thread, profile->threads) {
		struct stretch life = profile_life_of(profile, thread);
		spell_list spells = thread->spells;

		if (thread->numbers[THREAD_GROUPED])
			continue;
		if (thread->switches.count > 0)
			spells = prefer_log(profile, thread, settle(spells, life));
		if (spells.count == 0)
			PUSH(spells, (struct spell){ life.start, life.end, 0, 0 });
		fit(&spells, thread, THREAD_CPU_NS);
		fit(&spells, thread, THREAD_RUNQUEUE_NS);
		thread->spells = settle(spells, life);
		join_brief(&thread->spells);
	}
}
