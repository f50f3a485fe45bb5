#include "tool/figures/summary.h"

#include <math.h>

#include "tool/figures/inherited.h"
#include "tool/figures/summary_doubts.h"
#include "tool/figures/tail_calls.h"
#include "tool/model/naming.h"

static uint32_t edge_between(struct summary *summary, struct index *edges, uint32_t caller,
			     uint32_t callee)
{
	uint32_t position = index_add(edges, caller, callee);

	if (position == summary->edges.count)
		PUSH(summary->edges, (struct edge){ .caller = caller, .callee = callee });
	return position;
}

static void build_tree(struct summary *summary, const struct profile *profile)
{
	struct index paths = { 0 };

	summary->node_of_frame = allocate(profile->frames.count, sizeof(uint32_t));
	summary->self_of_frame = allocate(profile->frames.count, sizeof(struct time));
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		uint32_t parent =
			frame->caller == NONE ? NONE : summary->node_of_frame[frame->caller];

		summary->node_of_frame[i] = index_add(&paths, parent, frame->at.function);
		if (summary->node_of_frame[i] == summary->nodes.count)
			PUSH(summary->nodes,
			     (struct node){ .parent = parent, .function = frame->at.function });
	}
	index_free(&paths);
	EACH(sample, profile->samples)
		time_add(&summary->self_of_frame[sample->frame], time_of(sample));
	for (size_t i = 0; i < profile->frames.count; i++) {
		time_add(&AT(summary->nodes, summary->node_of_frame[i])->self,
			 summary->self_of_frame[i]);
		time_add(&summary->time, summary->self_of_frame[i]);
	}
	for (size_t i = summary->nodes.count; i-- > 0;) {
		struct node *node = &summary->nodes.items[i];

		time_add(&node->total, node->self);
		if (node->parent != NONE)
			time_add(&summary->nodes.items[node->parent].total, node->total);
	}
}

struct links {
	uint32_t first_child, next_sibling, edge;
};

/* How often each function and each edge is on the path to the node being visited. */
struct walk {
	struct summary *summary;
	struct links *links;
	uint32_t *function_depths, *edge_depths;
};

static void enter(struct walk *walk, uint32_t position)
{
	const struct node *node = &walk->summary->nodes.items[position];
	struct figures *figures = &walk->summary->functions[node->function];
	uint32_t edge = walk->links[position].edge;

	time_add(&figures->self, node->self);
	if (walk->function_depths[node->function]++ == 0)
		time_add(&figures->total, node->total);
	if (edge == NONE)
		return;

	struct edge *sums = &walk->summary->edges.items[edge];

	time_add(&sums->self, node->self);
	if (walk->edge_depths[edge]++ == 0)
		time_add(&sums->total, node->total);
}

/* Leave the node and each parent that has no child left.  Returns the next to enter, or NONE. */
static uint32_t leave(struct walk *walk, uint32_t position)
{
	for (; position != NONE; position = walk->summary->nodes.items[position].parent) {
		const struct links *links = &walk->links[position];

		walk->function_depths[walk->summary->nodes.items[position].function]--;
		if (links->edge != NONE)
			walk->edge_depths[links->edge]--;
		if (links->next_sibling != NONE)
			return links->next_sibling;
	}
	return NONE;
}

static void sum_tree(struct summary *summary, size_t function_count, struct index *edges)
{
	struct walk walk = { .summary = summary,
			     .links = allocate(summary->nodes.count, sizeof *walk.links) };
	uint32_t next = NONE;

	for (uint32_t i = 0; i < summary->nodes.count; i++) {
		const struct node *node = &summary->nodes.items[i];
		bool is_root = node->parent == NONE;
		uint32_t *first = is_root ? &next : &walk.links[node->parent].first_child;

		walk.links[i] = (struct links){ NONE, *first, NONE };
		*first = i;
		if (!is_root && node->total.all > 0)
			walk.links[i].edge = edge_between(
				summary, edges, summary->nodes.items[node->parent].function,
				node->function);
	}
	walk.function_depths = allocate(function_count, sizeof(uint32_t));
	walk.edge_depths = allocate(summary->edges.count, sizeof(uint32_t));
	while (next != NONE) {
		enter(&walk, next);
		next = walk.links[next].first_child != NONE ? walk.links[next].first_child
							    : leave(&walk, next);
	}
	free(walk.links);
	free(walk.function_depths);
	free(walk.edge_depths);
}

