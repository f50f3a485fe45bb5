#include "tool/export/firefox_meta.h"

#include "tool/figures/explain.h"
#include "tool/figures/kernel_time.h"

/* The first in which threads share their tables.  The viewer upgrades it as it loads. */
enum { PROCESSED_VERSION = 60, GECKO_VERSION = 32 };

static void put_categories(struct json *json)
{
	static const char *const categories[][2] = {
		[CATEGORY_OTHER] = { "Other", "grey" },
		[CATEGORY_PROGRAM] = { "Program", "yellow" },
		[CATEGORY_LIBRARY] = { "Library", "orange" },
		[CATEGORY_WAITING] = { "Waiting", "blue" },
		[CATEGORY_SYSTEM_CALL] = { "System call", "purple" },
		[CATEGORY_FAULT] = { "Page fault", "red" },
		[CATEGORY_INTERRUPT] = { "Interrupt", "brown" }
	};

	json_open(json, "categories", '[');
	for (size_t i = 0; i < COUNT_OF(categories); i++) {
		json_open(json, NULL, '{');
		json_text(json, "name", categories[i][0]);
		json_text(json, "color", categories[i][1]);
		firefox_same_column(json, "subcategories", 1, "\"Other\"");
		json_close(json, '}');
	}
	json_close(json, ']');
}

#define MARKER_SCHEMAS                                                                             \
	"{\"name\":\"mark\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"]" \
	","                                                                                        \
	"\"fields\":[{\"key\":\"label\",\"label\":\"Label\",\"format\":\"string\"}]},"             \
	"{\"name\":\"slow call\",\"display\":[\"marker-chart\",\"marker-table\","                  \
	"\"timeline-overview\"],\"fields\":["                                                      \
	"{\"key\":\"cause\",\"label\":\"Cause\",\"format\":\"string\"},"                           \
	"{\"key\":\"inside\",\"label\":\"Inside\",\"format\":\"string\"},"                         \
	"{\"key\":\"rival\",\"label\":\"Behind\",\"format\":\"string\"}]},"                        \
	"{\"name\":\"scheduling\",\"display\":[\"marker-chart\",\"marker-table\"],"                \
	"\"fields\":[{\"key\":\"cpu\",\"label\":\"CPU\",\"format\":\"integer\"},"                  \
	"{\"key\":\"by\",\"label\":\"Preempted by\",\"format\":\"string\"}]}"

static void put_note(struct json *json, const char *label, const char *text)
{
	json_open(json, NULL, '{');
	json_text(json, "label", label);
	json_text(json, "format", "string");
	json_text(json, "value", text);
	json_close(json, '}');
}

/* The viewer shows these under "Profile Info". */
static void put_notes(struct json *json, struct profile *profile)
{
	warning_list warnings = { 0 };
	char *memory = memory_use_sentence(memory_use_of(profile));

	explain_add_warnings(&warnings, profile);
	json_open(json, "extra", '[');
	json_open(json, NULL, '{');
	json_text(json, "label", "gmon");
	json_open(json, "entries", '[');
	if (memory)
		put_note(json, "memory", memory);
	if (export_lacks_times(profile))
		put_note(json, "no-times", EXPORT_WITHOUT_TIMES);
	EACH(warning, profile->name_warnings)
		put_note(json, warning->kind, warning->message);
	EACH(warning, warnings)
		put_note(json, warning->kind, warning->message);
	json_close(json, ']');
	json_close(json, '}');
	json_close(json, ']');
	warnings_free(&warnings);
	free(memory);
}

void firefox_put_meta(struct json *json, struct profile *profile, uint64_t origin)
{
	const struct process *first = profile_first_process(profile);

	json_open(json, "meta", '{');
	json_count(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_count(json, "version", GECKO_VERSION);
	json_text(json, "product", *first->name ? first->name : "gmon");
	json_text(json, "arguments", first->command);
	json_text(json, "importedFrom", "gmon " PACKAGE_VERSION);
	json_count(json, "startTime", origin / 1000000);
	json_number(json, "interval", 1e3 / (double)profile->rate);
	json_count(json, "processType", 0);
	json_count(json, "stackwalk", 1);
	/* Or the viewer would send the libraries' names to a symbol server. */
	json_switch(json, "symbolicated", true);
	json_switch(json, "usesOnlyOneStackType", true);
	json_switch(json, "sourceCodeIsNotOnSearchfox", true);
	json_open(json, "sampleUnits", '{');
	json_text(json, "time", "ms");
	json_text(json, "eventDelay", "ms");
	json_text(json, "threadCPUDelta", "µs");
	json_close(json, '}');
	put_categories(json);
	firefox_same_column(json, "markerSchema", 1, MARKER_SCHEMAS);
	put_notes(json, profile);
	json_close(json, '}');
}

bool export_lacks_times(const struct profile *profile)
{
	EACH(process, profile->processes)
		if (process->is_selected && process->has_only_totals &&
		    !process->numbers[PROCESS_HAS_LOG])
			return true;
	return profile->is_plain;
}
