/* The files that a run has loaded, kept until their names are saved.  For run and attach. */
#ifndef TOOL_ELF_KEPT_H
#define TOOL_ELF_KEPT_H

#include "tool/elf/binary.h"

/* Takes FD.  Returns the file's number. */
uint32_t kept_add(int fd);

/* Note that a profile may call the file NUMBER by PATH. */
void kept_add_name(uint32_t number, const char *path);

/*
 * A descriptor for the file with BUILD_ID, or if that is empty the one that was loaded as PATH.
 * Returns -1 if there is none, and then sets *IS_AMBIGUOUS if there were several.
 */
int kept_find(const char *path, const char *build_id, bool *is_ambiguous);

#endif
