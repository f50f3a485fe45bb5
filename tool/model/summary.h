/* A profile summed by function: the call tree, each function's figures, and who calls whom. */
#ifndef TOOL_MODEL_SUMMARY_H
#define TOOL_MODEL_SUMMARY_H

#include "tool/model/profile.h"

/* In seconds.  ALL is running and waiting together. */
struct time {
	double all, waiting;
};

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
};

struct edge {
	uint32_t caller, callee;
	uint64_t calls;
	double seconds; /* during which the caller was calling the callee */
};

typedef LIST(struct edge) edge_list;

struct summary {
	LIST(struct node) nodes;
	uint32_t *node_of_frame;
	struct figures *functions;
	edge_list edges;
	struct time time;
	uint64_t calls;
};

/* Names PROFILE's functions and credits its tail calls first. */
struct summary summary_make(struct profile *profile);
void summary_free(struct summary *summary);

#endif
