/* Finding the library, and having the loader put it into the program. */
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "tool/run/run.h"
#include "tool/util/say.h"

#define LIBRARY "libgmon-preload.so"
#define WAITS_LIBRARY "libgmon-waits.so"

/*
 * Every child inherits the preload, whatever its loader.  glibc's puts the name of the CPU in the
 * place of $PLATFORM, and finds there the library or, for a 32-bit program, an empty one.  musl's
 * would fail to link the library; but it takes the path as it is, and passes over a missing file.
 *
 * gVisor does not tell the loader the CPU's name.  It runs no 32-bit programs, so there $LIB will
 * do, which stands for the name of the system's folder of libraries.
 */
#define LINKS "/gmon/"

/* The library's directory, reached from this command's as LIBDIR is from BINDIR. */
static char *library_directory(void)
{
	char own[PATH_MAX + 1] = "";
	size_t shared = 0;

	for (size_t i = 0; BINDIR[i] && BINDIR[i] == LIBDIR[i]; i++)
		if (BINDIR[i] == '/')
			shared = i;
	if (readlink("/proc/self/exe", own, PATH_MAX) > 0) {
		for (const char *rest = &(BINDIR "/")[shared]; *rest; rest++)
			if (*rest == '/' && strrchr(own, '/'))
				*strrchr(own, '/') = '\0';

		char *moved = format_string("%s%s" LINKS LIBRARY, own, &LIBDIR[shared]);

		if (access(moved, R_OK) == 0) {
			moved[strlen(moved) - strlen(LINKS LIBRARY)] = '\0';
			return moved;
		}
		free(moved);
	}
	if (access(LIBDIR LINKS LIBRARY, R_OK) != 0)
		fail("cannot find " LIBRARY " beside this command or in " LIBDIR LINKS
		     "; run 'make install'");
	return format_string("%s", LIBDIR);
}

/* Last, so that what the user has set comes first; a sanitizer must. */
static void append_to(const char *name, const char *item)
{
	const char *list = getenv(name);
	char *longer = format_string("%s%s%s", list ? list : "", list && *list ? ":" : "", item);

	setenv(name, longer, 1);
	free(longer);
}

void run_preload_library(bool with_waits)
{
	char *libraries = library_directory();
	const char *token = getauxval(AT_PLATFORM) ? "$PLATFORM" : "$LIB";
	char *directory = format_string("%s" LINKS "%s", libraries, token);
	/* LD_PRELOAD cannot hold a space, but the search path can. */
	char *prefix =
		strchr(directory, ' ') ? format_string("%s", "") : format_string("%s/", directory);
	char *paths = with_waits ? format_string("%s" WAITS_LIBRARY ":%s" LIBRARY, prefix, prefix)
				 : format_string("%s" LIBRARY, prefix);

	if (strchr(directory, ':'))
		fail("cannot preload %s/" LIBRARY ": the loader takes no colon in a path",
		     directory);
	if (!*prefix)
		append_to("LD_LIBRARY_PATH", directory);
	append_to("LD_PRELOAD", paths);
	/* Preloading ASan as well would put it into every child. */
	append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
	free(libraries);
	free(directory);
	free(prefix);
	free(paths);
}
