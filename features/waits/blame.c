#include "features/waits/blame.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/process/losses.h"
#include "base/util/bounds.h"
#include "features/waits/running.h"
#include "features/waits/sharing.h"

/* A shorter wait that nobody was seen to end had found the object free after all. */
#define SHORTEST_UNEXPLAINED_NS NS_PER_US

/* The same in a team, whose waits are recorded without a try, and take the runtime some work. */
#define SHORTEST_UNEXPLAINED_IN_TEAM_NS NS_PER_MS

/* A holder's own waits that are shorter count as its work.  This bounds the cost of chains. */
#define SHORTEST_CHAINED_NS (20 * NS_PER_US)

/* With more than a few waiters, moments are rounded down to about this much for each. */
#define STEP_FOR_A_WAITER_NS (2 * NS_PER_US)

enum { FEW_WAITERS = 8, QUEUES_AT_A_TIME = 1024 };

/* An object has one only while it has waiters, so their number does not matter. */
struct queue {
	uintptr_t object;
	struct queue *next; /* with the same hash, or among the spares */
	struct waiter *first, *last;
	int64_t length, charged_until;
	struct release latest;
};

static struct queue *queues[1 << WAITS_COUNTER_BITS] LARGE;
static struct queue *spares;

static struct queue **link_to(uintptr_t object)
{
	struct queue **link = &queues[waits_hash((const void *)object)];

	while (*link && (*link)->object != object)
		link = &(*link)->next;
	return link;
}

struct waiter *blame_first_waiter(uintptr_t object)
{
	const struct queue *queue = *link_to(object);

	return queue ? queue->first : NULL;
}

static struct queue *new_queue(uintptr_t object)
{
	if (!spares && (spares = pages_allocate(QUEUES_AT_A_TIME * sizeof *spares)))
		for (size_t i = 1; i < QUEUES_AT_A_TIME; i++)
			spares[i - 1].next = &spares[i];

	struct queue *queue = spares;

	if (queue) {
		spares = queue->next;
		*queue = (struct queue){ .object = object };
	}
	return queue;
}

static void enqueue(struct waiter *waiter, uintptr_t object, int64_t now)
{
	struct queue **link = link_to(object);
	struct queue *queue = *link ? *link : (*link = new_queue(object));

	waiter->queue = queue;
	waiter->queued_at = now;
	if (!queue) {
		losses_add(LOSS_WAIT_EVENTS, 1);
		return;
	}
	waiter->previous = queue->last;
	waiter->next = NULL;
	*(queue->last ? &queue->last->next : &queue->first) = waiter;
	queue->last = waiter;
	queue->length++;
}

static void dequeue(struct waiter *waiter)
{
	struct queue *queue = waiter->queue;

	if (!queue)
		return;
	waiter->queue = NULL;
	*(waiter->previous ? &waiter->previous->next : &queue->first) = waiter->next;
	*(waiter->next ? &waiter->next->previous : &queue->last) = waiter->previous;
	if (--queue->length > 0)
		return;
	*link_to(queue->object) = queue->next;
	queue->next = spares;
	spares = queue;
}

static void leave(struct waiter *waiter)
{
	dequeue(waiter);
	waiter->is_waiting = waiter->is_signalled = false;
	waiter->gave_up_at = 0;
	waiter->holder = (struct holder){ 0 };
}

static uintptr_t object_at(const struct waiter *waiter, uint32_t site)
{
	return site == waiter->site ? waiter->object : waiter->mutex;
}

static void add_piece(struct waiter *waiter, struct blame blame, int64_t until)
{
	int64_t start = waiter->since;
	uint32_t count = blame.site == waiter->site ? waiter->uncounted : !waiter->mutex_site;

	if (until <= start)
		return;
	totals_add(waiter->thread, &waiter->pending, blame, start, until, count);
	waiter->since = until;
	if (blame.site == waiter->site)
		waiter->uncounted = 0;
	else
		waiter->mutex_site = blame.site;

	uint32_t cause = blame.holders_site && blame.cause ? blame.cause
			 : blame.holder			   ? blame.holder
							   : waiter->stack;
	struct past_wait *last = &waiter->past[(waiter->past_count - 1) % PAST_WAITS];

	if (waiter->past_count && last->end == start && last->site == blame.site &&
	    last->cause == cause)
		last->end = until;
	else if (until - start >= SHORTEST_CHAINED_NS)
		waiter->past[waiter->past_count++ % PAST_WAITS] =
			(struct past_wait){ start, until, object_at(waiter, blame.site), blame.site,
					    cause };
}

