/* Samples and arcs of one image, summed on their way into a gmon.out.  All zeros is empty. */
#ifndef TOOL_TOTALS_H
#define TOOL_TOTALS_H

#include "format/gmon_out.h"
#include "tool/index.h"

struct totals {
	uint64_t low, high;    /* the text */
	uint64_t any_function; /* see gmon_out_end() */
	struct index bin_addresses, arc_addresses;
	LIST(long double) seconds; /* wide enough to give any count of samples back exactly */
	LIST(uint64_t) calls;
};

/* Widen the text to hold LOW to HIGH. */
void totals_cover(struct totals *totals, uint64_t low, uint64_t high);

void totals_add_time(struct totals *totals, uint64_t address, long double seconds);
void totals_add_calls(struct totals *totals, uint64_t caller, uint64_t callee, uint64_t calls);

/* Write to PATH as samples at RATE, and free TOTALS. */
void totals_write(struct totals *totals, const char *path, struct gmon_out_target target,
		  uint32_t rate);

#endif
