/* Processes for gmon attach.  Each makes the file "ready", and goes on once "go" is there. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "subject.h"

static void wait_for(const char *file)
{
	REQUIRE(close(creat("ready", 0666)) == 0);
	while (access(file, F_OK) != 0)
		usleep(2000);
}

COUNTED void early(void)
{
	use_ms(300);
}

COUNTED void late(void)
{
	use_ms(400);
}

COUNTED void in_child(void)
{
	use_ms(300);
}

static void *start_early(void *unused)
{
	wait_for("go");
	early();
	return unused;
}

static void *start_late(void *unused)
{
	late();
	return unused;
}

/* The first thread ends before the others do. */
COUNTED void threads(void)
{
	pthread_join(start_thread(start_early, NULL), NULL);
	start_thread(start_late, NULL);
	pthread_exit(NULL);
}

/* children PROGRAM: one works in this program, and then in that. */
COUNTED void children(void)
{
	wait_for("go");
	if (fork() == 0) {
		in_child();
		execl(operands[0], operands[0], "late", NULL);
		_exit(1);
	}
	REQUIRE(wait(NULL) > 0);
}

/* plugins EARLY LATE: the second is loaded only afterwards. */
COUNTED void plugins(void)
{
	for (int i = 0; i < 2; i++) {
		void *library = dlopen(operands[i], RTLD_NOW);

		REQUIRE(library);
		wait_for("go");
		((void (*)(long))dlsym(library, "entry"))(300);
	}
}

COUNTED void in_kernel(void)
{
	static char bytes[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);

	FOR_CPU_US(500000)
	REQUIRE(read(fd, bytes, sizeof bytes) > 0);
}

COUNTED void kernel(void)
{
	wait_for("go");
	early();
	in_kernel();
	NO_TAIL_CALL();
}

COUNTED void deep(void)
{
	volatile char room[100000];

	room[0] = 0;
	wait_for("go");
	early();
	(void)room[0];
}

COUNTED void half_deep(void)
{
	deep();
	in_child();
	NO_TAIL_CALL();
}

COUNTED long with_a_frame(long number)
{
	volatile long copy = number;

	__asm__ volatile("" : : "r"(__builtin_frame_address(0)));
	return copy;
}

COUNTED void small_calls(void)
{
	wait_for("go");
	FOR_CPU_US(500000)
	REPEAT(10000)
		with_a_frame(1);
}

COUNTED void read_clock(void)
{
	wait_for("go");
	FOR_CPU_US(300000)
	REPEAT(10000)
		clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 });
}

COUNTED void measure_text(void)
{
	static char text[1 << 20];

	memset(text, 1, sizeof text - 1);
	wait_for("go");
	FOR_CPU_US(300000)
	__asm__ volatile("" : : "r"(text), "r"(strlen(text)) : "memory");
}

/* Runs a jump to itself, which it names in a perf map, until it is killed. */
COUNTED void generated(void)
{
#ifdef __x86_64__
	const char loop[4] = "\xeb\xfe";
#else
	const char loop[4] = { 0, 0, 0, 0x14 };
#endif
	char path[32], *code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(code != MAP_FAILED);
	memcpy(code, loop, sizeof loop);
	__builtin___clear_cache(code, code + sizeof loop);
	snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
	REQUIRE(dprintf(creat(path, 0600), "%lx 4 compiled\n", (unsigned long)code) > 0);
	wait_for("ready");
	((void (*)(void))code)();
}

/* As a JIT compiler maps it. */
COUNTED void shared_code(void)
{
	const int access = PROT_READ | PROT_WRITE | PROT_EXEC,
		  fd = (int)syscall(SYS_memfd_create, "", 0);

	REQUIRE(mmap(NULL, 100 << 20, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	REQUIRE(ftruncate(fd, 100 << 20) == 0);
	REQUIRE(mmap(NULL, 100 << 20, access, MAP_SHARED, fd, 0) != MAP_FAILED);
	wait_for("go");
}

static void *doze(void *unused)
{
	pause();
	return unused;
}

/* crowd THREADS: works until it is killed, beside so many that sleep. */
COUNTED void crowd(void)
{
	REPEAT(number(0))
		start_thread(doze, NULL);
	wait_for("ready");
	for (;;)
		late();
}

MAIN_WITH_MODES(MODE(threads), MODE(children), MODE(late), MODE(plugins), MODE(kernel),
		MODE(half_deep), MODE(crowd), MODE(small_calls), MODE(shared_code),
		MODE(read_clock), MODE(measure_text), MODE(generated))
