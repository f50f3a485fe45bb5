/* A file's bytes, kept in memory so that they can be written without the lock. */
#ifndef LIBGMON_OUTPUT_CAPTURE_H
#define LIBGMON_OUTPUT_CAPTURE_H

#include "base/util/vector.h"
#include "format/sink.h"

/* All zeros is an empty one. */
struct capture {
	struct vector pieces;
	bool is_whole; /* false if memory ran out */
};

/* Keep what FILL puts into a sink.  Only one thread at a time may do this. */
void capture_take(struct capture *capture, void (*fill)(struct sink *sink));

void capture_replay(const struct capture *capture, struct sink *sink);
void capture_free(struct capture *capture);

#endif
