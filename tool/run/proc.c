#include "tool/run/proc.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum { STATE = 3, USER = 14, KERNEL, CHILDREN_USER, CHILDREN_KERNEL, START = 22 };

/* Of the pieces of /proc/PID/FILE between SEPARATORs, the rest of the first that has PREFIX. */
static char *find_piece(pid_t pid, const char *file, int separator, const char *prefix)
{
	char *path = format_string("/proc/%d/%s", pid, file), *piece = NULL, *rest = NULL;
	FILE *stream = fopen(path, "re");
	size_t capacity = 0;

	while (stream && !rest && getdelim(&piece, &capacity, separator, stream) > 0)
		if (strncmp(piece, prefix, strlen(prefix)) == 0)
			rest = format_string("%s", piece + strlen(prefix));
	if (stream)
		fclose(stream);
	free(piece);
	free(path);
	return rest;
}

struct proc_stat proc_stat(pid_t pid)
{
	struct proc_stat status = { 0 };
	char *line = find_piece(pid, "stat", '\0', "");
	/* The name is in brackets, and may hold any character. */
	char *name = line ? strchr(line, '(') : NULL, *rest = name ? strrchr(name, ')') : NULL;

	if (rest && strlen(rest) > 3) {
		uint64_t fields[START + 1], tick_ns = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);

		snprintf(status.name, sizeof status.name, "%.*s", (int)(rest - name - 1), name + 1);
		status.state = rest[2];
		rest += 3;
		for (int i = STATE + 1; i <= START; i++)
			fields[i] = strtoull(rest, &rest, 10);
		status.birth = fields[START];
		status.cpu_ns = (fields[USER] + fields[KERNEL]) * tick_ns;
		status.children_cpu_ns =
			(fields[CHILDREN_USER] + fields[CHILDREN_KERNEL]) * tick_ns;
	}
	free(line);
	return status;
}

static bool list_numbers(pid_t pid, const char *folder, number_list *numbers)
{
	char *path = format_string("/proc/%d/%s", pid, folder);
	DIR *listing = opendir(path);

	free(path);
	if (!listing)
		return false;
	for (struct dirent *entry; (entry = readdir(listing));)
		if (entry->d_name[0] != '.')
			PUSH(*numbers, (int)strtol(entry->d_name, NULL, 10));
	closedir(listing);
	return true;
}

void proc_children(pid_t pid, number_list *pids)
{
	number_list tids = { 0 };

	list_numbers(pid, "task", &tids);
	EACH(tid, tids) {
		char *file = format_string("task/%d/children", *tid);
		char *line = find_piece(pid, file, '\n', ""), *rest = line;

		for (long child; line && (child = strtol(rest, &rest, 10)) > 0;)
			PUSH(*pids, (int)child);
		free(line);
		free(file);
	}
	free(tids.items);
}

bool proc_descriptors(pid_t pid, number_list *fds)
{
	return list_numbers(pid, "fd", fds);
}

bool proc_signal(pid_t target, int number)
{
	return abs(target) > 1 && kill(target, number) == 0;
}

pid_t proc_own_pid(pid_t pid)
{
	char *pids = find_piece(pid, "status", '\n', "NSpid:");
	const char *innermost = pids ? strrchr(pids, '\t') : NULL;
	pid_t own = innermost ? (pid_t)strtol(innermost, NULL, 10) : pid;

	free(pids);
	return own;
}

char *proc_executable(pid_t pid)
{
	char *link = format_string("/proc/%d/exe", pid), *path = realpath(link, NULL);

	free(link);
	return path;
}

char *proc_variable(pid_t pid, const char *name)
{
	char *prefix = format_string("%s=", name),
	     *value = find_piece(pid, "environ", '\0', prefix);

	free(prefix);
	return value;
}
