#include "tool/elf/source.h"

#include <dwarf.h>
#include <string.h>
#include <sys/stat.h>

struct unit {
	Dwarf_Die lines, tree; /* the same, but with -gsplit-dwarf */
	bool is_read;
	span_list spans;
};

/* Addresses of a unit, or of a scope. */
struct unit_range {
	uint64_t start, end;
	uint32_t owner;
};

typedef LIST(struct unit_range) range_list;

/* The linker leaves the entries of code that it dropped, at address 0 or near the top. */
static bool next_range(Dwarf_Die *entry, ptrdiff_t *at, struct unit_range *range, Dwarf_Addr *base)
{
	while ((*at = dwarf_ranges(entry, *at, base, &range->start, &range->end)) > 0)
		if (range->start > 0 && range->start < range->end && range->end <= INT64_MAX)
			return true;
	return false;
}

/* Not dwfl_module_addrdie(): that needs .debug_aranges, which clang does not write. */
bool source_read_units(struct source *source, Dwarf *dwarf)
{
	Dwarf_CU *next = NULL;
	Dwarf_Die entry;

	while (dwarf_get_units(dwarf, next, &next, NULL, NULL, &entry, NULL) == 0) {
		struct unit_range range = { .owner = (uint32_t)source->units.count };
		Dwarf_Addr base;

		for (ptrdiff_t at = 0; next_range(&entry, &at, &range, &base);)
			PUSH(source->ranges, range);
		PUSH(source->units, (struct unit){ .lines = entry, .tree = entry });
	}
	SORT_BY_KEY(source->ranges);
	return source->ranges.count > 0;
}

