/* What a program's file shows about whether, and how, it can be profiled. */
#ifndef TOOL_DOCTOR_TRAITS_H
#define TOOL_DOCTOR_TRAITS_H

#include "tool/util/list.h"

struct traits {
	bool is_elf, is_library, is_static, is_set_id, is_go;
	bool has_capabilities;	/* that this user lacks */
	bool is_foreign;	/* of another CPU or word size than this command */
	bool has_other_libc;	/* its loader is not glibc's */
	bool has_symbol_table;	/* it is not stripped */
	bool is_linked_with_pg; /* it has gcrt1.o, which asks for gmon.out */
	bool starts_by_hand;	/* it calls monstartup(), and so needs no gcrt1.o */
	bool names_hook;	/* it imports or defines mcount or __fentry__ */
	bool imports_hook;
	bool needs_libgmon;    /* the shared library */
	bool needs_libc_first; /* so that libc's definitions come before the library's */
	bool holds_libgmon;    /* libgmon.a */
	bool has_own_atexit, calls_chroot;
};

/* All false if PATH is no ELF file. */
struct traits traits_read(const char *path);

/* How much of a program was compiled with -pg. */
struct hook_count {
	bool is_known;
	size_t functions, with_hook;
	char *largest_without; /* allocated, or NULL */
};

/* Slower than traits_read(): it decodes the start of every function. */
struct hook_count traits_count_hooks(const char *path, const struct traits *traits);

#endif
