/*
 * Reading a gmon.out from memory: GNU's or 4.4BSD's, of either word size and byte order.  Allocates
 * nothing.
 */
#ifndef FORMAT_GMON_OUT_READ_H
#define FORMAT_GMON_OUT_READ_H

#include "format/gmon_out.h"

enum { GMON_OUT_BSD_VERSION = 0x51879, GMON_OUT_TELLING_SIZE = 24 };

struct gmon_out_record {
	enum gmon_out_tag tag;
	uint64_t low, high; /* for an arc: the caller and the callee */
	uint64_t count;	    /* of bins, calls or blocks */
	uint32_t rate;
	char unit[GMON_OUT_UNIT_SIZE];
	const uint8_t *bins;
};

struct gmon_out_reader {
	const uint8_t *bytes;
	size_t size, record_start, at;
	struct gmon_out_target target;
	bool is_bsd;
	const char *error; /* why reading stopped early, or NULL */
};

/* The first GMON_OUT_TELLING_SIZE bytes are enough. */
bool gmon_out_has_magic(const uint8_t *bytes, size_t size);

/* The file does not state its word size, so this takes the one that reads further. */
void gmon_out_open(struct gmon_out_reader *reader, const uint8_t *bytes, size_t size);

/* Returns false at the end of the file, or with the reader's error set. */
bool gmon_out_next(struct gmon_out_reader *reader, struct gmon_out_record *record);

/* Move *INDEX on to the next bin that has samples, and return them; 0 if there is none. */
unsigned gmon_out_next_bin(const struct gmon_out_reader *reader,
			   const struct gmon_out_record *histogram, size_t *index);

#endif
