#include "libgmon/output/destination.h"

#include "base/process/message.h"
#include "base/process/process.h"
#include "base/util/parse.h"

#define USUAL_NAME "gmon.out"

static bool add_rank(struct text *name)
{
	int64_t rank = process_rank();

	text_add(name, "%ld", rank < 0 ? 0 : rank);
	return rank >= 0;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return sys_stat(path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

static bool expand(const char *pattern, struct destination *destination)
{
	struct text name = TEXT_IN(destination->name);
	size_t length = parse_trim(&pattern);
	bool has_pid = false, lacks_rank = false;

	for (const char *next = pattern; next < pattern + length; next++) {
		if (*next != '%' || *++next == '%') {
			text_add_bytes(&name, next, 1);
		} else if (*next == 'p') {
			text_add(&name, "%d", process.pid);
			has_pid = true;
		} else if (*next == 'h' || *next == 'e') {
			text_add(&name, "%s", *next == 'h' ? process_host() : process_name());
		} else if (*next == 'r') {
			lacks_rank = !add_rank(&name);
		} else {
			return false;
		}
	}
	if (name.length > 0 && is_directory(name.string))
		text_add(&name, "%s" USUAL_NAME, name.string[name.length - 1] == '/' ? "" : "/");
	if (process.is_fork_child && !has_pid && !file_is_stream(name.string)) {
		text_add(&name, ".%d", process.pid);
		has_pid = true;
	}
	/* Under a launcher that is not known here, every rank would claim the same name. */
	destination->if_taken = has_pid || lacks_rank ? ADD_SUFFIX : REPLACE;
	destination->setting = "GMON_OUT";
	return true;
}

static bool use_pattern(struct destination *destination)
{
	static bool has_complained;
	const char *pattern = process_variable("GMON_OUT");

	if (!pattern || parse_is_blank(pattern))
		return false;
	if (expand(pattern, destination))
		return true;
	if (!has_complained)
		message_say("GMON_OUT=%s has a %% that is not %%p, %%h, %%e, %%r or %%%%; "
			    "using the usual name, " USUAL_NAME,
			    pattern);
	has_complained = true;
	return false;
}

static void use_prefix(struct destination *destination, const char *prefix, const char *setting)
{
	struct text name = TEXT_IN(destination->name);

	text_add(&name, "%s.%d", *prefix ? prefix : USUAL_NAME, process.pid);
	destination->if_taken = ADD_SUFFIX;
	destination->setting = setting;
}

void destination_by_pid(struct destination *destination)
{
	use_prefix(destination, USUAL_NAME, NULL);
}

void destination_choose(struct destination *destination)
{
	if (use_pattern(destination))
		return;

	const char *prefix = process_variable("GMON_OUT_PREFIX");

	if (prefix) {
		use_prefix(destination, prefix, "GMON_OUT_PREFIX");
	} else if (process.is_fork_child && !process_has_moved()) {
		destination_by_pid(destination);
	} else {
		struct text name = TEXT_IN(destination->name);

		text_add(&name, USUAL_NAME);
		/* A worker in a folder of its own gets the usual name, if that is free. */
		destination->if_taken = process.is_fork_child ? GIVE_UP : REPLACE;
		destination->setting = NULL;
	}
}
