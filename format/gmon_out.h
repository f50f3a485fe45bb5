/* GNU gprof's file, version 1: its constants, and a writer that lets no counter wrap. */
#ifndef FORMAT_GMON_OUT_H
#define FORMAT_GMON_OUT_H

#include <stdbool.h>

#include "format/sink.h"

#define GMON_OUT_MAGIC "gmon"

enum {
	GMON_OUT_VERSION = 1,
	GMON_OUT_HEADER_SIZE = 20,
	GMON_OUT_UNIT_SIZE = 16, /* a name, then its one-letter abbreviation */
	GMON_OUT_BIN_WIDTH = 2,	 /* the finest that gprof takes */
};

enum gmon_out_tag { GMON_OUT_HISTOGRAM, GMON_OUT_ARC, GMON_OUT_BLOCK_COUNTS };

/* The file follows the profiled program in both of these. */
struct gmon_out_target {
	unsigned address_size;
	bool big_endian;
};

#define GMON_OUT_NATIVE                                                                            \
	((struct gmon_out_target){ sizeof(void *), __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ })

struct gmon_out_writer {
	struct sink *sink;
	struct gmon_out_target target;
	bool has_arc;
	uint64_t calling_pieces[512]; /* a bit for each piece of a large text */
};

struct gmon_out_bin {
	uint64_t address; /* a multiple of GMON_OUT_BIN_WIDTH */
	uint64_t samples;
};

struct gmon_out_histogram {
	uint64_t low, high; /* the text; files can be summed if these are the same */
	uint32_t rate;
	/* The bins that have samples: distinct, in order of address, and within the text. */
	size_t bin_count;
	struct gmon_out_bin (*bin_at)(const void *bins, size_t index);
	const void *bins;
};

void gmon_out_begin(struct gmon_out_writer *writer, struct sink *sink,
		    struct gmon_out_target target);

/* Before the histogram is put, give this the caller of every arc.  gprof -l needs it. */
void gmon_out_note_caller(struct gmon_out_writer *writer,
			  const struct gmon_out_histogram *histogram, uint64_t caller);
void gmon_out_put_histogram(struct gmon_out_writer *writer,
			    const struct gmon_out_histogram *histogram);
void gmon_out_put_arc(struct gmon_out_writer *writer, uint64_t caller, uint64_t callee,
		      uint64_t count);

/* gprof refuses a call graph without arcs, so that gets an empty one at ANY_FUNCTION. */
void gmon_out_end(struct gmon_out_writer *writer, uint64_t any_function);

#endif
