/* Calls into libraries, by every route.  With LIBRARY, it is the library that the program calls. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))
#define TIMES(count) for (volatile int i = 0; i < (count); i++)

int in_library(int number);
void library_allocates(void);
void library_releases(void (*release)(void *));

#ifdef LIBRARY

static void *volatile block;

KEPT int in_library(int number)
{
	return number + 1;
}

KEPT void library_allocates(void)
{
	TIMES(70)
	{
		block = malloc(8);
		free(block);
	}
	TIMES(9)
	in_library(i);
}

KEPT void library_releases(void (*release)(void *))
{
	TIMES(4)
	{
		release(block = NULL);
		free(block);
	}
}

KEPT __attribute__((destructor)) static void library_ends(void)
{
	TIMES(3)
	free(block = NULL);
}

#else

static void *volatile block;
static void (*volatile release)(void *) = free;
static char from[1 << 16], to[1 << 16];
static volatile size_t size = sizeof from;

void *old_memcpy(void *, const void *, size_t);
__asm__(".symver old_memcpy, memcpy@GLIBC_2.2.5");

/* As rustc and clang -fno-plt do in a loop.  The second gives the address away, so it must stay. */
void holds_address(void);
void *shows_address(void);
__asm__(".text\n"
	".type holds_address, @function\n"
	"holds_address: .cfi_startproc\n"
	"	push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
	"	mov getppid@GOTPCREL(%rip), %rbx\n"
	"	call *%rbx; call *%rbx\n"
	"	mov %rbx, %rax\n"
	"	pop %rbx; .cfi_def_cfa_offset 8\n"
	"	jmp *%rax\n"
	".cfi_endproc; .size holds_address, . - holds_address\n"
	".type shows_address, @function\n"
	"shows_address: .cfi_startproc\n"
	"	push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
	"	mov getuid@GOTPCREL(%rip), %rbx\n"
	"	call *%rbx; call *getuid@GOTPCREL(%rip)\n"
	"	mov %rbx, %rax\n"
	"	pop %rbx; .cfi_def_cfa_offset 8\n"
	"	ret\n"
	".cfi_endproc; .size shows_address, . - shows_address\n");

KEPT static void *jumps(size_t bytes)
{
	return malloc(bytes);
}

KEPT static void allocates(int count)
{
	TIMES(count)
	{
		block = malloc(8);
		free(block);
	}
}

KEPT static void also_by_pointer(void)
{
	TIMES(5)
	{
		free(jumps(8));
		release(jumps(8));
	}
}

KEPT static void also_by_name(void)
{
	pid_t (*volatile found)(void) = (pid_t(*)(void))dlsym(RTLD_DEFAULT, "getpgrp");

	TIMES(6)
	{
		getpgrp();
		found();
	}
}

KEPT static void copies(void)
{
	TIMES(1000)
	memcpy(to, from, size);
}

KEPT static void copies_by_pointer(void)
{
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;

	TIMES(1000)
	copy(to, from, size);
}

KEPT static void copies_as_of_old(void)
{
	TIMES(11)
	old_memcpy(to, from, size);
}

KEPT static void calls_others(void)
{
	struct timespec now;

	TIMES(12)
	clock_gettime(CLOCK_MONOTONIC, &now);
	TIMES(13)
	in_library(i);
	TIMES(14)
	{
		block = aligned_alloc(64, 64);
		free(block);
	}
	TIMES(15)
	holds_address();
	library_allocates();
}

KEPT static void *in_thread(void *unused)
{
	allocates(100);
	return unused;
}

/*
 * The arguments are how often to allocate, how often to copy (through a pointer if negative), and a
 * library to open and close.
 */
int main(int count, char **arguments)
{
	const int rounds = count > 2 ? atoi(arguments[2]) : 1;
	pthread_t thread;

	allocates(count > 1 ? atoi(arguments[1]) : 1000);
	also_by_pointer();
	also_by_name();
	library_releases(free);
	TIMES(rounds > 0 ? rounds : 1)
	copies();
	TIMES(-rounds)
	copies_by_pointer();
	copies_as_of_old();
	calls_others();
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	if (count > 3) {
		void *library = dlopen(arguments[3], RTLD_LAZY);

		((void (*)(void))dlsym(library, "library_allocates"))();
		dlclose(library);
	}
	return shows_address() != dlsym(RTLD_DEFAULT, "getuid");
}

#endif
