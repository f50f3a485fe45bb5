#include "tool/figures/summary_doubts.h"

#include <math.h>

#include "tool/model/range.h"

static void inherit(struct time *to, struct time time)
{
	to->inherited += time.all;
	to->inherited_variance += time.variance;
}

/* By function and by edge: the last stack that has been dealt with for it. */
struct doubts {
	struct summary *summary;
	const struct profile *profile;
	const struct index *edges;
	const struct frame **in_functions, **in_edges;

	/* A list of suspects is known by its first, and may be long, so it is summed as one. */
	struct index members; /* pairs of a list and a function */
	struct list_sum {
		const struct frame *leaf;
		double seconds;
	} * lists;
	double seconds; /* in stacks that have any list */
	struct presence {
		const struct frame *leaf;
		bool is_suspect;
		double seconds; /* in those stacks */
	} * presences;
};

/* Go through the frames of the stack that ends at LEAF: those that ARE_INHERITED, or the others. */
static void sum_inherited(struct doubts *doubts, const struct frame *leaf, struct time time,
			  bool are_inherited)
{
	const struct frame *frames = doubts->profile->frames.items;

	for (const struct frame *frame = leaf, *caller; frame; frame = caller) {
		caller = frame->caller == NONE ? NULL : &frames[frame->caller];
		if (frame->is_inherited != are_inherited)
			continue;

		uint32_t function = frame->at.function;
		uint32_t edge =
			caller ? index_find(doubts->edges, caller->at.function, function) : NONE;
		struct figures *figures = &doubts->summary->functions[function];

		if (are_inherited && frame == leaf)
			inherit(&figures->self, time);
		if (are_inherited && doubts->in_functions[function] != leaf)
			inherit(&figures->total, time);
		doubts->in_functions[function] = leaf;
		if (edge == NONE)
			continue;
		if (are_inherited && frame == leaf)
			inherit(&AT(doubts->summary->edges, edge)->self, time);
		if (are_inherited && doubts->in_edges[edge] != leaf)
			inherit(&AT(doubts->summary->edges, edge)->total, time);
		doubts->in_edges[edge] = leaf;
	}
}

static const struct frame *caller_of(const struct profile *profile, const struct frame *frame)
{
	return frame->caller == NONE ? NULL : AT(profile->frames, frame->caller);
}

/* A function that is on the stack has the time already, so its lists' share is taken off. */
static void sum_suspected(struct doubts *doubts, const struct frame *leaf, double seconds)
{
	const struct profile *profile = doubts->profile;
	LIST(uint32_t) lists = { 0 };

	for (const struct frame *frame = leaf; frame; frame = caller_of(profile, frame))
		for (uint32_t next = frame->suspects; next && doubts->lists[next - 1].leaf != leaf;
		     next = AT(profile->suspects, next - 1)->rest) {
			doubts->lists[next - 1].leaf = leaf;
			doubts->lists[next - 1].seconds += seconds;
			PUSH(lists, next - 1);
		}
	doubts->seconds += lists.count ? seconds : 0;
	for (const struct frame *frame = leaf; frame && lists.count;
	     frame = caller_of(profile, frame)) {
		uint32_t function = frame->at.function;
		struct presence *presence = &doubts->presences[function];

		if (!presence->is_suspect || presence->leaf == leaf)
			continue;
		presence->leaf = leaf;
		presence->seconds += seconds;
		EACH(list, lists)
			if (index_find(&doubts->members, *list, function) != NONE)
				doubts->summary->functions[function].total.suspected -= seconds;
	}
	free(lists.items);
}

static void index_suspects(struct doubts *doubts)
{
	const struct profile *profile = doubts->profile;

	doubts->lists = allocate(profile->suspects.count, sizeof *doubts->lists);
	doubts->presences = allocate(profile->functions.count, sizeof *doubts->presences);
	for (size_t i = 0, list = 0; i < profile->suspects.count; i++) {
		index_add(&doubts->members, list, AT(profile->suspects, i)->function);
		doubts->presences[AT(profile->suspects, i)->function].is_suspect = true;
		list = AT(profile->suspects, i)->is_last ? i + 1 : list;
	}
}

/* Two lists of one stack may have the same function, so the sum is only an upper bound. */
static void share_out_suspected(struct doubts *doubts)
{
	struct figures *functions = doubts->summary->functions;

	EACH(member, doubts->members.keys)
		functions[member->b].total.suspected += doubts->lists[member->a].seconds;
	for (size_t i = 0; i < doubts->profile->functions.count; i++) {
		double most = fmin(functions[i].total.suspected,
				   doubts->seconds - doubts->presences[i].seconds);

		functions[i].total.suspected = most > 1e-9 ? most : 0;
	}
	index_free(&doubts->members);
	free(doubts->lists);
	free(doubts->presences);
}

void summary_add_doubts(struct summary *summary, const struct profile *profile,
			const struct index *edges)
{
	struct doubts doubts = { summary, profile, edges,
				 .in_functions = allocate(profile->functions.count, sizeof(void *)),
				 .in_edges = allocate(summary->edges.count, sizeof(void *)) };
	const struct time *times = summary->self_of_frame;
	bool *has_doubts = allocate(profile->frames.count, sizeof *has_doubts);

	index_suspects(&doubts);
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *leaf = AT(profile->frames, i);

		has_doubts[i] = leaf->is_inherited || leaf->suspects ||
				(leaf->caller != NONE && has_doubts[leaf->caller]);
		if (!has_doubts[i] || times[i].all == 0)
			continue;
		sum_inherited(&doubts, leaf, times[i], false);
		sum_inherited(&doubts, leaf, times[i], true);
		sum_suspected(&doubts, leaf, times[i].all);
	}
	share_out_suspected(&doubts);
	free(doubts.in_functions);
	free(doubts.in_edges);
	free(has_doubts);
}

void summary_add_unsure_calls(struct summary *summary, const struct profile *profile)
{
	struct index edges = { 0 }, seen = { 0 };
	bool has_cuts = profile->range.words;

	EACH(thread, profile->threads)
		has_cuts |= range_cuts(profile, thread) > 0;
	if (!has_cuts)
		return;
	EACH(edge, summary->edges)
		index_add(&edges, edge->caller, edge->callee);
	for (size_t i = 0, taken = profile->arcs.count; i < taken + profile->unselected_arcs.count;
	     i++) {
		const struct arc *arc =
			i < taken ? AT(profile->arcs, i) : AT(profile->unselected_arcs, i - taken);
		const struct thread *thread = AT(profile->threads, arc->thread);
		uint32_t edge = index_find(&edges, arc->caller.function, arc->callee.function);
		struct figures *callee = &summary->functions[arc->callee.function];
		uint64_t pair = (uint64_t)arc->caller.function << 32 | arc->callee.function;
		size_t known = seen.keys.count;
		double calls = 0;

		if (profile->range.words && thread->is_selected)
			calls = (double)arc->count * AT(profile->slices, arc->slice)->misplaced;
		if (i < taken && index_add(&seen, pair, arc->thread) == known)
			calls += (double)range_cuts(profile, thread);
		callee->self.unsure_calls = callee->total.unsure_calls += calls;
		if (edge != NONE)
			AT(summary->edges, edge)->self.unsure_calls =
				AT(summary->edges, edge)->total.unsure_calls += calls;
	}
	index_free(&edges);
	index_free(&seen);
}
