#include "tool/util/duration.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The seconds in the unit at *NEXT, which is passed over; 0 if there is none, NAN if unknown. */
static double take_unit(char **next)
{
	static const struct {
		const char *pattern;
		double seconds;
	} units[] = { { "us", 1e-6 },
		      { "ms?(ec)", 1e-3 },
		      { "s?(ec?(ond)?(s))", 1 },
		      { "m?(in?(ute)?(s))", 60 },
		      { "h?(r?(s)|our?(s))", 3600 },
		      { "d?(ay?(s))", 86400 } };
	size_t length = strspn(*next, LETTERS);
	char *word = copy_string(*next, length);
	double seconds = length ? NAN : 0;

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (fnmatch(units[i].pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
			seconds = units[i].seconds;
	*next += length;
	free(word);
	return seconds;
}

/* NAN if TEXT is not a length of time. */
static double seconds_in(char *text)
{
	double sum = 0;

	for (int parts = 0, colons = 0; parts == 0 || *text; parts++) {
		if (strspn(text, "0123456789.") == 0)
			return NAN;

		char *start = text;
		double number = strtod(start, &text);

		text += strspn(text, BLANKS);

		double unit = take_unit(&text);

		text += strspn(text, BLANKS);
		if (unit == 0 && *text == ':' && text[1] && colons == parts && ++colons <= 2) {
			sum = (sum + number) * 60;
			text++;
		} else if (text == start || (unit == 0 ? *text || parts > colons : colons > 0)) {
			return NAN;
		} else {
			sum += number * (unit == 0 ? 1 : unit);
		}
	}
	return sum;
}

double duration_read(const struct command *command, const char *flag, const char *typed,
		     bool may_be_negative)
{
	if (fnmatch("*[1-9]*(0),[0-9][0-9][0-9]?([!0-9]*)", typed, FNM_EXTMATCH) == 0)
		command_misused(
			command,
			"--%s %s is ambiguous, as ',' can mark thousands or decimals; write "
			"it with a point or with neither",
			flag, typed);

	char *copy = format_string("%s", typed), *text = copy + strspn(copy, BLANKS);
	bool is_negative = may_be_negative && *text == '-';

	for (char *comma; (comma = strchr(text, ','));)
		*comma = '.';

	double seconds = seconds_in(text + (is_negative || *text == '+'));

	free(copy);
	if (!(seconds <= 1e9))
		command_misused(command, "--%s takes a time such as 2.5, 200ms or 10min, not '%s'",
				flag, typed);
	return is_negative ? -seconds : seconds;
}
