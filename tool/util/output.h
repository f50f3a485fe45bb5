/* Writing a file that appears whole or not at all.  Any error ends the command. */
#ifndef TOOL_UTIL_OUTPUT_H
#define TOOL_UTIL_OUTPUT_H

#include <stdio.h>
#include <sys/stat.h>

#include "format/sink.h"

struct output {
	FILE *stream;
	const char *path;
	char *temporary; /* NULL for standard output, a device or a pipe */
	char *input;	 /* the real path of the input that it replaces, or NULL */
};

/* Note the file with STATUS as one of the command's inputs. */
void output_protect(const struct stat *status);

/* A PATH of NULL or "-" is standard output.  Refuses an input, and any program or library. */
struct output output_open(const char *path);

/* The same for what holds all of its inputs, and so may take the place of one when it is whole. */
struct output output_open_sum(const char *path);

void output_close(struct output *output);

/* A sink that writes to STREAM.  There is one, so flush it before asking again. */
struct sink *output_sink(FILE *stream);

#endif