/* A sample can stand for many short waits, so what is left of it goes to the next at that site. */
static void add_sampled(struct waiter *waiter, struct blame blame, struct leftover *leftover,
			int64_t until)
{
	int64_t ns = between(0, until - waiter->since, leftover->ns);

	blame.cause = leftover->frame;
	add_piece(waiter, blame, waiter->since + ns);
	leftover->ns -= ns;
}

/* A place of arrival tells little, so a late thread's time is split by what it was running. */
static void add_work(struct waiter *waiter, struct blame blame, struct release release,
		     int64_t until)
{
	enum { MOST_SAMPLES = 16 };
	int64_t came = least(release.at, until);

	if ((waiter->kind == WAIT_BARRIER || wait_is_for_team(waiter->kind)) && release.by &&
	    release.by->thread && came > waiter->since) {
		struct leftover *leftover = &waiter->leftovers[blame.site % LEFTOVERS];
		struct recent_sample samples[MOST_SAMPLES];
		size_t count = running_between(release.by->thread, waiter->since, came, samples,
					       MOST_SAMPLES);

		if (leftover->site != blame.site)
			*leftover = (struct leftover){ .site = blame.site };
		if (count == 0)
			add_sampled(waiter, blame, leftover, came);
		for (size_t i = 0; i < count; i++) {
			leftover->frame = samples[i].frame;
			leftover->ns += samples[i].ns;
			add_sampled(waiter, blame, leftover, came);
		}
	}
	add_piece(waiter, blame, until);
}

/* Where the releaser was itself waiting, the cause is what that wait was charged to. */
static void charge(struct waiter *waiter, uint32_t site, struct release release, int64_t until)
{
	const struct waiter *by = release.by == waiter ? NULL : release.by;
	const struct blame plain = { .site = site, .holder = release.stack };
	size_t count = by ? by->past_count : 0, first = count;

	while (first > 0 && count - first < PAST_WAITS &&
	       by->past[(first - 1) % PAST_WAITS].end > waiter->since)
		first--;
	for (; first < count; first++) {
		const struct past_wait *past = &by->past[first % PAST_WAITS];
		int64_t end = least(past->end, least(release.at, until));

		if (end - most(past->start, waiter->since) < SHORTEST_CHAINED_NS ||
		    past->object == object_at(waiter, site))
			continue;
		add_work(waiter, plain, release, past->start);
		add_piece(waiter,
			  (struct blame){ site, release.stack, past->site, past->cause, false },
			  end);
	}
	add_work(waiter, plain, release, until);
}

uint32_t blame_current_site(const struct waiter *waiter)
{
	if (!waiter->is_signalled)
		return waiter->site;
	return waiter->mutex_site ? waiter->mutex_site
				  : sharing_site(WAIT_MUTEX, waiter->mutex, waiter->stack, false);
}

/*
 * How far to charge all of QUEUE, or 0 if that is not due.  Rounding gives each holder the steps
 * that fall in its time, which is fair on average and bounds the cost of a long queue.
 */
static int64_t next_step(struct queue *queue, int64_t now)
{
	if (queue->length > FEW_WAITERS)
		now &= -(INT64_C(1)
			 << (64 - __builtin_clzll(queue->length * STEP_FOR_A_WAITER_NS)));
	return now > queue->charged_until ? queue->charged_until = now : 0;
}

static void wake_from_condition(struct waiter *waiter, struct release release)
{
	charge(waiter, waiter->site, release, release.at);
	dequeue(waiter);
	enqueue(waiter, waiter->mutex, release.at);
	waiter->is_signalled = true;
	waiter->waker = release;
}

