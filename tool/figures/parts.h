/* A profile divided into what standard gmon.out files can hold. */
#ifndef TOOL_FIGURES_PARTS_H
#define TOOL_FIGURES_PARTS_H

#include "tool/figures/gmon_out_builder.h"
#include "tool/model/profile.h"

/* But for BY_MODULE, only executables get files, and time in a library goes to its caller. */
enum division { BY_THREAD, BY_MODULE, BY_PROGRAM };

/* One file to be. */
struct part {
	struct gmon_out_builder builder;
	uint32_t module;
	char *name; /* NULL while it has nothing */
};

struct parts {
	struct profile *profile;
	enum division division;
	struct part *items; /* by thread, or else by module */
	size_t count;
	/* For each frame, the nearest at or above it that gprof can show a caller for, or NONE. */
	uint32_t *charged_frames;
};

struct parts parts_make(struct profile *profile, enum division division);
void parts_write(const struct parts *parts, struct part *part, const char *path);
void parts_free(struct parts *parts);

#endif
