#include "features/detail/detail_directory.h"

#include <string.h>

#include "base/os/sys.h"
#include "base/process/settings.h"
#include "format/run.h"

static bool ask_runner_for_base(char buffer[PATH_MAX])
{
	const char *link = settings.detail_base.link;
	long length = *link ? SYS(readlinkat, AT_FDCWD, link, buffer, PATH_MAX - 1) : 0;

	buffer[length > 0 ? length : 0] = '\0';
	return settings_is_detail_base(buffer);
}

static bool look_for_base_above(char buffer[PATH_MAX])
{
	if (SYS(getcwd, buffer, PATH_MAX) < 0 || buffer[0] != '/')
		return false;
	for (; *buffer; buffer[text_base_name(buffer) - buffer - 1] = '\0')
		if (settings_is_detail_base(buffer))
			return true;
	return false;
}

static struct text follow_base(char buffer[PATH_MAX])
{
	const size_t base_length = settings.detail_base.length;
	struct text path = text_start(buffer, PATH_MAX);

	text_add_bytes(&path, settings.detail_directory, base_length);
	if (base_length > 0 && !settings_is_detail_base(buffer)) {
		if (ask_runner_for_base(buffer) || look_for_base_above(buffer)) {
			path.length = strlen(buffer);
		} else {
			path = text_start(buffer, PATH_MAX);
			text_add_bytes(&path, settings.detail_directory, base_length);
		}
	}
	text_add(&path, "%s", settings.detail_directory + base_length);
	return path;
}

/* The id of the run that has DIRECTORY, or 0.  DIRECTORY is as before on return. */
static uint64_t owner_of(struct text directory)
{
	const size_t length = directory.length;
	char line[24] = "";
	const char *cursor = line;

	text_add(&directory, "/" RUN_LOCK_NAME);

	int fd = sys_open(directory.string, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);

	directory.string[length] = '\0';
	if (fd >= 0) {
		SYS(read, fd, line, sizeof line - 1);
		SYS(close, fd);
	}
	return text_take_number(&cursor, 10);
}

struct text detail_directory_find(char buffer[PATH_MAX])
{
	struct text path = follow_base(buffer);
	uint64_t owner = settings.run_id ? owner_of(path) : 0;

	if (owner && owner != settings.run_id)
		text_add(&path, ".%lu", settings.run_id);
	return path;
}
