/* Showing how far planning has come, on the terminal of gmon run.  Any thread may add to it. */
#ifndef TOOL_PATCH_PROGRESS_H
#define TOOL_PATCH_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

/* Each byte of code is gone over twice: to decode it, and to write its stubs. */
enum { PROGRESS_PASSES = 2 };

/* The size of the code in the file at PATH, or 0. */
uint64_t progress_code_size(const char *path);

/* For FILES that have CODE_BYTES in all, of which the largest is at PATH. */
void progress_begin(const char *path, size_t files, uint64_t code_bytes);
void progress_add(uint64_t bytes);
void progress_end(void);

#endif
