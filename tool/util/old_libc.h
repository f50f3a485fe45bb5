/* What the tool uses and an old glibc lacks.  The compiler's command line puts it in every file. */
#ifndef TOOL_UTIL_OLD_LIBC_H
#define TOOL_UTIL_OLD_LIBC_H

#include <features.h>
#include <stddef.h>

#if !__GLIBC_PREREQ(2, 26)
#define DF_1_PIE 0x08000000
void *reallocarray(void *items, size_t count, size_t size);
#endif

#if !__GLIBC_PREREQ(2, 27)
#define MFD_CLOEXEC 1U
int memfd_create(const char *name, unsigned flags);
#endif

#endif
