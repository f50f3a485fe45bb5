#include "tool/util/warnings.h"

#include <string.h>

#include "tool/util/index.h"
#include "tool/util/say.h"

enum { MOST_OF_A_KIND = 8 };

void warnings_add(warning_list *warnings, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	PUSH(*warnings,
	     (struct warning){ format_string("%s", kind), format_list(format, arguments), NULL });
	va_end(arguments);
}

void warnings_set_brief(warning_list *warnings, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	LAST(*warnings)->brief = format_list(format, arguments);
	va_end(arguments);
}

void warnings_add_all(warning_list *warnings, const warning_list *more)
{
	EACH(warning, *more)
		warnings_add(warnings, warning->kind, "%s", warning->message);
}

static bool is_grave(const struct warning *warning)
{
	static const char *const kinds[] = { "ending", "snapshot", "wrong-program", "mixed-runs",
					     "unreliable" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (strcmp(warning->kind, kinds[i]) == 0)
			return true;
	return false;
}

string_list warnings_in_brief(const warning_list *warnings)
{
	size_t *others = allocate(warnings->count, sizeof *others);
	struct index kinds = { 0 }, seen = { 0 };
	string_list texts = { 0 };

	for (int are_grave = 1; are_grave >= 0; are_grave--) {
		EACH(warning, *warnings) {
			const char *text = warning->brief ? warning->brief : warning->message;
			size_t known = seen.keys.count;

			if (is_grave(warning) != are_grave || !*text ||
			    index_add_string(&seen, 0, text) < known)
				continue;

			uint32_t kind = index_add_string(&kinds, 0, warning->kind);

			if (kind == texts.count)
				PUSH(texts, format_string("%s", text));
			else
				others[kind]++;
		}
	}
	for (size_t i = 0; i < texts.count; i++)
		if (others[i] > 0)
			append_string(AT(texts, i), " ", "(and %zu more)", others[i]);
	index_free(&kinds);
	index_free(&seen);
	free(others);
	return texts;
}

void warnings_say(const warning_list *warnings)
{
	size_t *counts = allocate(warnings->count, sizeof *counts), unsaid = 0;
	struct index kinds = { 0 };

	EACH(warning, *warnings) {
		if (counts[index_add_string(&kinds, 0, warning->kind)]++ < MOST_OF_A_KIND)
			say("%s", warning->message);
		else
			unsaid++;
	}
	if (unsaid > 0)
		say("and %zu more such remarks; --process shows one process's", unsaid);
	index_free(&kinds);
	free(counts);
}

void warning_put_json(struct json *json, const struct warning *warning)
{
	json_open(json, NULL, '{');
	json_text(json, "kind", warning->kind);
	json_text(json, "message", warning->message);
	json_close(json, '}');
}

void warnings_free(warning_list *warnings)
{
	EACH(warning, *warnings) {
		free(warning->kind);
		free(warning->message);
		free(warning->brief);
	}
	free(warnings->items);
}
