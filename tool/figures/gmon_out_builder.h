/* Samples and arcs of one image, summed on their way into a gmon.out.  All zeros is empty. */
#ifndef TOOL_FIGURES_GMON_OUT_BUILDER_H
#define TOOL_FIGURES_GMON_OUT_BUILDER_H

#include "format/gmon_out.h"
#include "tool/util/index.h"

struct gmon_out_builder {
	uint64_t low, high;    /* the text */
	uint64_t any_function; /* see gmon_out_end() */
	bool is_sum;	       /* of all the inputs, so that it may replace one */
	struct index bin_addresses, arc_addresses;
	LIST(long double) seconds; /* wide enough to give any count of samples back exactly */
	LIST(uint64_t) calls;
};

/* Widen the text to hold LOW to HIGH. */
void gmon_out_builder_cover(struct gmon_out_builder *builder, uint64_t low, uint64_t high);

void gmon_out_builder_add_time(struct gmon_out_builder *builder, uint64_t address,
			       long double seconds);
void gmon_out_builder_add_calls(struct gmon_out_builder *builder, uint64_t caller, uint64_t callee,
				uint64_t calls);

/* Write to PATH as samples at RATE, and free BUILDER. */
void gmon_out_builder_write(struct gmon_out_builder *builder, const char *path,
			    struct gmon_out_target target, uint32_t rate);

#endif
