/* A profile summed by function: the call tree, each function's figures, and who calls whom. */
#ifndef TOOL_FIGURES_SUMS_H
#define TOOL_FIGURES_SUMS_H

#include "tool/figures/interval.h"

/* One path of functions from the bottom of a stack. */
struct node {
	uint32_t parent; /* an earlier node, or NONE */
	uint32_t function;
	struct time self, total;
};

/* Total time counts a sample once, however often the function is on its stack. */
struct figures {
	struct time self, total;
	uint64_t calls;
	bool is_unreliable; /* its times are; see unreliable.h */
};

struct edge {
	uint32_t caller, callee;
	uint64_t calls;
	struct time self, total; /* the callee's, while the caller was calling it */
	bool may_lack_calls;	 /* of an import */
};

typedef LIST(struct edge) edge_list;

struct summary {
	LIST(struct node) nodes;
	uint32_t *node_of_frame;
	struct time *self_of_frame;
	struct figures *functions;
	edge_list edges;
	struct time time;
	uint64_t calls;
};

#endif
