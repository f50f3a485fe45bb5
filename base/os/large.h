#ifndef BASE_OS_LARGE_H
#define BASE_OS_LARGE_H

/*
 * For a zeroed static of a page or more.  The linker puts these after the small ones, which then
 * share a few pages; page faults are most of what the runtime adds to a program's start.
 */
#define LARGE __attribute__((section(".bss.large")))

#endif
