/* Some functions' source lines, with the time and the calls of each. */
#ifndef TOOL_ANNOTATE_LISTING_H
#define TOOL_ANNOTATE_LISTING_H

#include "tool/elf/disassemble.h"
#include "tool/figures/interval.h"

struct cost {
	struct time self, total;
	uint64_t calls;	     /* made from here; or for a whole function, made to it */
	double waited, held; /* for other threads; and they for this code, with --waits */
	size_t last_wait;    /* which counts once too */
	const struct sample *last_sample; /* a sample counts once, however deep a recursion is */
};

struct listed_instruction {
	uint64_t address;
	char *text;
	struct cost cost;
};

struct listed_line {
	uint32_t function;
	struct line line; /* its number is 0 for code that has none */
	const char *text; /* or NULL */
	struct cost cost;
	bool is_in_profile, is_shown;
	LIST(uint32_t) instructions;
	const char *found_at; /* where its file was read, if it had to be looked for */
};

/* Lines that follow each other in a file. */
struct part {
	LIST(uint32_t) lines;
	struct cost heat; /* its lines' total time and calls, added up */
};

struct listed_function {
	uint32_t function;
	bool is_unreliable;
	struct cost cost;
	LIST(uint32_t) lines;	 /* those that are in the profile */
	LIST(struct part) parts; /* hottest first */
};

struct listing {
	struct profile *profile;
	struct time whole;
	LIST(struct listed_function) functions; /* hottest first */
	LIST(struct listed_line) lines;
	LIST(struct listed_instruction) instructions;
	struct index line_keys, file_keys;
	struct source_files files;
	warning_list warnings;
};

/* The costs of the functions that PATTERNS takes, inlined ones too.  Fails if it takes none. */
struct listing listing_make(struct profile *profile, const char *patterns, bool with_instructions,
			    bool separates_inlines);
void listing_free(struct listing *listing);

/* The position of FUNCTION's LINE; added if it is new. */
uint32_t listing_line(struct listing *listing, uint32_t function, struct line line);

/* Group the lines into parts, with the lines around them and their text. */
void listing_arrange(struct listing *listing);

/* Up to MOST_PARTS of each function. */
void listing_print_text(const struct listing *listing, size_t most_parts);
void listing_print_json(const struct listing *listing);

static inline double listing_error(const struct listing *listing, struct time time)
{
	return interval_half_width(time, listing->whole, listing->profile->rate);
}

#endif