/* An arc, or an edge of the stacks, within the group of its caller. */
struct call {
	uint32_t callee, edge; /* NONE for an arc */
	uint64_t count;
	bool is_lower_bound;
};

/* Sets ENDS, by function, to where each caller's group ends. */
static struct call *group_by_caller(const struct summary *summary, const struct profile *profile,
				    size_t *ends)
{
	struct call *calls = allocate(summary->edges.count + profile->arcs.count, sizeof *calls);

	EACH(edge, summary->edges)
		ends[edge->caller + 1]++;
	EACH(arc, profile->arcs)
		ends[arc->caller.function + 1]++;
	for (size_t i = 1; i < profile->functions.count; i++)
		ends[i] += ends[i - 1];
	EACH(edge, summary->edges)
		calls[ends[edge->caller]++] =
			(struct call){ edge->callee, (uint32_t)(edge - summary->edges.items), 0,
				       false };
	EACH(arc, profile->arcs)
		calls[ends[arc->caller.function]++] = (struct call){
			arc->callee.function, NONE, arc->count,
			arc->import && AT(profile->imports, arc->import - 1)->is_lower_bound
		};
	return calls;
}

/* A caller at a time, since a hash table of a million arcs would miss the cache at each. */
static void sum_arcs(struct summary *summary, const struct profile *profile)
{
	size_t *ends = allocate(profile->functions.count + 1, sizeof *ends), next = 0;
	struct call *calls = group_by_caller(summary, profile, ends);
	size_t *latest =
		allocate(profile->functions.count, sizeof *latest); /* edge to it, plus 1 */
	edge_list edges = { 0 };

	for (uint32_t caller = 0; caller < profile->functions.count; caller++) {
		for (size_t first = edges.count; next < ends[caller]; next++) {
			const struct call *call = &calls[next];

			summary->functions[call->callee].calls += call->count;
			summary->calls += call->count;
			/* An edge of the stacks comes before any arc between the same two. */
			if (latest[call->callee] <= first) {
				if (call->edge == NONE && profile->options.needs_no_callers)
					continue;
				PUSH(edges, call->edge != NONE
						    ? *AT(summary->edges, call->edge)
						    : (struct edge){ .caller = caller,
								     .callee = call->callee });
				latest[call->callee] = edges.count;
			}
			AT(edges, latest[call->callee] - 1)->calls += call->count;
			AT(edges, latest[call->callee] - 1)->may_lack_calls |= call->is_lower_bound;
		}
	}
	free(ends);
	free(calls);
	free(latest);
	free(summary->edges.items);
	summary->edges = edges;
}

void summary_resolve(struct profile *profile)
{
	profile_name_functions(profile);
	inherited_mark(profile);
	tail_calls_credit(profile);
	naming_finish(profile);
}

struct summary summary_sum(const struct profile *profile)
{
	struct summary summary = { 0 };
	struct index edges = { 0 };

	summary.functions = allocate(profile->functions.count, sizeof *summary.functions);
	build_tree(&summary, profile);
	sum_tree(&summary, profile->functions.count, &edges);
	summary_add_doubts(&summary, profile, &edges);
	index_free(&edges);
	sum_arcs(&summary, profile);
	summary_add_unsure_calls(&summary, profile);
	/* Time that is behind a jump is missing from the calls into the jumper and out of it. */
	EACH(edge, summary.edges) {
		edge->self.suspected = summary.functions[edge->caller].total.suspected;
		edge->total.suspected =
			fmax(edge->self.suspected, summary.functions[edge->callee].total.suspected);
	}
	return summary;
}

struct summary summary_make(struct profile *profile)
{
	summary_resolve(profile);
	return summary_sum(profile);
}

enum exactness edge_exactness(const struct profile *profile, const struct edge *edge)
{
	if (!AT(profile->functions, edge->callee)->is_imported)
		return exactness_of(profile, edge->callee);
	return edge->may_lack_calls || coverage_has_missed_a_load(
					       &module_of(profile, edge->caller)->coverage)
		       ? CALLS_LOWER_BOUND
		       : CALLS_EXACT;
}

void summary_free(struct summary *summary)
{
	free(summary->nodes.items);
	free(summary->node_of_frame);
	free(summary->self_of_frame);
	free(summary->functions);
	free(summary->edges.items);
}
