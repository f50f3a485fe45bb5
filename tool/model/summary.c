#include "tool/model/summary.h"

#include "tool/model/tail_calls.h"

static void add_time(struct time *to, struct time more)
{
	to->all += more.all;
	to->waiting += more.waiting;
}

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
	if (summary->nodes.count == 0)
		return;
	EACH(sample, profile->samples) {
		struct time time = { sample->seconds, sample->is_waiting ? sample->seconds : 0 };

		add_time(&summary->nodes.items[summary->node_of_frame[sample->frame]].self, time);
		add_time(&summary->time, time);
	}
	for (size_t i = summary->nodes.count; i-- > 0;) {
		struct node *node = &summary->nodes.items[i];

		add_time(&node->total, node->self);
		if (node->parent != NONE)
			add_time(&summary->nodes.items[node->parent].total, node->total);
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

	add_time(&figures->self, node->self);
	if (walk->function_depths[node->function]++ == 0)
		add_time(&figures->total, node->total);
	if (edge != NONE && walk->edge_depths[edge]++ == 0)
		walk->summary->edges.items[edge].seconds += node->total.all;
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

static void sum_tree(struct summary *summary, size_t function_count)
{
	struct index edges = { 0 };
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
				summary, &edges, summary->nodes.items[node->parent].function,
				node->function);
	}
	index_free(&edges);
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

/* The edges of the stacks and one for each arc, in order of their callers. */
static edge_list edges_by_caller(const struct summary *summary, const struct profile *profile)
{
	size_t count = summary->edges.count + profile->arcs.count;
	edge_list edges = { allocate(count, sizeof *edges.items), count, count };
	size_t *starts = allocate(profile->functions.count + 1, sizeof *starts);

	EACH(edge, summary->edges)
		starts[edge->caller + 1]++;
	EACH(arc, profile->arcs)
		starts[arc->caller.function + 1]++;
	for (size_t i = 1; i < profile->functions.count; i++)
		starts[i] += starts[i - 1];
	EACH(edge, summary->edges)
		edges.items[starts[edge->caller]++] = *edge;
	EACH(arc, profile->arcs)
		edges.items[starts[arc->caller.function]++] =
			(struct edge){ arc->caller.function, arc->callee.function, arc->count, 0 };
	free(starts);
	return edges;
}

/* A caller at a time, since a hash table of a million arcs would miss the cache at each. */
static void sum_arcs(struct summary *summary, const struct profile *profile)
{
	edge_list edges = edges_by_caller(summary, profile);
	struct edge **last_to = allocate(profile->functions.count, sizeof(void *));
	size_t kept = 0;

	EACH(edge, edges) {
		struct edge *same = last_to[edge->callee];

		summary->functions[edge->callee].calls += edge->calls;
		summary->calls += edge->calls;
		if (same && same->caller == edge->caller) {
			same->calls += edge->calls;
			same->seconds += edge->seconds;
		} else {
			last_to[edge->callee] = &edges.items[kept];
			edges.items[kept++] = *edge;
		}
	}
	edges.count = kept;
	free(last_to);
	free(summary->edges.items);
	summary->edges = edges;
}

struct summary summary_make(struct profile *profile)
{
	struct summary summary = { 0 };

	profile_name_functions(profile);
	tail_calls_credit(profile);
	summary.functions = allocate(profile->functions.count, sizeof *summary.functions);
	build_tree(&summary, profile);
	sum_tree(&summary, profile->functions.count);
	sum_arcs(&summary, profile);
	return summary;
}

void summary_free(struct summary *summary)
{
	free(summary->nodes.items);
	free(summary->node_of_frame);
	free(summary->functions);
	free(summary->edges.items);
}
