/* Functions that spend their time in user code, in page faults and in system calls. */
#include <fcntl.h>
#include <libgmon.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "subject.h"

#pragma weak gmon_mark

enum { SIZE = 32 << 20 };

COUNTED void touches(char *memory)
{
	for (long at = 0, page = getpagesize(); at < SIZE; at += page)
		*(volatile char *)&memory[at] = 1;
}

COUNTED void fills(char *memory)
{
	memset(memory, 1, SIZE);
	NO_TAIL_CALL();
}

/* Its faults are inside the call. */
COUNTED void reads(char *memory)
{
	int fd = open("/dev/zero", O_RDONLY);

	for (ssize_t at = 0, size; at < SIZE; at += size)
		REQUIRE((size = read(fd, memory + at, (size_t)(SIZE - at))) > 0);
	close(fd);
}

/* On x86-64, its faults are at the instruction after a system call. */
COUNTED void calls_and_touches(char *memory)
{
#ifdef __x86_64__
	for (long at = 0, result; at < SIZE; at += 4096)
		__asm__ volatile("syscall; movb $1, (%2)"
				 : "=&a"(result)
				 : "0"((long)SYS_getppid), "r"(memory + at)
				 : "rcx", "r11", "memory");
#else
	for (long at = 0; at < SIZE; at += 4096)
		*(volatile char *)&memory[at] = 1;
#endif
}

static void *use_fresh_memory(void *unused)
{
	static void (*const users[])(char *) = { touches, fills, reads, calls_and_touches };

	pthread_setname_np(pthread_self(), "mapper");
	for (size_t i = 0; i < COUNT_OF(users); i++) {
		FOR_CPU_US(250000)
		{
			char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			REQUIRE(memory != MAP_FAILED);
			madvise(memory, SIZE, MADV_NOHUGEPAGE);
			users[i](memory);
			munmap(memory, SIZE);
		}
	}
	return unused;
}

/* Prints its system time and its minor faults, as the kernel has them. */
static void mixed(void)
{
	struct rusage usage;

	gmon_mark("compute");
	work(250);
	gmon_mark("map");
	pthread_join(start_thread(use_fresh_memory, NULL), NULL);
	gmon_mark("end");
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld.%06ld %ld\n", usage.ru_stime.tv_sec, usage.ru_stime.tv_usec, usage.ru_minflt);
}

static void brief(void)
{
	work(50);
}

/* The call fails, but the runtime has seen it. */
static void after_io_uring(void)
{
	syscall(SYS_io_uring_enter, -1, 0, 0, 0, NULL, 0);
	brief();
}

/* The kernel's own record of the peak, in getrusage(), would stay that of the program before. */
static void large_then_brief(void)
{
	static char memory[SIZE];

	fills(memory);
	execl("/proc/self/exe", "app", "brief", NULL);
}

MAIN_WITH_MODES(MODE(mixed), MODE(brief), MODE(after_io_uring), MODE(large_then_brief))
