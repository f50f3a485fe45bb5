/*
 * What differs between libgmon.so.0 and libgmon.a.  link_shared.c and link_static.c each implement
 * this, and each library gets one of them.
 */
#ifndef BASE_OS_LINK_H
#define BASE_OS_LINK_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Marks a function that the program can see.  Weak, so the program may define the name itself. */
#define EXPORT __attribute__((weak, visibility("default")))

/* libc's own versions of functions that the runtime replaces or that sanitizers intercept. */
struct libc {
	int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
	int (*sigaction)(int, const struct sigaction *, struct sigaction *);
	int (*execve)(const char *, char *const[], char *const[]);
	int (*execvpe)(const char *, char *const[], char *const[]);
	pid_t (*fork)(void);
};

/* Signal-safe once the library's constructor has run. */
const struct libc *link_libc(void);

/* The definition of NAME that comes after the runtime's, in a dynamic link. */
void *link_next(const char *name);

/* The same for a function, looked up once for each place that this is written. */
#define LINK_NEXT(function)                                                                        \
	({                                                                                         \
		static __typeof__(function) *_Atomic next;                                         \
		if (!next)                                                                         \
			next = link_next(#function);                                               \
		(__typeof__(function) *)next;                                                      \
	})

/* The variant's way to fill in LIBC, and the way that they share. */
void link_find_libc(struct libc *libc);
void link_find_libc_by_name(struct libc *libc);

bool link_is_runtime_code(uintptr_t pc);

/* The address of the program's main(), or 0. */
extern uintptr_t link_main;

#endif