void source_free(struct source *source)
{
	EACH(unit, source->units)
		free(unit->spans.items);
	free(source->units.items);
	free(source->ranges.items);
	free(source->scopes.items);
	free(source->scope_of_origin.items);
	free(source->paths.items);
	free(source->saved_spans.items);
	free(source->saved_texts.items);
	index_free(&source->origins);
	index_free(&source->raw_paths);
	index_free(&source->saved_lines);
	pool_free(&source->strings);
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/*
 * Units reach one header by different ways, and builds in two directories do too.  Where "NAME/.."
 * goes through a symbolic link it does not lead back, so there it stays.
 */
static void drop_detours(char *path)
{
	struct stat status;

	for (char *dot; (dot = strstr(path, "/./"));)
		memmove(dot, dot + 2, strlen(dot + 2) + 1);
	for (char *up = path; (up = strstr(up, "/../"));) {
		*up = '\0';

		char *name = basename(path);
		bool stays = !*name || strcmp(name, "..") == 0 || strcmp(name, ".") == 0 ||
			     (lstat(path, &status) == 0 && S_ISLNK(status.st_mode));

		*up = '/';
		if (!stays)
			memmove(name, up + strlen("/../"), strlen(up + strlen("/../")) + 1);
		up = stays ? up + 1 : name - (name > path);
	}
}

/* RAW, from UNIT's table of files, may be relative to the directory of the compilation. */
static const char *full_path(struct source *source, Dwarf_Die *unit, const char *raw)
{
	if (!raw)
		return NULL;

	uint32_t position = index_add(&source->raw_paths, (uintptr_t)raw, 0);

	if (position == source->paths.count) {
		const char *directory = text_of(unit, DW_AT_comp_dir);
		bool joins = raw[0] != '/' && directory && directory[0] == '/';
		char *path = format_string("%s%s%s", joins ? directory : "", joins ? "/" : "", raw);

		drop_detours(path);
		PUSH(source->paths, pool_add(&source->strings, path));
		free(path);
	}
	return *AT(source->paths, position);
}

/* Not dwarf_decl_file(): elfutils 0.188 takes DWARF 5's file 0 for none. */
static struct line line_of(struct source *source, Dwarf_Die *entry, unsigned file_name,
			   unsigned line_name)
{
	Dwarf_Attribute file, line;
	Dwarf_Word position, number;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(entry, file_name, &file), &position) != 0 ||
	    dwarf_formudata(dwarf_attr_integrate(entry, line_name, &line), &number) != 0 ||
	    !dwarf_cu_die(file.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (position == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return (struct line){ 0 };
	return (struct line){ full_path(source, &unit, dwarf_filesrc(files, position, NULL, NULL)),
			      (int)(number & INT32_MAX) };
}

/* Adds the scope of ENTRY and returns it; or NONE if it has no code. */
static uint32_t add_scope(struct source *source, range_list *ranges, Dwarf_Die *entry,
			  uint32_t caller)
{
	struct unit_range range = { .owner = (uint32_t)source->scopes.count };
	size_t before = ranges->count;
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; next_range(entry, &at, &range, &base);)
		PUSH(*ranges, range);
	if (ranges->count == before)
		return NONE;
	PUSH(source->scopes,
	     (struct scope){ .caller = caller,
			     .depth = caller == NONE ? 0 : AT(source->scopes, caller)->depth + 1,
			     .function = NONE,
			     .entry = *entry });
	return range.owner;
}

/* Each scope's ranges come before those of the scopes inside it. */
static void find_scopes(struct source *source, range_list *ranges, Dwarf_Die *parent,
			uint32_t scope, unsigned depth)
{
	Dwarf_Die entry;

	for (int end = dwarf_child(parent, &entry); !end && depth < SOURCE_DEEPEST;
	     end = dwarf_siblingof(&entry, &entry)) {
		int tag = dwarf_tag(&entry);
		uint32_t inner = scope;

		if (tag == DW_TAG_subprogram && dwarf_hasattr(&entry, DW_AT_declaration))
			continue;
		if (tag == DW_TAG_subprogram)
			inner = add_scope(source, ranges, &entry, NONE);
		else if (tag == DW_TAG_inlined_subroutine && scope != NONE)
			inner = add_scope(source, ranges, &entry, scope);
		if (dwarf_haschildren(&entry) > 0)
			find_scopes(source, ranges, &entry, inner, depth + 1);
	}
}

/* A span begins at each row of the line table, and at each end of a scope's range. */
static span_list cut_into_spans(Dwarf_Die *unit, const range_list *ranges)
{
	span_list spans = { 0 };
	Dwarf_Lines *rows;
	size_t count = 0, kept = 0;
	Dwarf_Addr address;

	if (dwarf_getsrclines(unit, &rows, &count) == 0)
		for (size_t i = 0; i < count; i++)
			if (dwarf_lineaddr(dwarf_onesrcline(rows, i), &address) == 0 &&
			    (spans.count == 0 || LAST(spans)->start != address))
				PUSH(spans, (struct code_span){ .start = address, .scope = NONE });
	EACH(range, *ranges) {
		PUSH(spans, (struct code_span){ .start = range->start, .scope = NONE });
		PUSH(spans, (struct code_span){ .start = range->end, .scope = NONE });
	}
	SORT_BY_KEY(spans);
	EACH(span, spans)
		if (kept == 0 || spans.items[kept - 1].start != span->start)
			spans.items[kept++] = *span;
	spans.count = kept;
	return spans;
}

static void read_unit(struct source *source, struct unit *unit)
{
	range_list ranges = { 0 };
	Dwarf_Die split;
	uint8_t type;

	unit->is_read = true;
	if (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
	    type == DW_UT_skeleton && split.addr)
		unit->tree = split;
	find_scopes(source, &ranges, &unit->tree, NONE, 0);
	unit->spans = cut_into_spans(&unit->lines, &ranges);
	EACH(range, ranges)
		for (size_t i = RANK(unit->spans, range->start) - 1;
		     AT(unit->spans, i)->start < range->end; i++)
			unit->spans.items[i].scope = range->owner;
	free(ranges.items);
}

static struct code_span span_among(const span_list *spans, uint64_t address, uint64_t *end)
{
	size_t rank = RANK(*spans, address);

	if (rank < spans->count && spans->items[rank].start < *end)
		*end = spans->items[rank].start;
	return rank ? *AT(*spans, rank - 1) : (struct code_span){ .scope = NONE };
}

struct code_span source_span(struct source *source, uint64_t address, uint64_t *end)
{
	size_t rank = RANK(source->ranges, address);
	const struct unit_range *range = rank ? AT(source->ranges, rank - 1) : NULL;

	*end = rank < source->ranges.count ? source->ranges.items[rank].start : UINT64_MAX;
	if (!range || address >= range->end)
		return span_among(&source->saved_spans, address, end);

	struct unit *unit = AT(source->units, range->owner);

	if (!unit->is_read)
		read_unit(source, unit);
	*end = range->end < *end ? range->end : *end;

	struct code_span span = span_among(&unit->spans, address, end);
	Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);

	if (row && dwarf_lineno(row, &span.line.number) == 0 && span.line.number >= 0)
		span.line.file = full_path(source, &unit->lines, dwarf_linesrc(row, NULL, NULL));
	else
		span.line.number = 0;
	return span;
}

