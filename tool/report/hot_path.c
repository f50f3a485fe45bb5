#include "tool/report/hot_path.h"

#include <string.h>

/* A step needs this share of the first one's time. */
#define LEAST_SHARE 0.05

/* The call tree without the platform's frames, but for those that the program called. */
struct tree {
	LIST(struct node) nodes;
	struct index calls;	/* pairs of a node and a function */
	LIST(uint32_t) callees; /* by call: the node that it leads to */
};

/* Where a frame is in that tree: the innermost node of the program's own, and its own node. */
struct place {
	uint32_t own, node;
};

static uint32_t enter(struct tree *tree, uint32_t parent, uint32_t function)
{
	uint32_t call = index_add(&tree->calls, parent, function), node = parent;

	if (call < tree->callees.count)
		return *AT(tree->callees, call);
	while (node != NONE && AT(tree->nodes, node)->function != function)
		node = AT(tree->nodes, node)->parent;
	if (node == NONE) {
		node = (uint32_t)tree->nodes.count;
		PUSH(tree->nodes, (struct node){ .parent = parent, .function = function });
	}
	PUSH(tree->callees, node);
	return node;
}

static struct place place_of(struct tree *tree, struct own_code *code, struct place caller,
			     struct location at)
{
	struct own_call call = OWN_CALL_START;

	/* A thread's lambda is often inlined into the standard library's function. */
	if (own_code_has(code, at.function))
		call.function = at.function;
	else if (!code->profile->options.with_inlines)
		own_code_step(code, at, &call);
	if (call.function != NONE)
		caller.node = caller.own = enter(tree, caller.own, call.function);
	else if (caller.own != NONE && caller.node == caller.own)
		caller.node = enter(tree, caller.own, at.function);
	return caller;
}

static struct tree make_tree(struct report *report)
{
	const struct profile *profile = &report->profile;
	struct place *places = allocate(profile->frames.count, sizeof *places);
	struct tree tree = { 0 };

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = AT(profile->frames, i);

		places[i] = place_of(&tree, &report->own_code,
				     frame->caller == NONE ? (struct place){ NONE, NONE }
							   : places[frame->caller],
				     frame->at);
		if (places[i].node != NONE)
			time_add(&AT(tree.nodes, places[i].node)->total,
				 report_summary(report)->self_of_frame[i]);
	}
	for (size_t i = tree.nodes.count; i-- > 0;)
		if (AT(tree.nodes, i)->parent != NONE)
			time_add(&AT(tree.nodes, AT(tree.nodes, i)->parent)->total,
				 AT(tree.nodes, i)->total);
	free(places);
	return tree;
}

hot_path hot_path_find(struct report *report)
{
	struct tree tree = make_tree(report);
	size_t root = tree.nodes.count;
	const struct node **heaviest = allocate(root + 1, sizeof(void *)); /* child, by node */
	hot_path path = { 0 };

	EACH(node, tree.nodes) {
		const struct node **best = &heaviest[node->parent == NONE ? root : node->parent];

		*best = *best && (*best)->total.all >= node->total.all ? *best : node;
	}
	for (const struct node *node = heaviest[root];
	     node && report_supports(report, node->total) &&
	     node->total.all >= LEAST_SHARE * heaviest[root]->total.all;
	     node = heaviest[node - tree.nodes.items])
		PUSH(path, (struct path_step){ node->function, node->total, false });
	free(heaviest);
	free(tree.nodes.items);
	free(tree.callees.items);
	index_free(&tree.calls);
	return path;
}

/* The time that leaves the path in STEP. */
static double interest_of(const struct path_step *step)
{
	return step->total.all - step[1].total.all;
}

void hot_path_shorten(hot_path *path, size_t most)
{
	while (path->count > most) {
		struct path_step *least = AT(*path, 1), *last = LAST(*path);

		for (struct path_step *step = least; step < last; step++)
			least = interest_of(step) < interest_of(least) ? step : least;
		memmove(least, least + 1, (size_t)(last - least) * sizeof *least);
		least->follows_gap = true;
		path->count--;
	}
}
