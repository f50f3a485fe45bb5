/* Writing a file that appears whole or not at all.  Any error ends the command. */
#ifndef TOOL_UTIL_OUTPUT_H
#define TOOL_UTIL_OUTPUT_H

#include <stdio.h>

#include "format/sink.h"

struct output {
	FILE *stream;
	const char *path;
	char *temporary; /* NULL for standard output, a device or a pipe */
};

/* A PATH of NULL or "-" is standard output. */
struct output output_open(const char *path);
void output_close(struct output *output);

/* A sink that writes to STREAM.  There is one, so flush it before asking again. */
struct sink *output_sink(FILE *stream);

#endif
