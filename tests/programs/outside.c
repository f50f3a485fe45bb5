/* Time that is spent outside the executable. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>

#include "subject.h"

static char buffer[1 << 16];
static long each_ms = 400;

COUNTED void via_libc(void)
{
	FOR_CPU_US(1000 * each_ms)
	for (int i = 0; i < 200; i++)
		snprintf(buffer, 64, "%e", 1.1 * i);
}

/* Under another name, so that the compiler does not know that it has no effect. */
void almost_nothing(void) __asm__("__errno_location");

/* So short a function that much of the time is in its PLT stub. */
COUNTED void via_plt(void)
{
	FOR_CPU_US(1000 * each_ms)
	REPEAT(50000)
		almost_nothing();
}

COUNTED void via_kernel(void)
{
	int fd = open("/dev/urandom", O_RDONLY);

	FOR_CPU_US(1000 * each_ms)
	REQUIRE(read(fd, buffer, sizeof buffer) > 0);
	close(fd);
}

static void stubs(void)
{
	each_ms = 800;
	via_plt();
}

static void libraries(void)
{
	each_ms = number_or(0, each_ms);
	work(each_ms);
	via_libc();
	via_plt();
	via_kernel();
}

/* Counts its argument down, with garbage for a frame pointer and where a leaf's return address is.
 */
#ifdef __x86_64__
static const uint8_t machine_code[] = { 0x55, 0x6a, 0x01, 0x48, 0x89, 0xfd, 0x48,
					0xff, 0xcf, 0x75, 0xfb, 0x58, 0x5d, 0xc3 };
#else
static const uint32_t machine_code[] = { 0xa9bf7bfd, 0xaa0003fd, 0xaa0003fe, 0xf1000400,
					 0x54ffffe1, 0xa8c17bfd, 0xd65f03c0 };
#endif

/* An operand is a format for the lines of a perf map, which gets the code's address twice. */
static void write_map(const char *format, void *code)
{
	char path[64];

	snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());

	FILE *map = fopen(path, "w");

	REQUIRE(map && fprintf(map, format, code, code) > 0 && fclose(map) == 0);
	puts(path);
}

static void generated(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(page != MAP_FAILED);
	memcpy(page, machine_code, sizeof machine_code);
	__builtin___clear_cache(page, page + sizeof machine_code);
	if (operands[0])
		write_map(operands[0], page);
	FOR_CPU_US(400000)
	((void (*)(long))page)(1000000);
}

COUNTED void descend(long depth)
{
	if (depth > 0)
		descend(depth - 1);
	else
		via_libc();
	NO_TAIL_CALL();
}

static void deep(void)
{
	descend(2000);
	NO_TAIL_CALL();
}

COUNTED void on_signal(int signal)
{
	(void)signal;
	via_libc();
	NO_TAIL_CALL();
}

COUNTED void in_handler(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	NO_TAIL_CALL();
}

COUNTED void heavy_caller(void)
{
	work(540);
	NO_TAIL_CALL();
}

COUNTED void frequent_caller(void)
{
	REPEAT(60)
		work(1);
}

static void unequal(void)
{
	heavy_caller();
	frequent_caller();
}

MAIN_WITH_MODES(MODE(libraries), MODE(stubs), MODE(generated), MODE(deep), MODE(in_handler),
		MODE(unequal))