void blame_release(enum wait_release how, uintptr_t object, struct release release)
{
	struct queue *queue = *link_to(object);

	if (!queue)
		return;
	if (how == RELEASE_SIGNAL || how == RELEASE_BROADCAST) {
		for (int64_t left = how == RELEASE_SIGNAL ? 1 : queue->length; left > 0; left--)
			wake_from_condition(queue->first, release);
		return;
	}
	queue->latest = release;

	/* Of the readers, only the last has kept anyone out.  It is known when a waiter gets in. */
	int64_t until = how == RELEASE_SHARED ? 0 : next_step(queue, release.at);
	bool is_taken = release.by && release.by->last_semaphore == object;

	for (struct waiter *waiter = until ? queue->first : NULL, *next; waiter; waiter = next) {
		next = waiter->next;
		if (is_taken && waiter->kind == WAIT_SEMAPHORE)
			waiter->site = sharing_site(WAIT_SEMAPHORE, object, waiter->stack, true);
		charge(waiter, blame_current_site(waiter), release,
		       waiter->gave_up_at ? waiter->gave_up_at : until);
		if (waiter->gave_up_at)
			leave(waiter);
	}
}

void blame_progress(uintptr_t team, uint64_t task, struct release release)
{
	struct queue *queue = *link_to(team);

	if (!queue)
		return;
	queue->latest = release;
	for (struct waiter *waiter = task ? queue->first : NULL; waiter; waiter = waiter->next)
		if ((waiter->tasks & task) && waiter != release.by)
			waiter->waker = release;
}

/* What has ended WAITER's wait, if that ends now.  Its moment is 0 if none was seen. */
static struct release last_release(const struct waiter *waiter)
{
	const struct queue *queue = waiter->queue;

	return queue && !waiter->is_signalled && queue->latest.at >= waiter->queued_at
		       ? queue->latest
		       : waiter->waker;
}

/* The time that a waiter takes to wake is no fault of its own, so all charge it to the releaser. */
static void hand_over(struct queue *queue, int64_t now)
{
	int64_t until = next_step(queue, now);

	for (struct waiter *waiter = until ? queue->first : NULL; waiter; waiter = waiter->next)
		if (last_release(waiter).at && !waiter->gave_up_at)
			charge(waiter, waiter->site, last_release(waiter), until);
}

/* A signal was taken to wake the oldest waiter, but has woken WAITER.  So they change places. */
static void take_over_signal(struct waiter *waiter, int64_t now)
{
	const struct queue *queue = *link_to(waiter->mutex);
	struct waiter *other = queue ? queue->last : NULL;

	while (other && !(other->is_signalled && other->object == waiter->object))
		other = other->previous;
	if (!other)
		return;
	waiter->waker = other->waker;
	dequeue(other);
	enqueue(other, other->object, now);
	other->is_signalled = false;
	other->waker = (struct release){ 0 };
}

/* The first thread to leave a barrier shows that the last to come has kept the others waiting. */
static void open_barrier(struct queue *queue, int64_t now, enum wait_outcome outcome)
{
	struct waiter *late = queue->last;
	/* If it has come back from a task, that is the one that ended last. */
	struct release release = queue->latest.at >= late->began
					 ? queue->latest
					 : (struct release){ late->began, late->stack, late };

	/* The rest are in other processes. */
	if (queue->length == 1 && late->kind == WAIT_BARRIER)
		return;
	for (int64_t left = queue->length; left > 0; left--) {
		struct waiter *waiter = queue->first;

		/* Now, since the late thread may end before the others wake, and its samples with
		 * it. */
		waiter->waker = release;
		if (waiter != late)
			charge(waiter, waiter->site, release, now);
		if (waiter == late || outcome != OUTCOME_SUCCESS)
			leave(waiter);
		else
			dequeue(waiter);
	}
}

/* Unless it has all the tasks that it wanted, it leaves for the last thing that the team did. */
static void leave_team(struct waiter *waiter, int64_t now, bool has_its_tasks)
{
	struct release release =
		has_its_tasks && waiter->waker.at ? waiter->waker : last_release(waiter);
	/* The runtime takes about so long to find a task that is there already. */
	bool is_brief = waiter->kind != WAIT_OPENMP_ORDERED && now - waiter->began < 2 * NS_PER_US;

	if (release.at && release.by != waiter && !is_brief)
		charge(waiter, waiter->site, release, now);
	else if (now - waiter->began >= SHORTEST_UNEXPLAINED_IN_TEAM_NS)
		add_piece(waiter, (struct blame){ .site = waiter->site }, now);
	leave(waiter);
}

