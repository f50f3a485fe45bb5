#include "tool/model/input_runs.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "format/run.h"
#include "tool/model/input.h"

bool input_holds_profile(const char *path)
{
	string_list files = { 0 };
	bool holds = input_list_directory(path, DETAIL_SUFFIX, &files) && files.count > 0;

	strings_free(&files);
	return holds;
}

/* One that was killed has left only its lock, and must not go unnoticed among the others. */
static bool is_run(const char *path)
{
	char *lock = format_string("%s/" RUN_LOCK_NAME, path);
	bool is = access(lock, F_OK) == 0 || input_holds_profile(path);

	free(lock);
	return is;
}

void input_add_runs(string_list *runs, const char *path)
{
	size_t known = runs->count;
	struct dirent **entries = NULL;
	int count = input_holds_profile(path) ? 0 : scandir(path, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *inner = format_string("%s/%s", path, name);

		if (name[0] != '.' && is_run(inner))
			PUSH(*runs, inner);
		else
			free(inner);
		free(entries[i]);
	}
	free(entries);
	if (runs->count == known)
		PUSH(*runs, format_string("%s", path));
}

/* Whether PATH is where gmon run has set aside an earlier run of the directory CURRENT. */
static bool is_set_aside_from(const char *path, const char *current)
{
	size_t length = strlen(current);

	return strncmp(path, current, length) == 0 && strcmp(path + length, ".old") == 0;
}

/* A pattern such as base.* also matches what an earlier series left, perhaps of another build. */
void input_drop_extra_runs(string_list *runs, warning_list *warnings)
{
	string_list paths = { 0 };

	EACH(run, *runs) {
		char *real = realpath(*run, NULL);

		PUSH(paths, real ? real : format_string("%s", *run));
	}
	runs->count = 0;
	for (size_t i = 0; i < paths.count; i++) {
		const char *reason = NULL;

		for (size_t j = 0; j < paths.count; j++) {
			if (j < i && strcmp(paths.items[i], paths.items[j]) == 0)
				reason = "it is named twice";
			else if (is_set_aside_from(paths.items[i], paths.items[j]))
				reason = "a later run has taken its place";
		}
		if (reason) {
			warnings_add(warnings, "run-left-out", "%s is left out: %s", runs->items[i],
				     reason);
			free(runs->items[i]);
		} else {
			runs->items[runs->count++] = runs->items[i];
		}
	}
	strings_free(&paths);
}
