#include "libgmon/interpose/redis_shared.h"

#include <stdio.h>
#include <string.h>

#include "base/os/link.h"
#include "base/os/loader.h"
#include "base/os/pages.h"
#include "base/process/elf_object.h"
#include "base/process/process.h"
#include "base/util/text.h"
#include "features/control/control.h"
#include "features/patch/rebinding_shared.h"
#include "libgmon/exit_paths.h"
#include "libgmon/session.h"
#include "profil/sampler.h"
#include "profil/sampling.h"

#define MAPS "/proc/self/maps"

/* Null in any other program.  Redis exports all its functions, for its backtraces. */
extern const char memtest_preserving_test[] __attribute__((weak, visibility("default")));

/* The process ends after the test, and its profile is written then as usual. */
static void stand_still(void)
{
	sampler_stop(INT64_MAX);
	control_stop_listening();
	session_set_recording(false);
	sampling_suspend(ALL_THREADS, true);
}

static bool overlaps_object(uintptr_t start, uintptr_t end, uintptr_t in_object)
{
	struct elf_object object;

	elf_object_find(in_object, &object);
	return start < object.end && object.start < end;
}

/* Even while it is off, the hook reads TLS, and variables of its own in each of these objects. */
static bool is_read_by_hook(uintptr_t start, uintptr_t end)
{
	return (uintptr_t)&thread_self - start < end - start ||
	       overlaps_object(start, end, (uintptr_t)is_read_by_hook) ||
	       (exit_paths_expects_cleanup && overlaps_object(start, end, link_main));
}

/* Redis tests only the mappings that are listed as writable. */
static void show_as_read_only(char *line)
{
	while (*line) {
		const char *rest = line;
		uintptr_t start = text_take_number(&rest, 16);

		rest++;
		if (is_read_by_hook(start, text_take_number(&rest, 16)))
			line[rest - line + strlen(" r")] = '-';
		while (*line && *line++ != '\n')
			continue;
	}
}

static FILE *open_edited_maps(const char *mode)
{
	enum { ROOM = 8 << 20 };
	__typeof__(fmemopen) *open_memory = link_next("fmemopen");
	char *list = pages_allocate(ROOM);
	int fd = list ? sys_open(MAPS, O_RDONLY) : -1;
	size_t size = 0;

	if (fd < 0)
		return NULL;
	for (long got; (got = SYS(read, fd, list + size, ROOM - 1 - size)) > 0;)
		size += (size_t)got;
	SYS(close, fd);
	show_as_read_only(list);
	return open_memory(list, size, mode);
}

static FILE *open_for_redis(const char *path, const char *mode)
{
	FILE *edited = NULL;

	if (path && strcmp(path, MAPS) == 0 && process_is_profiled()) {
		stand_still();
		edited = open_edited_maps(mode);
	}
	return edited ? edited : LINK_NEXT(fopen)(path, mode);
}

static uintptr_t stand_in_for(const char *name)
{
	return strcmp(name, "fopen") == 0 || strcmp(name, "fopen64") == 0
		       ? (uintptr_t)open_for_redis
		       : 0;
}

void redis_watch_for_memory_test(void)
{
	struct loaded_object redis;

	if (memtest_preserving_test &&
	    loader_find(&(struct peek){ 0 }, (uintptr_t)memtest_preserving_test, &redis))
		rebinding_apply(redis.link_map, stand_in_for);
}