static void end_without_release(struct waiter *waiter, int64_t now, bool has_timed_out)
{
	if (now - waiter->began >= SHORTEST_UNEXPLAINED_NS)
		add_piece(waiter,
			  (struct blame){ .site = waiter->site, .has_timed_out = has_timed_out },
			  now);
	leave(waiter);
}

void blame_end(struct waiter *waiter, int64_t now, enum wait_outcome outcome)
{
	bool is_barrier = waiter->kind == WAIT_BARRIER || waiter->kind == WAIT_OPENMP_BARRIER;

	/* The threads of GCC's nested regions end as soon as their last barrier has opened. */
	if (waiter->kind == WAIT_OPENMP_BARRIER && outcome == OUTCOME_FAILURE)
		outcome = OUTCOME_FOR_ALL;
	if (waiter->is_waiting && (outcome == OUTCOME_LEFT || (outcome == OUTCOME_SUCCESS &&
							       waiter->kind == WAIT_OPENMP_TASKS)))
		leave_team(waiter, now, outcome == OUTCOME_SUCCESS);
	if (waiter->is_waiting && waiter->queue && is_barrier &&
	    (outcome == OUTCOME_SUCCESS || outcome == OUTCOME_FOR_ALL))
		open_barrier(waiter->queue, now, outcome);
	if (!waiter->is_waiting || waiter->gave_up_at)
		return;
	if (outcome == OUTCOME_SUCCESS && waiter->kind == WAIT_CONDITION && !waiter->is_signalled)
		take_over_signal(waiter, now);
	if (outcome == OUTCOME_SUCCESS && waiter->queue &&
	    (waiter->kind != WAIT_CONDITION || waiter->is_signalled))
		hand_over(waiter->queue, now);
	if (outcome == OUTCOME_NO_WAIT) {
		leave(waiter);
	} else if (outcome == OUTCOME_GAVE_UP) {
		waiter->gave_up_at = now;
	} else if ((outcome == OUTCOME_SUCCESS || waiter->is_signalled) &&
		   last_release(waiter).at) {
		charge(waiter, waiter->site, last_release(waiter), now);
		leave(waiter);
	} else {
		end_without_release(waiter, now, outcome == OUTCOME_TIMEOUT);
	}
}

void blame_begin(struct waiter *waiter, int64_t now, enum wait_type kind, uintptr_t object,
		 uintptr_t other, uint32_t stack, bool has_deadline)
{
	/* Tries that time out are one wait, until the holder is known. */
	if (waiter->gave_up_at && waiter->object == object && waiter->stack == stack) {
		waiter->since += now - waiter->gave_up_at;
		waiter->gave_up_at = 0;
		waiter->uncounted++;
		return;
	}
	if (waiter->gave_up_at)
		end_without_release(waiter, waiter->gave_up_at, true);
	/* If it has left a wait by a jump, nobody knows when. */
	leave(waiter);
	waiter->is_waiting = true;
	waiter->kind = kind;
	waiter->object = object;
	waiter->mutex = kind == WAIT_OPENMP_TASKS ? 0 : other;
	waiter->tasks = kind == WAIT_OPENMP_TASKS ? other : 0;
	waiter->stack = stack;
	waiter->has_deadline = has_deadline;
	waiter->last_semaphore = kind == WAIT_SEMAPHORE ? object : waiter->last_semaphore;
	waiter->site = sharing_site(kind, object, stack, false);
	waiter->mutex_site = 0;
	waiter->uncounted = 1;
	waiter->began = waiter->since = now;
	waiter->waker = (struct release){ 0 };
	enqueue(waiter, object, now);

	/* Two that wait at one address at once have the same object. */
	const struct waiter *before = waiter->queue ? waiter->previous : NULL;

	if (before && before->kind == kind && !before->gave_up_at && !wait_is_for_team(kind))
		totals_link(waiter->site, before->site);
}

void blame_flush(struct waiter *waiter)
{
	if (waiter->gave_up_at)
		end_without_release(waiter, waiter->gave_up_at, true);
	totals_flush(waiter->thread, &waiter->pending);
}

void blame_start_in_child(void)
{
	memset(queues, 0, sizeof queues);
	spares = NULL;
}
