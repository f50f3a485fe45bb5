#include "tool/model/match.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "tool/elf/demangle.h"
#include "tool/elf/shorten.h"
#include "tool/util/say.h"

enum { MOST_SUGGESTIONS = 3, LONGEST_COMPARED = 128 };

/* Takes TEXT. */
static char *without_spaces(char *text)
{
	char *to = text;

	for (const char *at = text; *at; at++)
		if (!isspace((unsigned char)*at))
			*to++ = *at;
	*to = '\0';
	return text;
}

string_list match_split(const char *patterns)
{
	string_list list = { 0 };
	unsigned depth = 0;

	for (const char *start = patterns, *at = start;; at++) {
		unsigned length;

		while ((length = shorten_operator_length(patterns, at)))
			at += length;
		if (!*at || (*at == ',' && depth == 0)) {
			PUSH(list, without_spaces(copy_string(start, (size_t)(at - start))));
			start = at + 1;
		}
		if (!*at)
			return list;
		if (strchr("<([{", *at))
			depth++;
		else if (strchr(">)]}", *at) && depth > 0)
			depth--;
	}
}

static void add_spelling(string_list *spellings, char *text)
{
	PUSH(*spellings, without_spaces(text));
}

/* With no arguments and no parameters, as in "std::vector::push_back". */
static char *bare_name(const char *brief)
{
	static const char *const empties[] = { "<>", "!()" };
	char *name = shorten(brief, false, false);

	for (size_t i = 0; i < COUNT_OF(empties); i++)
		for (char *at; (at = strstr(name, empties[i]));)
			memmove(at, at + strlen(empties[i]), strlen(at) - strlen(empties[i]) + 1);
	return name;
}

/* A compiler's clone of a C or C++ function, such as f.isra.0, answers to the function's name. */
static void add_forms(string_list *spellings, const char *brief)
{
	char *bare = bare_name(brief);

	add_spelling(spellings, demangle_without_clones(bare));
	add_spelling(spellings, bare);
	add_spelling(spellings, shorten(brief, true, false));
	add_spelling(spellings, shorten(brief, false, false));
}

/* The first *PARTIAL of them have no parameters, so a part of one is a part of the name itself. */
static string_list spellings_of(const struct function *function, size_t *partial)
{
	const char *const wholes[] = { function->name, function->display, function->full,
				       function->brief, function->symbol };
	string_list spellings = { 0 };

	add_forms(&spellings, function->brief);
	EACH(other, function->others)
		add_forms(&spellings, *other);
	/* In Go's "main.(*Parser).rune", the brackets hold no parameters. */
	if (strstr(function->brief, ".("))
		add_spelling(&spellings, format_string("%s", function->brief));
	*partial = spellings.count;
	add_spelling(&spellings, shorten(function->brief, true, true));
	for (size_t i = 0; i < COUNT_OF(wholes); i++)
		if (wholes[i])
			add_spelling(&spellings, format_string("%s", wholes[i]));
	for (const char *end = function->name; (end = strchr(end, '(')); end++)
		add_spelling(&spellings,
			     copy_string(function->name, (size_t)(end - function->name)));
	return spellings;
}

static enum fit fit_of(const char *pattern, const char *spelling, bool takes_parts)
{
	size_t length = strlen(pattern), whole = strlen(spelling);

	if (length == 0)
		return FITS_NOT;
	/* The star in "f(char*)" is the name's own. */
	if (strcmp(pattern, spelling) == 0)
		return FITS_WHOLE;
	if (fnmatch(pattern, spelling, 0) == 0)
		return strchr(pattern, '(') ? FITS_THE_END : FITS_WHOLE;
	if (whole > length && strcmp(spelling + whole - length, pattern) == 0 &&
	    strchr(":.", spelling[whole - length - 1]))
		return FITS_THE_END;
	if (!takes_parts || !strcasestr(spelling, pattern))
		return FITS_NOT;
	return strstr(spelling, pattern) ? FITS_A_PART : FITS_IN_ANY_CASE;
}

enum fit match_fit(const char *pattern, const struct function *function)
{
	size_t partial;
	string_list spellings = spellings_of(function, &partial);
	enum fit best = FITS_NOT;

	for (size_t i = 0; i < spellings.count; i++) {
		enum fit fit =
			fit_of(pattern, spellings.items[i], i < partial || strchr(pattern, '('));

		best = fit > best ? fit : best;
	}
	strings_free(&spellings);
	return best;
}

bool *match_functions(const struct profile *profile, const char *patterns)
{
	size_t count = profile->functions.count;
	bool *is_taken = allocate(count, sizeof *is_taken);
	enum fit *fits = allocate(count, sizeof *fits);
	string_list list = match_split(patterns);

	EACH(pattern, list) {
		enum fit best = FITS_IN_ANY_CASE;

		for (size_t i = 0; i < count; i++) {
			fits[i] = match_fit(*pattern, &profile->functions.items[i]);
			best = fits[i] > best ? fits[i] : best;
		}
		for (size_t i = 0; i < count; i++)
			is_taken[i] |= fits[i] == best;
	}
	strings_free(&list);
	free(fits);
	return is_taken;
}

/* How many letters must be put in, taken out or changed to make TYPED a part of NAME. */
static size_t distance(const char *typed, const char *name)
{
	size_t length = strnlen(typed, LONGEST_COMPARED), costs[LONGEST_COMPARED + 1],
	       best = length;

	for (size_t i = 0; i <= length; i++)
		costs[i] = i;
	for (; *name; name++) {
		for (size_t i = 1, diagonal = 0; i <= length; i++) {
			size_t changed = diagonal + (tolower((unsigned char)typed[i - 1]) !=
						     tolower((unsigned char)*name));
			size_t moved = 1 + (costs[i] < costs[i - 1] ? costs[i] : costs[i - 1]);

			diagonal = costs[i];
			costs[i] = changed < moved ? changed : moved;
		}
		best = costs[length] < best ? costs[length] : best;
	}
	return best;
}

struct miss {
	uint64_t rank; /* by distance, and then the shortest name */
	const char *display;
};

char *match_near_misses(const struct profile *profile, const char *patterns)
{
	string_list list = match_split(patterns);
	LIST(struct miss) misses = { 0 };
	struct index said = { 0 };
	char *hint = copy_string(NULL, 0);

	EACH(function, profile->functions) {
		char *name = without_spaces(bare_name(function->brief));

		EACH(pattern, list) {
			char *typed = bare_name(*pattern);
			size_t apart = distance(typed, name);

			if (apart <= (strlen(typed) + 2) / 3 && apart < strlen(typed))
				PUSH(misses, (struct miss){ (uint64_t)apart << 32 | strlen(name),
							    function->display });
			free(typed);
		}
		free(name);
	}
	SORT_BY_KEY(misses);
	EACH(miss, misses) {
		size_t before = said.keys.count;

		if (before < MOST_SUGGESTIONS &&
		    index_add_string(&said, 0, miss->display) == before)
			append_string(&hint, "' or '", "%s", miss->display);
	}
	strings_free(&list);
	free(misses.items);
	index_free(&said);
	return hint;
}

void match_fail(const struct profile *profile, const char *patterns, bool has_inlined)
{
	char *hint = match_near_misses(profile, patterns);

	if (*hint)
		fail("no function in the profile matches '%s'; did you mean '%s'?", patterns, hint);
	fail("no function in the profile matches '%s'%s", patterns,
	     has_inlined ? "" : "; if it was inlined, add --inline");
}
