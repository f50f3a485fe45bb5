/*
 * What differs between the releases of glibc from 2.17 on.  A build against the oldest serves them
 * all, since each choice is made at run time.  See also loader.h, and kernel_names.h.
 */
#ifndef BASE_OS_LIBC_VERSIONS_H
#define BASE_OS_LIBC_VERSIONS_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Functions that the runtime stands in front of, and that older headers do not declare. */
#if __GLIBC_PREREQ(2, 28)
#include <threads.h>
#else
typedef pthread_t thrd_t;
typedef int (*thrd_start_t)(void *);
enum { thrd_success = 0, thrd_error = 2, thrd_nomem = 3 };
int thrd_create(thrd_t *id, thrd_start_t start, void *argument);
int thrd_sleep(const struct timespec *span, struct timespec *rest);
#endif
#if !__GLIBC_PREREQ(2, 30)
int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until);
#endif
#if !__GLIBC_PREREQ(2, 34)
int execveat(int directory, const char *path, char *const arguments[], char *const environment[],
	     int flags);
#endif

/* The version that each CPU's oldest symbols have, in every release. */
#ifdef __x86_64__
#define LIBC_FIRST_VERSION "GLIBC_2.2.5"
#else
#define LIBC_FIRST_VERSION "GLIBC_2.17"
#endif

/*
 * Whether libc has yet to put its own handler on the signal for setuid().  Up to 2.33 it does so
 * before any constructor runs, and from 2.34 at the first pthread_create().
 */
bool libc_may_yet_claim_signal(void);

/* Whether the process has, or may have had, a second thread. */
bool libc_may_have_threads(void);

/* The English words for an errno, or NULL.  Signal-safe. */
const char *libc_describe_error(int error);

/*
 * The version of the function NAME that a program linked today would get, given any DEFINITION of
 * it.  Up to 2.35, dlsym(RTLD_NEXT) finds the oldest, whose arguments may mean something else.
 */
void *libc_default_version(const char *name, void *definition);

#endif
