/* The libraries that GMON_COUNT or --count names, as people type them. */
#ifndef FORMAT_LIBRARY_LIST_H
#define FORMAT_LIBRARY_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct library_name {
	const char *start; /* not terminated */
	size_t length;
};

static inline bool library_list_is_separator(char letter)
{
	return (unsigned char)letter <= ' ' || strrchr(",:;\"'", letter);
}

/* Take the next name from *LIST, without its directory and version.  Returns false at the end. */
static inline bool library_list_next(const char **list, struct library_name *name)
{
	while (**list && library_list_is_separator(**list))
		++*list;
	for (name->start = *list; !library_list_is_separator(**list);)
		if (*(*list)++ == '/')
			name->start = *list;
	name->length = (size_t)(*list - name->start);
	/* The file's version is often not the one that the loader knows it by. */
	for (size_t i = 0; i + 4 <= name->length; i++)
		if (strncmp(name->start + i, ".so.", 4) == 0)
			name->length = i + 3;
	return name->length > 0 || **list;
}

static inline bool library_name_begins(struct library_name name, const char *file)
{
	for (size_t i = 0; i < name.length; i++)
		if (!file[i] || (file[i] | 0x20) != (name.start[i] | 0x20))
			return false;
	return !file[name.length] || file[name.length] == '.' ||
	       (file[name.length] == '-' && file[name.length + 1] >= '0' &&
		file[name.length + 1] <= '9');
}

/* The runtime calls the first at moments when it cannot count, and never patches the second. */
#define LIBRARIES_OF_LIBC "libc libpthread libdl librt"
#define LIBRARIES_NEVER_PATCHED                                                                    \
	"libgmon libgmon-preload libgmon-waits ld ld-linux-x86-64 ld-linux-aarch64 linux-vdso"

/* Whether the FILE, which has no directory, is one of those in LIST. */
static inline bool library_list_has(const char *list, const char *file)
{
	for (struct library_name name; library_list_next(&list, &name);)
		if (library_name_begins(name, file))
			return true;
	return false;
}

static inline bool library_name_is_all(struct library_name name)
{
	return library_name_begins(name, "all");
}

/* "z", "libz", "libz.so" and "libz.so.1.3" all name libz.so.1, and "all" names any. */
static inline bool library_name_matches(struct library_name name, const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return name.length > 0 &&
	       (library_name_is_all(name) || library_name_begins(name, file) ||
		(strncmp(file, "lib", 3) == 0 && library_name_begins(name, file + 3)));
}

#endif
