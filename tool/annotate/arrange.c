/* Choosing which lines of a listing are shown together, in which order, and with what text. */
#include <string.h>

#include "tool/annotate/listing.h"
#include "tool/util/text.h"

/* Lines with this share of their function's time get their surroundings first. */
#define HOT_SHARE 0.03

/* A function whose lines lie this close together is easier to read in one piece. */
enum { SHORT_FUNCTION = 30, USUAL_BEFORE = 3 };

struct entry {
	struct line line;
	bool is_hot;
};

typedef LIST(struct entry) entry_list;

static int compare_entries(const void *left_item, const void *right_item)
{
	const struct line *left = left_item, *right = right_item;
	int order = strcmp(left->file ? left->file : "", right->file ? right->file : "");

	return order ? order : ORDER(left->number, right->number);
}

static int compare_costs(const struct cost *left, const struct cost *right)
{
	int order = ORDER(right->total.all + right->waited + right->held,
			  left->total.all + left->waited + left->held);

	return order ? order : ORDER(right->calls, left->calls);
}

static int compare_parts(const void *left_item, const void *right_item)
{
	const struct part *left = left_item, *right = right_item;
	int order = compare_costs(&left->heat, &right->heat);

	return order ? order : ORDER(*AT(left->lines, 0), *AT(right->lines, 0));
}

static int compare_functions(const void *left_item, const void *right_item)
{
	const struct listed_function *left = left_item, *right = right_item;
	int order = compare_costs(&left->cost, &right->cost);

	return order ? order : ORDER(left->function, right->function);
}

static void find_text(struct listing *listing, struct binary *binary, struct listed_line *listed)
{
	struct line line = listed->line;
	size_t known = listing->files.files.count;
	const struct source_file *file = source_file(&listing->files, &binary->source, line.file);

	if (listing->files.files.count > known && !file->bytes && !file->is_saved)
		warnings_add(
			&listing->warnings, "no-source",
			"cannot read %s: %s; its lines are shown by number unless --source-dir "
			"says where the sources are",
			line.file,
			file->has_namesake ? "a file of that name may be another program's"
					   : strerror(file->error));
	else if (listing->files.files.count > known && source_file_is_newer(file, binary))
		source_warn_of_change(&listing->warnings, file, line.file);
	listed->found_at = file->found_at;
	listed->text = file->is_saved ? source_saved_text(&binary->source, line)
				      : source_file_line(file, line.number);
}

/* Show the line, in a new part unless it follows the last one shown. */
static void show(struct listing *listing, struct listed_function *function, struct line line)
{
	uint32_t position = listing_line(listing, function->function, line);
	struct listed_line *listed = AT(listing->lines, position);
	uint32_t module = listing->profile->functions.items[function->function].module;

	if (listed->is_shown)
		return;
	if (line.file)
		find_text(listing, &listing->profile->modules.items[module].binary, listed);
	if (!listed->text && !listed->is_in_profile && listed->instructions.count == 0)
		return;
	listed->is_shown = true;

	const struct listed_line *last =
		function->parts.count ? AT(listing->lines, *LAST(LAST(function->parts)->lines))
				      : NULL;

	if (!last || last->line.file != line.file || line.number < last->line.number ||
	    line.number - last->line.number > (listed->text ? 1 : SHORT_FUNCTION))
		PUSH(function->parts, (struct part){ 0 });

	struct part *part = LAST(function->parts);

	PUSH(part->lines, position);
	time_add(&part->heat.total, listed->cost.total);
	part->heat.calls += listed->cost.calls;
	part->heat.waited += listed->cost.waited;
	part->heat.held += listed->cost.held;
}

static bool ends_definition(const struct listing *listing, const struct listed_function *function)
{
	const char *text = function->parts.count
				   ? AT(listing->lines, *LAST(LAST(function->parts)->lines))->text
				   : NULL;

	return text && text[0] == '}';
}

/* Show LINE, the BEFORE lines before it and a few after, without straying into other functions. */
static void show_around(struct listing *listing, struct listed_function *listed, struct line line,
			int before)
{
	const struct function *function = &listing->profile->functions.items[listed->function];
	int first = line.file == function->file && function->line && line.number >= function->line
			    ? function->line
			    : 1;

	if (!line.file) {
		show(listing, listed, line);
		return;
	}
	for (int offset = line.number - first < before ? first - line.number : -before;
	     offset <= SOURCE_AFTER && offset <= INT32_MAX - line.number &&
	     (offset <= 0 || !ends_definition(listing, listed));
	     offset++)
		show(listing, listed, (struct line){ line.file, line.number + offset });
}

static bool is_short(const entry_list *entries)
{
	const struct entry *first = AT(*entries, entries->count > 1 && !AT(*entries, 0)->line.file);

	return first->line.file == LAST(*entries)->line.file &&
	       LAST(*entries)->line.number - first->line.number <= SHORT_FUNCTION;
}

static void make_parts(struct listing *listing, struct listed_function *function)
{
	entry_list entries = { 0 };

	EACH(position, function->lines) {
		const struct listed_line *line = AT(listing->lines, *position);

		PUSH(entries,
		     (struct entry){ line->line,
				     line->cost.total.all > HOT_SHARE * function->cost.total.all });
	}
	SORT(entries, compare_entries);

	bool in_one_piece = is_short(&entries);

	EACH(entry, entries)
		if (entry->is_hot || in_one_piece)
			show_around(listing, function, entry->line,
				    in_one_piece ? SOURCE_BEFORE : USUAL_BEFORE);
	EACH(entry, entries) {
		uint32_t position = listing_line(listing, function->function, entry->line);

		if (!AT(listing->lines, position)->is_shown)
			show_around(listing, function, entry->line, USUAL_BEFORE);
	}
	SORT(function->parts, compare_parts);
	free(entries.items);
}

static bool is_in_go(const struct module *module)
{
	EACH(symbol, module->symbols)
		if (symbol->name && text_starts(symbol->name, "runtime."))
			return true;
	return false;
}

static void explain_no_lines(struct listing *listing, uint32_t function)
{
	const char *name = listing->profile->functions.items[function].display;

	if (module_of(listing->profile, function)->is_jit)
		warnings_add(&listing->warnings, "no-lines",
			     "%s was compiled while the program ran, and a perf map has neither "
			     "lines nor code",
			     name);
	else
		warnings_add(&listing->warnings, "no-lines",
			     "%s has no source lines; %s or install its debug file%s", name,
			     is_in_go(module_of(listing->profile, function))
				     ? "build it without -ldflags '-s -w',"
				     : "compile it with -g",
			     listing->instructions.count ? "" : ", or add --asm");
}

void listing_arrange(struct listing *listing)
{
	KEEP(function, listing->functions, function->lines.count > 0);
	SORT(listing->functions, compare_functions);
	EACH(listed, listing->functions) {
		make_parts(listing, listed);
		if (listed->lines.count == 1 &&
		    !AT(listing->lines, *AT(listed->lines, 0))->line.file)
			explain_no_lines(listing, listed->function);
	}
}
