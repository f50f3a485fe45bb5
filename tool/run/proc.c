#include "tool/run/proc.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum { STATE = 3, PARENT, MINOR_FAULTS = 10, MAJOR_FAULTS = 12 };
enum { USER = 14, KERNEL, CHILDREN_USER, CHILDREN_KERNEL, START = 22 };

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

static struct proc_stat read_stat(pid_t pid, const char *file)
{
	struct proc_stat status = { 0 };
	char *line = find_piece(pid, file, '\0', "");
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
		status.parent_pid = (pid_t)fields[PARENT];
		status.minor_faults = fields[MINOR_FAULTS];
		status.major_faults = fields[MAJOR_FAULTS];
		status.user_ns = fields[USER] * tick_ns;
		status.cpu_ns = (fields[USER] + fields[KERNEL]) * tick_ns;
		status.children_cpu_ns =
			(fields[CHILDREN_USER] + fields[CHILDREN_KERNEL]) * tick_ns;
	}
	free(line);
	return status;
}

struct proc_stat proc_stat(pid_t pid)
{
	return read_stat(pid, "stat");
}

bool proc_clocks(pid_t pid, pid_t tid, struct proc_clocks *clocks)
{
	char *file = format_string("task/%d/stat", tid);
	const struct proc_stat status = read_stat(pid, file);

	free(file);
	if (!status.state || status.state == 'Z' || status.state == 'X')
		return false;
	if (!clocks)
		return true;

	/* It has nanoseconds, unless the kernel was built without it. */
	char *line = find_piece(pid, file = format_string("task/%d/schedstat", tid), '\n', "");
	char *rest = line;

	*clocks = (struct proc_clocks){ .cpu_ns = line ? strtoull(rest, &rest, 10) : status.cpu_ns,
					.user_ns = status.user_ns };
	clocks->runqueue_ns = line ? strtoull(rest, NULL, 10) : 0;
	memcpy(clocks->name, status.name, sizeof clocks->name);
	free(line);
	free(file);
	return true;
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

number_list proc_threads(pid_t pid)
{
	number_list tids = { 0 };

	list_numbers(pid, "task", &tids);
	return tids;
}

void proc_children(pid_t pid, number_list *pids)
{
	number_list tids = proc_threads(pid);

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

uint64_t proc_status(pid_t pid, const char *heading, int base)
{
	char *rest = find_piece(pid, "status", '\n', heading);
	uint64_t number = rest ? strtoull(rest, NULL, base) : 0;

	free(rest);
	return number;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void add_mappings(pid_t pid, pid_t tid, mapping_list *mappings)
{
	char *path = format_string("/proc/%d/task/%d/maps", pid, tid), *line = NULL, *rest;
	FILE *stream = fopen(path, "re");
	size_t capacity = 0;

	while (stream && getline(&line, &capacity, stream) > 0) {
		struct proc_mapping mapping = { .start = strtoull(line, &rest, 16) };

		mapping.end = strtoull(rest + 1, &rest, 16);
		mapping.is_code = rest[strlen(" rw")] == 'x';
		mapping.offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
		mapping.inode = strtoull(strchrnul(rest + 1, ' '), &rest, 10);
		rest += strspn(rest, " ");
		mapping.path = copy_string(rest, strcspn(rest, "\n"));
		PUSH(*mappings, mapping);
	}
	if (stream)
		fclose(stream);
	free(line);
	free(path);
}

/* A first thread that has ended shows none, so the others are tried too. */
mapping_list proc_mappings(pid_t pid)
{
	mapping_list mappings = { 0 };
	number_list tids = { 0 };

	add_mappings(pid, pid, &mappings);
	if (mappings.count == 0 && list_numbers(pid, "task", &tids) && tids.count > 1)
		add_mappings(pid, *AT(tids, 1), &mappings);
	free(tids.items);
	return mappings;
}

void proc_mappings_free(mapping_list *mappings)
{
	EACH(mapping, *mappings)
		free(mapping->path);
	free(mappings->items);
}

bool proc_call(pid_t pid, struct proc_call *call)
{
	char *line = find_piece(pid, "syscall", '\n', ""), *rest;

	if (!line)
		return false;
	*call = (struct proc_call){ .number = strtol(line, &rest, 10) };
	if (rest == line)
		call->number = -1;
	for (size_t i = 0; i < COUNT_OF(call->arguments); i++)
		call->arguments[i] = strtoull(rest, &rest, 16);
	call->sp = strtoull(rest, &rest, 16);
	call->pc = strtoull(rest, &rest, 16);
	free(line);
	return true;
}

uint64_t proc_word(pid_t pid, uint64_t address)
{
	uint64_t word = 0;

	process_vm_readv(pid, &(struct iovec){ &word, sizeof word }, 1,
			 &(struct iovec){ (void *)address, sizeof word }, 1, 0);
	return word;
}

pid_t proc_own_pid(pid_t pid)
{
	char *pids = find_piece(pid, "status", '\n', "NSpid:");
	const char *innermost = pids ? strrchr(pids, '\t') : NULL;
	pid_t own = innermost ? (pid_t)strtol(innermost, NULL, 10) : pid;

	free(pids);
	return own;
}

uint64_t proc_executable_inode(pid_t pid)
{
	char *link = format_string("/proc/%d/exe", pid);
	struct stat status = { 0 };

	stat(link, &status);
	free(link);
	return status.st_ino;
}

char *proc_command(pid_t pid, size_t *size)
{
	char *path = format_string("/proc/%d/cmdline", pid), *words = allocate(BUFSIZ, 1);
	FILE *stream = fopen(path, "re");

	*size = stream ? fread(words, 1, BUFSIZ, stream) : 0;
	if (stream)
		fclose(stream);
	free(path);
	return words;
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

char *proc_option(pid_t pid, const char *name)
{
	char *path = format_string("/proc/%d/cmdline", pid), *word = NULL, *value = NULL;
	FILE *stream = fopen(path, "re");
	size_t capacity = 0;

	for (bool is_next = false; stream && !value && getdelim(&word, &capacity, 0, stream) > 0;) {
		value = is_next ? format_string("%s", word) : NULL;
		is_next = strcmp(word, name) == 0;
	}
	if (stream)
		fclose(stream);
	free(word);
	free(path);
	return value;
}
