#include "tool/report/fit.h"

#include <sys/param.h>

#include "tool/elf/shorten.h"
#include "tool/report/grid.h"
#include "tool/util/escape.h"
#include "tool/util/text.h"

#define ELLIPSIS "…"

/* The place COUNT characters on from AT, or the end. */
static const char *after(const char *at, int count)
{
	for (; *at && count > 0; count--)
		while ((*++at & 0xc0) == 0x80)
			continue;
	return at;
}

/* Put an ellipsis for what is in *TEXT from FROM up to TO. */
static void elide(char **text, const char *from, const char *to)
{
	char *shorter = format_string("%.*s" ELLIPSIS "%s", (int)(from - *text), *text, to);

	free(*text);
	*text = shorter;
}

/* How many characters an ellipsis has to stand for, if TEXT is to fit; or 0. */
static int excess_of(const char *text, int room)
{
	return grid_width_of(text) > room ? grid_width_of(text) - room + 1 : 0;
}

char *fit_text(const char *text, int room)
{
	char *fitted = as_text(text);

	if (excess_of(fitted, room))
		elide(&fitted, after(fitted, room - 1), "");
	return fitted;
}

/* The next of LETTERS from AT on that is in no bracket and no operator's name; or NULL. */
static const char *next_outer(const char *name, const char *at, const char *letters)
{
	for (; at && *at; at++) {
		unsigned operator_length = shorten_operator_length(name, at);

		if (operator_length)
			at += operator_length - 1;
		else if (strchr(letters, *at))
			return at;
		else if (strchr("<(", *at) && !(at = shorten_partner(name, at)))
			break;
	}
	return NULL;
}

static const char *next_scope(const char *name, const char *at)
{
	at = next_outer(name, at, ":");
	return at && at[1] == ':' ? at + 2 : NULL;
}

/* The class and the function's own name stay. */
static void drop_scopes(char **name, int room)
{
	const char *kept = NULL, *next = next_scope(*name, *name);

	while (next && next_scope(*name, next) && (!kept || excess_of(kept, room - 1))) {
		kept = next;
		next = next_scope(*name, next);
	}
	if (kept)
		elide(name, *name, kept);
}

/* From "f<..., std::vector<int, ...>>" to "f<…vector<int…>>", in place. */
static void abridge_arguments(char *name)
{
	static const char *const gaps[] = { ", ..., ", "..., ", ", ..." };
	char *to = name, *word = name;
	int depth = 0;

	for (const char *at = name; *at;) {
		size_t gap = 0;

		while (gap < COUNT_OF(gaps) && !text_starts(at, gaps[gap]))
			gap++;
		if (gap < COUNT_OF(gaps)) {
			at += strlen(gaps[gap]);
			word = to = mempcpy(to, ELLIPSIS, strlen(ELLIPSIS));
		} else if (depth > 0 && text_starts(at, "::") && to > word && at[2] != '{') {
			at += strlen("::");
			to = word;
		} else {
			depth += (*at == '<') - (*at == '>');
			*to++ = *at++;
			word = text_is_word(to[-1]) ? word : to;
		}
	}
	*to = '\0';
}

/* The end of the arguments is what tells one instance from the next, so some of it stays. */
static void cut_arguments(char **name, int room)
{
	const char *open = next_outer(*name, *name, "<");
	const char *close = open ? shorten_partner(*name, open) : NULL;
	int spare = close ? grid_width_of(open + 1) - grid_width_of(close) - room / 4 : 0;
	int count = MIN(excess_of(*name, room), spare);

	if (count > 1)
		elide(name, open + 1, after(open + 1, count));
}

char *fit_name(const char *name, int room)
{
	char *fitted = as_text(name);

	if (excess_of(fitted, room))
		abridge_arguments(fitted);
	if (excess_of(fitted, room))
		drop_scopes(&fitted, room);
	cut_arguments(&fitted, room);
	if (excess_of(fitted, room)) {
		const char *from = strstr(fitted, "::") ? fitted : after(fitted, room / 2);

		elide(&fitted, from, after(from, excess_of(fitted, room)));
	}
	return fitted;
}

/* Leave only the base name of each absolute path in TEXT. */
static void drop_directories(char *text)
{
	for (char *word = text; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");
		const char *name = *word == '/' ? (char *)memrchr(word, '/', length) + 1 : word;

		memmove(word, name, strlen(name) + 1);
		word += strcspn(word, " ");
	}
}

static char *next_clause(char *at)
{
	char *advice = strstr(at, "; "), *consequence = strstr(at, ", so ");

	return advice && consequence ? MIN(advice, consequence) : advice ? advice : consequence;
}

char *fit_warning(const char *text, int room)
{
	static const char pointer[] = "; see --all";
	char *fitted = as_text(text), *end;

	if (excess_of(fitted, room))
		drop_directories(fitted);
	if (!excess_of(fitted, room) || !(end = next_clause(fitted)))
		return fitted;
	for (char *next;
	     (next = next_clause(end + 1)) && next - fitted <= room - (int)strlen(pointer);)
		end = next;
	*end = '\0';
	append_string(&fitted, "", pointer);
	return fitted;
}

char *fit_call(const struct profile *profile, struct own_call call, int room)
{
	if (call.function == NONE || call.callee == NONE)
		return fit_name(AT(profile->functions, MIN(call.function, call.callee))->display,
				room);

	const char *own = AT(profile->functions, call.function)->display;
	int left = room - (int)strlen(" in ");
	char *callee = fit_name(AT(profile->functions, call.callee)->display,
				MAX(left / 2, left - grid_width_of(own)));
	char *text = fit_name(own, left - grid_width_of(callee));

	append_string(&text, " in ", "%s", callee);
	free(callee);
	return text;
}
