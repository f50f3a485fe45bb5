#include "base/util/parse.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/util/text.h"

struct unit {
	const char *const *spellings;
	int64_t worth;
};

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool is_space(char character)
{
	return character && (unsigned char)character <= ' ';
}

size_t parse_trim(const char **typed)
{
	while (is_space(**typed))
		++*typed;

	size_t length = strlen(*typed);

	while (length > 0 && is_space((*typed)[length - 1]))
		length--;
	return length;
}

static const char *skip_padding(const char *typed)
{
	while (is_space(*typed) || *typed == '"' || *typed == '\'')
		typed++;
	return typed;
}

bool parse_is_blank(const char *typed)
{
	return !*skip_padding(typed);
}

static bool is_word(const char *typed, const char *word)
{
	for (typed = skip_padding(typed); *word; typed++, word++)
		if (*typed != *word &&
		    !(*word >= 'a' && *word <= 'z' && *typed == *word - 'a' + 'A'))
			return false;
	return parse_is_blank(typed);
}

int parse_choice(const char *typed, const char *const words[])
{
	for (int i = 0; words[i]; i++)
		if (is_word(typed, words[i]))
			return i;
	return -1;
}

bool parse_switch(const char *typed, bool *on)
{
	static const char *const off_then_on[] = { "0",	    "1",    "no", "yes", "off", "on",
						   "false", "true", "n",  "y",	 NULL };
	int choice = parse_choice(typed, off_then_on);

	if (choice >= 0)
		*on = choice % 2;
	return choice >= 0;
}

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

/* A decimal number and one of UNITS.  A comma is refused: "1,000" could be one or a thousand. */
static bool parse_quantity(const char *typed, const struct unit *units, int64_t *result)
{
	const char *cursor = skip_padding(typed);

	cursor += *cursor == '+';
	if (!is_digit(cursor[*cursor == '.']))
		return false;

	uint64_t whole = text_take_number(&cursor, 10);
	const char *fraction = cursor + (*cursor == '.');

	for (cursor = fraction; is_digit(*cursor);)
		cursor++;
	while (units->spellings && parse_choice(cursor, units->spellings) < 0)
		units++;
	if (!units->spellings || whole >= (uint64_t)(INT64_MAX / 2 / units->worth))
		return false;
	*result = (int64_t)whole * units->worth;
	for (int64_t worth = units->worth / 10; fraction < cursor; worth /= 10)
		*result += (*fraction++ - '0') * worth;
	return true;
}

bool parse_duration(const char *typed, int64_t *ns)
{
	const struct unit units[] = {
		{ WORDS("", "s", "sec", "secs", "second", "seconds"), NS_PER_SECOND },
		{ WORDS("ms", "msec"), NS_PER_MS },
		{ WORDS("m", "min", "minute", "minutes"), 60 * NS_PER_SECOND },
		{ WORDS("h", "hour", "hours"), 3600 * NS_PER_SECOND },
		{ NULL, 0 },
	};

	return parse_quantity(typed, units, ns);
}

bool parse_rate(const char *typed, int64_t *per_second)
{
	const struct unit units[] = {
		{ WORDS("", "hz"), 1 },
		{ WORDS("k", "khz"), 1000 },
		{ NULL, 0 },
	};

	return parse_quantity(typed, units, per_second);
}

bool parse_percentage(const char *typed, int64_t *percent)
{
	const struct unit units[] = { { WORDS("", "%"), 1 }, { NULL, 0 } };

	return parse_quantity(typed, units, percent);
}

bool parse_is_ambiguous(const char *typed)
{
	const char *cursor = skip_padding(typed);

	cursor += *cursor == '+';

	const char *start = cursor;

	text_take_number(&cursor, 10);
	if (cursor == start || cursor > start + 3 || (*cursor != '.' && *cursor != ','))
		return false;
	start = ++cursor;
	text_take_number(&cursor, 10);
	return cursor == start + 3 && parse_choice(cursor, WORDS("", "hz")) >= 0;
}
