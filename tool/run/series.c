#include "tool/run/series.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "tool/run/proc.h"
#include "tool/run/run.h"
#include "tool/util/escape.h"
#include "tool/util/say.h"

enum { MOST_LOG_BYTES = 2000, MOST_LOG_LINES = 10 };

static const int stopping_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t caught, child;

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	(void)context;
	caught = caught ? caught : number;
	/* One from the terminal has gone to the child too. */
	if (child > 0 && info->si_code != SI_KERNEL)
		proc_signal(child, number);
	errno = saved;
}

void series_catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	/* If it is ignored, there is no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(stopping_signals); i++)
		if (signal(stopping_signals[i], SIG_IGN) != SIG_IGN)
			sigaction(stopping_signals[i], &action, NULL);
}

int series_signal(void)
{
	return caught;
}

static bool is_empty(const char *directory)
{
	DIR *listing = opendir(directory);
	size_t count = 0;

	if (!listing)
		return false;
	for (struct dirent *entry; (entry = readdir(listing));)
		count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
	closedir(listing);
	return count == 0;
}

char *series_make_directory(const char *wanted)
{
	size_t length = strlen(wanted);

	while (length > 1 && wanted[length - 1] == '/')
		length--;
	for (int number = 1;; number++) {
		char *path = number == 1 ? copy_string(wanted, length)
					 : format_string("%.*s.%d", (int)length, wanted, number);

		int error = mkdir(path, 0777) == 0 ? 0 : errno;

		if (!error || (error == EEXIST && is_empty(path)))
			return path;
		if (error != EEXIST)
			fail("cannot make %s: %s; -o DIR puts the profiles elsewhere", path,
			     strerror(error));
		free(path);
	}
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	remove(path);
	return 0;
}

void series_remove(const char *directory)
{
	nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

string_list series_split_command(const char *line)
{
	string_list words = { 0 };
	wordexp_t parts = { 0 };

	if (strpbrk(line, "$#") || wordexp(line, &parts, WRDE_NOCMD) != 0)
		return words;

	char *program = parts.we_wordc > 0 && !strchr(parts.we_wordv[0], '=')
				? run_find_program(parts.we_wordv[0])
				: NULL;

	for (size_t i = 0; program && i < parts.we_wordc; i++)
		PUSH(words, format_string("%s", parts.we_wordv[i]));
	wordfree(&parts);
	free(program);
	return words;
}

/* The shell's own calls depend on the text of the line, so only what it starts is counted. */
string_list series_shell_command(const char *line, const char *counting)
{
	string_list words = { 0 };

	PUSH(words, format_string("/bin/sh"));
	PUSH(words, format_string("-c"));
	PUSH(words,
	     format_string("%s%s", counting ? "export GMON_COUNT=\"$1\"; shift; " : "", line));
	PUSH(words, format_string("sh"));
	if (counting)
		PUSH(words, format_string("%s", counting));
	return words;
}

static void redirect(int fd, const char *path, int flags)
{
	int opened = open(path, flags, 0666);

	if (opened < 0 || dup2(opened, fd) < 0)
		fail("cannot open %s: %s", path, strerror(errno));
	if (opened != fd)
		close(opened);
}

int series_call(int (*function)(void *), void *argument, const char *log)
{
	sigset_t all, original;
	int status = 0;

	fflush(NULL);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);

	pid_t pid = fork();

	if (pid < 0)
		fail("cannot start a process: %s", strerror(errno));
	if (pid == 0) {
		for (size_t i = 0; i < COUNT_OF(stopping_signals); i++)
			if (signal(stopping_signals[i], SIG_IGN) != SIG_IGN)
				signal(stopping_signals[i], SIG_DFL);
		sigprocmask(SIG_SETMASK, &original, NULL);
		redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
		redirect(STDOUT_FILENO, "/dev/null", O_WRONLY);
		redirect(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC);
		_exit(function(argument));
	}
	child = pid;
	sigprocmask(SIG_SETMASK, &original, NULL);

	/* Its pid is not free for another until no signal can be sent to it. */
	waitid(P_PID, (id_t)pid, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	child = 0;
	waitpid(pid, &status, 0);
	return status;
}

static int become_gmon(void *argument)
{
	const string_list *words = argument;
	char **arguments = allocate(words->count + 2, sizeof *arguments);

	arguments[0] = proc_executable(getpid());
	memcpy(arguments + 1, words->items, words->count * sizeof *arguments);
	if (arguments[0])
		execv(arguments[0], arguments);
	fail("cannot start gmon again: %s", strerror(errno));
}

int series_run_gmon(const string_list *words, const char *log)
{
	return series_call(become_gmon, (void *)words, log);
}

void series_show_log(const char *log)
{
	char text[MOST_LOG_BYTES + 1] = "", *rest = text;
	FILE *file = fopen(log, "re");
	string_list lines = { 0 };

	if (!file)
		return;
	fseek(file, -MOST_LOG_BYTES, SEEK_END);
	text[fread(text, 1, MOST_LOG_BYTES, file)] = '\0';
	fclose(file);
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	for (char *line; (line = strsep(&rest, "\n"));)
		if (*line)
			PUSH(lines, line);
	for (size_t i = lines.count > MOST_LOG_LINES ? lines.count - MOST_LOG_LINES : 0;
	     i < lines.count; i++) {
		put_text(stderr, lines.items[i]);
		fputc('\n', stderr);
	}
	free(lines.items);
}