struct code_span source_at(struct source *source, uint64_t address)
{
	uint64_t end;

	return source_span(source, address, &end);
}

/* The entry that declares what ENTRY is a copy or a definition of. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
	enum { LONGEST_CHAIN = 16 };
	Dwarf_Attribute link;

	for (int i = 0; i < LONGEST_CHAIN; i++)
		if ((!dwarf_attr(&entry, DW_AT_abstract_origin, &link) &&
		     !dwarf_attr(&entry, DW_AT_specification, &link)) ||
		    !dwarf_formref_die(&link, &entry))
			break;
	return entry;
}

/* Move *ENTRY to its child that is or holds the entry at OFFSET: the last that starts by then. */
static bool descend(Dwarf_Die *entry, Dwarf_Off offset)
{
	Dwarf_Die next;

	if (dwarf_child(entry, entry) != 0)
		return false;
	while (dwarf_siblingof(entry, &next) == 0 && dwarf_dieoffset(&next) <= offset)
		*entry = next;
	return true;
}

/*
 * gcc gives no mangled name to lambdas and other local C++ functions, so theirs is put together.
 * Sets *OWNER to the class or namespace, if there is one.
 */
static char *qualified_name(Dwarf_Die *copy, Dwarf_Die *owner)
{
	Dwarf_Die target = declaration_of(*copy), entry;
	const char *own = text_of(copy, DW_AT_name);
	char *prefix = copy_string(NULL, 0), *longer;
	Dwarf_Off offset = dwarf_dieoffset(&target);
	bool is_found = dwarf_diecu(&target, &entry, NULL, NULL);
	int language = is_found ? dwarf_srclang(&entry) : -1;
	bool is_c = language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
		    language == DW_LANG_C11;

	while (is_found && !is_c && descend(&entry, offset) && dwarf_dieoffset(&entry) < offset) {
		const char *name = text_of(&entry, DW_AT_name);
		int tag = dwarf_tag(&entry);

		if (tag == DW_TAG_lexical_block)
			continue;
		*owner = entry;
		longer = format_string("%s%s::", prefix,
				       name			 ? name
				       : tag == DW_TAG_namespace ? "(anonymous namespace)"
								 : SOURCE_UNNAMED);
		free(prefix);
		prefix = longer;
	}
	longer = format_string("%s%s", prefix, own ? own : "[unnamed]");
	free(prefix);
	return longer;
}

/* Copies of one function share the work.  gcc gives a lambda's line only to its class. */
static void describe_inlined(struct source *source, struct scope *scope)
{
	Dwarf_Die *entry = &scope->entry, owner = *entry;
	uint32_t origin = index_add(&source->origins, (uintptr_t)declaration_of(*entry).addr, 0);

	scope->call = line_of(source, entry, DW_AT_call_file, DW_AT_call_line);
	if (origin < source->scope_of_origin.count) {
		const struct scope *first =
			AT(source->scopes, *AT(source->scope_of_origin, origin));

		scope->name = first->name;
		if (!scope->definition.file)
			scope->definition = first->definition;
		return;
	}
	PUSH(source->scope_of_origin, (uint32_t)(scope - source->scopes.items));

	const char *mangled = text_of(entry, DW_AT_linkage_name);

	mangled = mangled ? mangled : text_of(entry, DW_AT_MIPS_linkage_name);

	char *qualified = mangled ? NULL : qualified_name(entry, &owner);

	scope->name = pool_add(&source->strings, mangled ? mangled : qualified);
	if (!scope->definition.file)
		scope->definition = line_of(source, &owner, DW_AT_decl_file, DW_AT_decl_line);
	free(qualified);
}

struct scope *source_scope(struct source *source, uint32_t position)
{
	struct scope *scope = AT(source->scopes, position);

	if (scope->is_described)
		return scope;
	scope->is_described = true;
	scope->definition = line_of(source, &scope->entry, DW_AT_decl_file, DW_AT_decl_line);
	if (scope->caller != NONE)
		describe_inlined(source, scope);
	return scope;
}
