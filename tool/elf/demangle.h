/* Symbols as their programmers wrote them: C++, Rust, D, Fortran and Ada. */
#ifndef TOOL_ELF_DEMANGLE_H
#define TOOL_ELF_DEMANGLE_H

#include <stdbool.h>

enum name_form {
	FORM_STABLE, /* only C++ is demangled; scripts know functions by this */
	FORM_FULL,   /* all that a programmer would write, and so without Rust's hashes */
	FORM_BRIEF,  /* the same with no return type, and with a clone's suffix as in C */
};

/* SYMBOL in FORM, allocated.  Ada's symbols could be C's, so the caller says if it MAY_BE_ADA. */
char *demangle(const char *symbol, enum name_form form, bool may_be_ada);

bool demangle_is_mangled(const char *symbol);

/* NAME, in any form, without Rust's hash or the marks of a copy, such as ".isra.0"; allocated. */
char *demangle_without_clones(const char *name);

#endif
