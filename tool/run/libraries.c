/* Asking the loader which libraries a program needs, as ldd does.  None of their code runs. */
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/run/run.h"

/* Not the one that the program names, since that could be any code. */
static char *own_loader(void)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_addr != _r_debug.r_ldbase)
		map = map->l_next;
	return map ? map->l_name : NULL;
}

/* Each line is "NAME => PATH (ADDRESS)", or has no name, or is "NAME => not found". */
static string_list read_listing(FILE *listing, string_list *missing)
{
	string_list paths = { 0 };
	char *line = NULL;

	for (size_t size = 0; getline(&line, &size, listing) > 0;) {
		const char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
		const char *name = line + strspn(line, "\t ");
		const char *path = arrow ? arrow + strlen(" => ") : name;

		if (end && end > path)
			PUSH(paths, copy_string(path, (size_t)(end - 1 - path)));
		else if (missing && arrow && arrow > name && strcmp(path, "not found\n") == 0)
			PUSH(*missing, copy_string(name, (size_t)(arrow - name)));
	}
	free(line);
	return paths;
}

string_list run_list_libraries(const char *program, string_list *missing)
{
	char *arguments[] = { own_loader(), (char *)program, NULL };
	string_list paths = { 0 }, variables = { 0 };
	posix_spawn_file_actions_t actions;
	pid_t child;
	int ends[2];

	/* With --list in its place, the loader would stop at the first missing library. */
	PUSH(variables, "LD_TRACE_LOADED_OBJECTS=1");
	for (char **variable = environ; *variable; variable++)
		PUSH(variables, *variable);
	PUSH(variables, NULL);
	if (arguments[0] && pipe2(ends, O_CLOEXEC) == 0) {
		posix_spawn_file_actions_init(&actions);
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

		const int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments,
					      variables.items);
		FILE *listing = allocated(fdopen(ends[0], "r"));

		close(ends[1]);
		paths = read_listing(listing, missing);
		fclose(listing);
		if (!error)
			waitpid(child, NULL, 0);
		posix_spawn_file_actions_destroy(&actions);
	}
	free(variables.items);
	return paths;
}
