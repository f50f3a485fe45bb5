#include "tool/elf/perf_map.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/elf/kept.h"
#include "tool/util/file.h"

char *perf_map_path(uint64_t pid)
{
	return format_string("/tmp/perf-%" PRIu64 ".map", pid);
}

/* Anyone can write to /tmp, and maps stay there after their pids have been used again. */
static bool fits(const struct stat *status, uid_t user, uint64_t started_ns)
{
	/* A file's time is coarse, and may be a little before the moment of writing. */
	return S_ISREG(status->st_mode) && (status->st_uid == user || status->st_uid == 0) &&
	       (uint64_t)status->st_mtim.tv_sec + 1 >= started_ns / 1000000000;
}

bool perf_map_is_current(const char *path, uint64_t started_ns)
{
	struct stat status;

	return kept_find(path, "", &(bool){ false }) >= 0 ||
	       (lstat(path, &status) == 0 && fits(&status, geteuid(), started_ns));
}

bool perf_map_keep(pid_t pid, pid_t own_pid, uid_t user, uint64_t started_ns)
{
	char *path = perf_map_path((uint64_t)pid),
	     *inside = format_string("/proc/%d/root/tmp/perf-%d.map", pid, own_pid);
	const int fd = open(inside, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	const bool is_kept = fd >= 0 && fstat(fd, &status) == 0 && fits(&status, user, started_ns);

	if (is_kept)
		kept_add_name(kept_add(fd), path);
	else if (fd >= 0)
		close(fd);
	free(inside);
	free(path);
	return is_kept;
}

static void add_line(struct binary *binary, char *line)
{
	char *size_at, *name;
	uint64_t start = strtoull(line, &size_at, 16), size = strtoull(size_at, &name, 16);
	size_t blanks = strspn(name, " \t");

	name[strcspn(name, "\r")] = '\0';
	if (blanks && name[blanks] && start + size > start)
		PUSH(binary->excerpts.symbols,
		     (struct symbol){ .start = start,
				      .end = start + size,
				      .name = pool_add(&binary->source.strings, name + blanks),
				      .is_sized = true,
				      .function = (uint32_t)binary->excerpts.symbols.count });
}

/* A JIT uses memory again, so where entries overlap, the one that was written later holds. */
static void drop_replaced(symbol_list *symbols)
{
	size_t kept = 0;

	SORT_BY_KEY(*symbols);
	EACH(symbol, *symbols) {
		const struct symbol *before = kept ? &symbols->items[kept - 1] : NULL;

		if (!before || before->end <= symbol->start)
			symbols->items[kept++] = *symbol;
		else if (before->function < symbol->function)
			symbols->items[kept - 1] = *symbol;
	}
	symbols->count = kept;
}

const char *perf_map_open(struct binary *binary, const char *path, const char *identity)
{
	size_t size;

	*binary = (struct binary){ 0 };

	const int kept = kept_find(path, "", &(bool){ false });
	char link[32];

	snprintf(link, sizeof link, "/proc/self/fd/%d", kept);

	char *text = file_read_regular(kept < 0 ? path : link, &size, &binary->modified_ns),
	     *rest = text;

	if (!text)
		return strerror(errno);
	binary->identity = binary_content_identity(text, size);
	if (!*identity || strcmp(identity, binary->identity) == 0) {
		binary->knowledge = KNOWS_SYMBOLS;
		for (char *line; (line = strsep(&rest, "\n"));)
			add_line(binary, line);
		drop_replaced(&binary->excerpts.symbols);
	}
	free(text);
	return binary->knowledge ? NULL : "it has been written again since the profile was made";
}
