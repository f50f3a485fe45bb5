/* Callgrind's format, for callgrind_annotate and KCachegrind.  Costs are microseconds. */
#include <inttypes.h>
#include <string.h>

#include "tool/export/export.h"
#include "tool/model/table.h"
#include "tool/util/escape.h"

struct writer {
	FILE *out;
	struct profile *profile;
	const char *callers_file;
	struct index objects, files, functions;
};

/* A name is spelled out at its first use, and after that goes by its number. */
static void put_name(struct writer *writer, const char *key, struct index *known, uint32_t scope,
		     const char *name)
{
	size_t before = known->keys.count;
	uint32_t number = index_add_string(known, scope, name);

	fprintf(writer->out, "%s=(%" PRIu32 ")%s", key, number + 1, number == before ? " " : "");
	if (number == before)
		put_text(writer->out, *name ? name : "???");
	fputc('\n', writer->out);
}

/* KEYS name the object, the file and the function.  Returns the function's first line. */
static int put_function(struct writer *writer, const char *const keys[3], uint32_t position)
{
	const struct function *function = &writer->profile->functions.items[position];
	struct module *module = &writer->profile->modules.items[function->module];
	int line;
	const char *file = binary_source(&module->binary, function->address, &line);

	put_name(writer, keys[0], &writer->objects, 0, module->path);
	/* callgrind_annotate would list the function twice, with its path spelled in two ways. */
	if (keys[1][0] != 'c' || !file || !writer->callers_file ||
	    strcmp(file, writer->callers_file) != 0)
		put_name(writer, keys[1], &writer->files, 0, file ? file : "???");
	writer->callers_file = file;
	put_name(writer, keys[2], &writer->functions, position, function->name);
	return line;
}

static int put_caller(struct writer *writer, uint32_t function)
{
	fputc('\n', writer->out);
	return put_function(writer, (const char *[]){ "ob", "fl", "fn" }, function);
}

static uint64_t microseconds(double seconds)
{
	return export_units(seconds, 1e6);
}

static void put_own_cost(struct writer *writer, const struct row *row)
{
	const struct function *function = &writer->profile->functions.items[row->function];
	int first_line = put_caller(writer, row->function), ignored;
	const char *home = binary_source(&writer->profile->modules.items[function->module].binary,
					 function->address, &ignored);

	/* Code inlined from another file goes to the function's first line, to keep it in one
	 * piece. */
	fprintf(writer->out, "%d %" PRIu64 "\n",
		row->file && home && strcmp(row->file, home) == 0 ? row->line : first_line,
		microseconds(row->figures.self.all));
}

static void put_call(struct writer *writer, const struct edge *edge)
{
	int caller_line = put_caller(writer, edge->caller);
	int callee_line =
		put_function(writer, (const char *[]){ "cob", "cfi", "cfn" }, edge->callee);

	/* Readers take a count of 0 to mean that the cost is the caller's own. */
	fprintf(writer->out, "calls=%" PRIu64 " %d\n%d %" PRIu64 "\n",
		edge->calls ? edge->calls : 1, callee_line, caller_line,
		microseconds(edge->seconds));
}

void export_callgrind(FILE *out, struct profile *profile, const struct summary *summary)
{
	struct writer writer = { .out = out, .profile = profile };
	row_list lines = table_by_line(profile, NULL);

	fputs("# callgrind format\nversion: 1\ncreator: gmon " PACKAGE_VERSION "\ncmd: ", out);
	put_text(out, profile_first_process(profile)->command);
	fprintf(out,
		"\ndesc: Note: calls of code that was not built with -pg are shown as 1\n"
		"positions: line\nevents: Microseconds\nsummary: %" PRIu64 "\n",
		microseconds(summary->time.all));
	EACH(row, lines)
		if (row->figures.self.all > 0)
			put_own_cost(&writer, row);
	EACH(edge, summary->edges)
		put_call(&writer, edge);
	free(lines.items);
	index_free(&writer.objects);
	index_free(&writer.files);
	index_free(&writer.functions);
}
