/*
 * measure [NAME=VALUE...] PROGRAM [ARGUMENT...]
 *
 * Runs it with its output on standard error, and prints its CPU seconds, elapsed seconds and peak
 * resident KiB.  Unlike env and time, this adds no process of its own to the figures.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **arguments)
{
	char **command = arguments + 1;
	struct rusage usage;
	int status;

	while (*command && strchr(*command, '='))
		putenv(*command++);
	if (count < 2 || !*command)
		return 2;

	double started = now();
	pid_t child = fork();

	if (child == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(*command, command);
		perror(*command);
		_exit(127);
	}
	if (wait4(child, &status, 0, &usage) != child || status != 0)
		return 1;
	printf("%.6f %.6f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime),
	       now() - started, usage.ru_maxrss);
	return 0;
}
