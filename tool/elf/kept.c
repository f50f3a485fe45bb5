#include "tool/elf/kept.h"

#include <string.h>

#include "tool/util/text.h"

static LIST(struct kept_file {
	int fd;
	char *identities[2]; /* as a build id, and by any means; once each has been asked for */
}) files;

static struct index names; /* within the number of their file */

uint32_t kept_add(int fd)
{
	PUSH(files, (struct kept_file){ .fd = fd });
	return (uint32_t)files.count - 1;
}

void kept_add_name(uint32_t number, const char *path)
{
	char *name = binary_path_before_deletion(path);

	index_add_string(&names, number, name);
	free(name);
}

static const char *identity_of(struct kept_file *file, const char *like)
{
	char **identity = &file->identities[text_starts(like, BINARY_BY_CONTENT)];

	if (!*identity) {
		struct binary binary;

		binary_open_descriptor(&binary, file->fd, "", "");
		*identity = format_string("%s", binary_identity_like(&binary, like));
		binary_close(&binary);
	}
	return *identity;
}

int kept_find(const char *path, const char *build_id, bool *is_ambiguous)
{
	char *name = binary_path_before_deletion(path);
	struct kept_file *found = NULL;

	*is_ambiguous = false;
	EACH(file, files) {
		if (*build_id ? strcmp(identity_of(file, build_id), build_id) != 0
			      : index_find_string(&names, (uint32_t)(file - files.items), name) ==
					NONE)
			continue;
		found = found ? found : file;
		*is_ambiguous |= !*build_id && file != found &&
				 strcmp(identity_of(found, BINARY_BY_CONTENT),
					identity_of(file, BINARY_BY_CONTENT)) != 0;
	}
	free(name);
	return found && !*is_ambiguous ? found->fd : -1;
}
