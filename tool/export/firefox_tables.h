/* The tables that threads share in the Firefox Profiler's format, stored column by column. */
#ifndef TOOL_EXPORT_FIREFOX_TABLES_H
#define TOOL_EXPORT_FIREFOX_TABLES_H

#include "tool/model/profile.h"
#include "tool/util/json.h"

enum firefox_category {
	CATEGORY_OTHER,
	CATEGORY_PROGRAM,
	CATEGORY_LIBRARY,
	CATEGORY_WAITING,
	CATEGORY_SYSTEM_CALL,
	CATEGORY_FAULT,
	CATEGORY_INTERRUPT
};

struct firefox_frame {
	struct location at;
	uint32_t symbol, inline_depth;
	int line;
	enum firefox_category category;
};

struct firefox_stack {
	uint32_t frame, caller;
};

/* The tables that all threads share.  Its functions and libraries are the profile's, in order. */
struct firefox {
	struct json json;
	struct profile *profile;
	struct index string_keys, frame_keys, symbol_keys, twin_keys;
	string_list strings;
	LIST(struct firefox_frame) frames;
	LIST(struct firefox_stack) stacks; /* first one for each of the profile's frames */
};

void firefox_begin(struct firefox *firefox, FILE *out, struct profile *profile);

/* Write the shared tables, and free them. */
void firefox_end(struct firefox *firefox);

uint32_t firefox_string(struct firefox *firefox, const char *string);

/* The stack of a sample at the profile's FRAME. */
uint32_t firefox_stack(struct firefox *firefox, uint32_t frame, bool is_waiting,
		       enum cpu_mode mode);

/* Write a column that has the same LITERAL, in JSON, COUNT times. */
void firefox_same_column(struct json *json, const char *key, size_t count, const char *literal);

#endif
