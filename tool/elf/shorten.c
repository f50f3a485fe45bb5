#include "tool/elf/shorten.h"

#include <stdio.h>

#include "tool/util/text.h"

#define ANONYMOUS "(anonymous namespace)::"

/* Arguments that tell nothing apart are still shown if they take no more room than this. */
enum { SHORT_ARGUMENTS = 12 };

unsigned shorten_operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
					     ">=",  "->",  "()",  "<",	 ">",  "," };
	const size_t word = strlen("operator");

	if (!text_starts(at, "operator") || (at > name && text_is_word(at[-1])))
		return 0;
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (text_starts(at + word, signs[i]))
			return (unsigned)(word + strlen(signs[i]));
	return 0;
}

/* Inside parentheses, a > may be a comparison. */
const char *shorten_partner(const char *name, const char *at)
{
	unsigned angles = 0, rounds = 0;

	for (; *at; at++) {
		unsigned length = shorten_operator_length(name, at);

		if (length || text_starts(at, "->")) {
			at += length ? length - 1 : 1;
			continue;
		}
		rounds += (*at == '(') - (*at == ')' && rounds);
		if (!rounds)
			angles += (*at == '<') - (*at == '>' && angles);
		if (!rounds && !angles)
			return at;
	}
	return NULL;
}

/*
 * D's arguments are in "!()".  Rust also has <TYPE as TRAIT>::NAME and PATH::<impl TYPE>::NAME,
 * where the brackets are the name.  C++ has a space before them only in "operator< <T>".
 */
static bool opens_arguments(const char *name, const char *at)
{
	if (at == name)
		return false;
	if (*at == '(')
		return at[-1] == '!' &&
		       !memmem(name, (size_t)(at - name), "operator!", strlen("operator!"));
	return *at == '<' && !strchr("<(&[", at[-1]) && !text_starts(at, "<impl ") &&
	       (at[-1] != ' ' || (at - name > 1 && at[-2] == '<'));
}

