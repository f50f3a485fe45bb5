/* Which source line each address of a binary came from, and through which inlined functions. */
#ifndef TOOL_ELF_SOURCE_H
#define TOOL_ELF_SOURCE_H

#include <elfutils/libdw.h>

#include "tool/util/pool.h"

/* Nothing is inlined deeper than this. */
enum { SOURCE_DEEPEST = 1000 };

/* Stands for a class without a name, such as a lambda's, in the name of an inlined function. */
#define SOURCE_UNNAMED "{unnamed}"

struct line {
	const char
		*file; /* NULL if unknown; from the source's pool, so addresses can be compared */
	int number;
};

/* A function's own code, or one inlined copy of a function. */
struct scope {
	uint32_t caller; /* an earlier scope, that this is inlined into; or NONE */
	uint32_t depth;
	const char *name; /* of an inlined one: mangled, or else qualified */
	struct line definition, call;
	uint32_t function; /* for the caller's use; starts as NONE */
	bool is_described;
	Dwarf_Die entry;
};

/* The addresses from START up to the next span's. */
struct code_span {
	uint64_t start;
	struct line line; /* in the innermost scope */
	uint32_t scope;	  /* the innermost, or NONE */
};

typedef LIST(struct code_span) span_list;

/* All zeros is one that knows nothing. */
struct source {
	struct pool strings;
	LIST(struct scope) scopes;
	LIST(struct unit) units;
	LIST(struct unit_range) ranges;
	struct index origins, raw_paths;
	LIST(uint32_t) scope_of_origin;
	LIST(const char *) paths;

	span_list saved_spans;	  /* in order; used if there are no units */
	struct index saved_lines; /* file and number */
	LIST(const char *) saved_texts;
};

/* Note where DWARF's units lie; each is read when first needed.  False if they have no code. */
bool source_read_units(struct source *source, Dwarf *dwarf);
void source_free(struct source *source);

/* The span that holds ADDRESS.  It has no file and no scope if nothing is known. */
struct code_span source_at(struct source *source, uint64_t address);

/* The same, with the *END of the addresses that it is known to hold. */
struct code_span source_span(struct source *source, uint64_t address, uint64_t *end);

/* The scope at POSITION, with its name and lines.  It may move at the next call to any of these. */
struct scope *source_scope(struct source *source, uint32_t position);

#endif
