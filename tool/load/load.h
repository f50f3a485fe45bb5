/* Loading the files that a command names. */
#ifndef TOOL_LOAD_LOAD_H
#define TOOL_LOAD_LOAD_H

#include "tool/elf/places.h"
#include "tool/model/input.h"
#include "tool/model/selection.h"
#include "tool/util/command.h"

#define DEBUG_DIRECTORY_FLAG                                                                       \
	{                                                                                          \
		"debug-dir", 0, "DIR", "look here too for separate debug files",                   \
			&places_debug_directory                                                    \
	}

#define SOURCE_DIRECTORY_FLAG                                                                      \
	{                                                                                          \
		"source-dir", 0, "DIR", "look here for source files", &source_directory            \
	}

#define FULL_NAMES_FLAG(options)                                                                   \
	{                                                                                          \
		"full-names", 0, NULL, "do not shorten names", &(options).full_names               \
	}

#define NAMING_FLAGS(options)                                                                      \
	{ "inline", 0, NULL, "show inlined functions as if they were called",                      \
	  &(options).with_inlines },                                                               \
		FULL_NAMES_FLAG(options)

/* Start PROFILE and load OPERANDS, keeping the samples and arcs that SELECTION takes. */
void load_profile(struct profile *profile, char *const *operands, struct selection selection,
		  struct load_options options);

/* How many runs the pack at PATH holds; 1 if it is no pack. */
size_t load_count_runs(const char *path);

/* The same as load_profile(), but of a pack it takes only PACKED_RUN, which counts from 1. */
void load_run(struct profile *profile, char *const *operands, size_t packed_run,
	      struct selection selection, struct load_options options);

/* Start PROFILE and load just the files at PATHS, selecting nothing. */
void load_paths(struct profile *profile, const string_list *paths, const char *program,
		struct load_options options);

#endif
