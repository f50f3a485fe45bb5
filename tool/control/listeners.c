#include "tool/control/listeners.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tool/model/selection.h"
#include "tool/run/directory.h"
#include "tool/util/say.h"

enum { LOOKS_FOR_A_START = 20, BETWEEN_LOOKS_US = 50000 };

/*
 * A process that started before the directory was there has its file beside it.  NFS renames a file
 * that is deleted while it is in use; the others that are mapped from the directory are larger.
 */
static bool is_control_file(const struct proc_mapping *mapping, const char *directory)
{
	size_t length = strlen(directory);

	if (strncmp(mapping->path, directory, length) != 0)
		return false;

	const char *rest = mapping->path + length, *name = rest + (*rest == '/');

	return !strchr(name, '/') && (strncmp(name, CONTROL_NAME, strlen(CONTROL_NAME)) == 0 ||
				      (strncmp(rest, "/.nfs", strlen("/.nfs")) == 0 &&
				       mapping->end - mapping->start == (uint64_t)getpagesize()));
}

bool listeners_reread(const struct listeners *listeners, struct listener *listener)
{
	mapping_list mappings = proc_mappings(listener->pid);
	bool listens = false;

	EACH(mapping, mappings) {
		if (is_control_file(mapping, listeners->directory)) {
			listener->answer = control_answer_in(mapping->offset);
			listener->mapping_end = mapping->end;
			listens = true;
		}
	}
	proc_mappings_free(&mappings);
	return listens;
}

static void consider(struct listeners *listeners, pid_t pid, const char *patterns)
{
	struct listener listener = { .pid = pid };

	/* This is much shorter to read than the mappings, and rules out most processes. */
	if (!(proc_status(pid, "SigCgt:", 16) >> (CONTROL_SIGNAL - 1) & 1) || pid == getpid() ||
	    !listeners_reread(listeners, &listener))
		return;
	snprintf(listener.name, sizeof listener.name, "%s", proc_stat(pid).name);
	listener.own_pid = proc_own_pid(pid);
	listener.user = (uid_t)proc_status(pid, "Uid:", 10);
	if (selection_takes(patterns, listener.name, (uint64_t)pid))
		PUSH(listeners->found, listener);
}

void listeners_find_again(struct listeners *listeners, const char *patterns)
{
	DIR *listing = opendir("/proc");

	if (!listing)
		fail("cannot read /proc: %s", strerror(errno));
	listeners->found.count = 0;
	for (struct dirent *entry; (entry = readdir(listing));) {
		long pid = strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			consider(listeners, (pid_t)pid, patterns);
	}
	closedir(listing);
}

/* The directory need not be there yet.  NULL if its parent is not. */
static char *resolve(const char *typed)
{
	char *whole = realpath(typed, NULL), *parent = realpath(dirname(strdupa(typed)), NULL);

	if (!whole && parent)
		whole = format_string("%s/%s", strcmp(parent, "/") == 0 ? "" : parent,
				      basename(strdupa(typed)));
	free(parent);
	return whole;
}

void listeners_say_if_elsewhere(const struct listeners *listeners)
{
	string_list hosts = listeners->directory ? directory_other_hosts(listeners->directory)
						 : (string_list){ 0 };
	size_t count = hosts.count;

	if (count > 0)
		say("the run in %s has processes on %s%s too, which cannot be seen from here; give "
		    "this command on each host",
		    listeners->typed, hosts.items[0], count > 1 ? " and other hosts" : "");
	strings_free(&hosts);
}

static _Noreturn void fail_for_want_of_any(struct listeners *listeners, const char *patterns)
{
	listeners_say_if_elsewhere(listeners);
	if (patterns && listeners->directory)
		listeners_find_again(listeners, NULL);
	if (listeners->found.count > 0)
		fail("no process that matches '%s' is recording into %s; %s (pid %d) is%s",
		     patterns, listeners->typed, listeners->found.items->name,
		     listeners->found.items->pid,
		     listeners->found.count > 1 ? ", among others" : "");
	fail("no process%s is recording into %s; start one with 'gmon run -- PROGRAM', or name the "
	     "directory that it was given, or give any pid with -p",
	     geteuid() == 0 ? "" : " of yours", listeners->typed);
}

struct listeners listeners_find(const char *directory, const char *patterns)
{
	struct listeners listeners = { .typed = directory };

	for (int looks = 0; looks < LOOKS_FOR_A_START; looks++, usleep(BETWEEN_LOOKS_US)) {
		free(listeners.directory);
		listeners.directory = resolve(directory);
		if (listeners.directory)
			listeners_find_again(&listeners, patterns);
		if (listeners.found.count > 0)
			return listeners;
	}
	fail_for_want_of_any(&listeners, patterns);
}

void listeners_free(struct listeners *listeners)
{
	free(listeners->directory);
	free(listeners->found.items);
}
