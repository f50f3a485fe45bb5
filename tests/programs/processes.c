/* Every way to make a child. */
#include <glob.h>
#include <spawn.h>
#include <sys/stat.h>

#include "subject.h"

COUNTED void *work_in_thread(void *unused)
{
	work(150);
	return unused;
}

COUNTED void before_fork(void)
{
	use_ms(200);
}

/* The child moves to the directory that is named, if any.  Prints the child's pid. */
static void forked(void)
{
	call_leaf(300);
	before_fork();

	pid_t child = fork();

	if (child == 0) {
		call_leaf(7);
		work(150);
		/* qemu-user 7.2 aborts if the child of a threaded process makes a thread. */
		if (getenv("EMULATOR"))
			work(150);
		else
			in_threads(1, work_in_thread);
		REQUIRE(!operands[0] || chdir(operands[0]) == 0);
		exit(0);
	}
	call_leaf(20);
	REQUIRE(status_of(child) == 0);
	printf("%d\n", child);
}

/* The child moves to a directory as soon as a file matches a pattern. */
static void moves_on_sight(void)
{
	pid_t child = fork();
	glob_t found;

	if (child == 0) {
		call_leaf(7);
		while (glob(operands[0], 0, NULL, &found) != 0)
			usleep(1000);
		REQUIRE(chdir(operands[1]) == 0);
		exit(0);
	}
	REQUIRE(status_of(child) == 0);
}

static void spawned(void)
{
	char *words[] = { "true", NULL };
	pid_t child = fork();

	if (child == 0)
		_exit(execv("/bin/true", words));
	REQUIRE(status_of(child) == 0);
	child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): it is what is tested
	if (child == 0)
		_exit(3);
	REQUIRE(WEXITSTATUS(status_of(child)) == 3);
	REQUIRE(posix_spawn(&child, "/bin/true", NULL, NULL, words, environ) == 0 &&
		status_of(child) == 0);
	REQUIRE(system("true") == 0);
	call_leaf(5);
}

COUNTED void *make_threads(void *unused)
{
	while (!unused)
		in_threads(2, (void *(*)(void *))(void (*)(void))leaf);
	return unused;
}

static void busy(void)
{
	start_thread(make_threads, NULL);
	start_thread(make_threads, NULL);
	REPEAT(100) {
		pid_t child = fork();

		if (child == 0) {
			call_leaf(9);
			_exit(0);
		}
		REQUIRE(status_of(child) == 0);
	}
}

static void daemonized(void)
{
	call_leaf(3);
	REQUIRE(daemon(1, 1) == 0);
	call_leaf(40);
	printf("%d\n", getpid());
}

/* Takes the name that its own profile would have. */
static void name_taken(void)
{
	char name[32];

	snprintf(name, sizeof name, "p.%d", getpid());

	FILE *other = fopen(name, "w");

	REQUIRE(other && fputs("another host's", other) > 0 && fclose(other) == 0);
	call_leaf(6);
	usleep(200000);
	printf("%d\n", getpid());
}

/* For a process that is pid 1, as a server in a container is. */
static void worker_terminated(void)
{
	int ready[2];
	char byte = 0;

	REQUIRE(pipe(ready) == 0 && kill(getpid(), SIGTERM) == 0);

	pid_t child = fork();

	REQUIRE(child >= 0);
	if (child == 0) {
		call_leaf(8);
		REQUIRE(write(ready[1], &byte, 1) == 1);
		pause();
	}
	REQUIRE(read(ready[0], &byte, 1) == 1 && kill(child, SIGTERM) == 0 &&
		status_of(child) == SIGTERM);
	printf("%d\n", child);
}

MAIN_WITH_MODES(MODE(forked), MODE(moves_on_sight), MODE(spawned), MODE(busy), MODE(daemonized),
		MODE(name_taken), MODE(worker_terminated))