static const char *past_qualifiers(const char *at)
{
	static const char *const words[] = { " const", " volatile", " &&", " &" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (text_starts(at, words[i]))
			at += strlen(words[i]);
	return at;
}

char *shorten(const char *name, bool with_arguments, bool with_parameters)
{
	char *result = allocate(strlen(name) + 1, 1), *to = result;
	const char *arguments_end = name; /* of the outermost list that has been entered */

	for (const char *at = name, *end; *at;) {
		unsigned length = shorten_operator_length(name, at);

		if (length) {
			to = mempcpy(to, at, length);
			at += length;
		} else if (text_starts(at, ANONYMOUS)) {
			at += strlen(ANONYMOUS);
		} else if (text_starts(at, "[abi:") && (end = strchr(at, ']'))) {
			at = end + 1;
		} else if (at >= arguments_end && opens_arguments(name, at) &&
			   (end = shorten_partner(name, at))) {
			*to++ = *at++;
			at = with_arguments ? at : end;
			arguments_end = end;
		} else if (*at == '(' && !with_parameters && at >= arguments_end && at > name &&
			   (end = shorten_partner(name, at))) {
			at = past_qualifiers(end + 1);
		} else if (text_starts(at, " >")) {
			at++;
		} else {
			*to++ = *at++;
		}
	}
	return result;
}

struct entry {
	char *bare, *text; /* without its lists, and with them */
	size_t position;   /* among the names that were given */
	bool *is_fork;	   /* for each byte of TEXT and its end: another name parts from it here */
	FILE *out;
};

static bool has_fork(const struct entry *entry, const char *from, const char *through)
{
	return memchr(entry->is_fork + (from - entry->text), true, (size_t)(through - from) + 1);
}

/* The comma or bracket that ends the item AT, in a list that closes at END. */
static const char *item_end(const char *name, const char *at, const char *end)
{
	for (; at < end && *at != ','; at++) {
		unsigned length = shorten_operator_length(name, at);
		const char *inner = !length && strchr("<(", *at) ? shorten_partner(name, at) : NULL;

		at = length ? at + length - 1 : inner ? inner : at;
	}
	return at < end ? at : end;
}

static void put_part(const struct entry *entry, const char *at, const char *end, unsigned depth);

/* Items with a fork in them are shown, and each run of the others becomes "...". */
static void put_items(const struct entry *entry, const char *at, const char *end, unsigned depth)
{
	while (at < end) {
		const char *last = item_end(entry->text, at, end), *next;
		bool is_shown = has_fork(entry, at, last);

		while (!is_shown && last < end &&
		       !has_fork(entry, last + 1, next = item_end(entry->text, last + 1, end)))
			last = next;
		if (is_shown)
			put_part(entry, at, last, depth);
		else if (last - at <= SHORT_ARGUMENTS)
			fwrite(at, 1, (size_t)(last - at), entry->out);
		else
			fputs(*at == ' ' ? " ..." : "...", entry->out);
		if (last < end)
			fputc(',', entry->out);
		at = last + 1;
	}
}

static void put_part(const struct entry *entry, const char *at, const char *end, unsigned depth)
{
	enum { DEEPEST = 100 };
	const char *name = entry->text;

	while (at < end) {
		unsigned length = shorten_operator_length(name, at);
		bool is_arguments = !length && opens_arguments(name, at);
		bool is_parameters = !length && !is_arguments && *at == '(' && at > name;
		const char *close = (is_arguments || is_parameters) && depth < DEEPEST
					    ? shorten_partner(name, at)
					    : NULL;

		if (!close) {
			at += fwrite(at, 1, length ? length : 1, entry->out);
			continue;
		}

		/* One overload may have a qualifier where the other has ended. */
		const char *past = is_parameters ? past_qualifiers(close + 1) : close + 1;
		bool is_shown = has_fork(entry, at, is_parameters ? past : close);

		if (is_shown || is_arguments || depth > 0) {
			fputc(*at, entry->out);
			if (is_shown || is_parameters)
				put_items(entry, at + 1, close, depth + 1);
			fwrite(close, 1, (size_t)(past - close), entry->out);
		}
		at = past;
	}
}

static size_t shared_length(const char *left, const char *right)
{
	size_t length = 0;

	while (left[length] && left[length] == right[length])
		length++;
	return length;
}

/* ENTRIES are sorted, so the first and the last share only what all do, and they fork there. */
static void mark_forks(struct entry *entries, size_t count)
{
	size_t shared = shared_length(entries[0].text, entries[count - 1].text);

	if (entries[0].text[shared] == entries[count - 1].text[shared])
		return;
	for (size_t first = 0, end = 0; first < count; first = end) {
		for (; end < count && entries[end].text[shared] == entries[first].text[shared];
		     end++)
			entries[end].is_fork[shared] = true;
		mark_forks(entries + first, end - first);
	}
}

static int compare_entries(const void *left_item, const void *right_item)
{
	const struct entry *left = left_item, *right = right_item;
	int order = strcmp(left->bare, right->bare);

	return order ? order : strcmp(left->text, right->text);
}

string_list shorten_apart(const string_list *names)
{
	LIST(struct entry) entries = { 0 };
	string_list results = { 0 };

	EACH(name, *names) {
		char *text = shorten(*name, true, true);

		PUSH(entries,
		     (struct entry){ .bare = shorten(*name, false, false),
				     .text = text,
				     .position = results.count,
				     .is_fork = allocate(strlen(text) + 1, sizeof(bool)) });
		PUSH(results, NULL);
	}
	SORT(entries, compare_entries);
	for (size_t first = 0, end = 0; first < entries.count; first = end) {
		while (end < entries.count &&
		       strcmp(entries.items[end].bare, entries.items[first].bare) == 0)
			end++;
		mark_forks(entries.items + first, end - first);
	}
	EACH(entry, entries) {
		size_t size;

		entry->out = allocated(open_memstream(AT(results, entry->position), &size));
		put_part(entry, entry->text, strchr(entry->text, '\0'), 0);
		fclose(entry->out);
		free(entry->bare);
		free(entry->text);
		free(entry->is_fork);
	}
	free(entries.items);
	return results;
}
