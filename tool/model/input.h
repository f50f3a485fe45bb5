/* Finding and reading the files that a command is given. */
#ifndef TOOL_MODEL_INPUT_H
#define TOOL_MODEL_INPUT_H

#include "tool/util/list.h"

#define USUAL_DIRECTORY "gmon.data"

/* What the tool itself writes: saved names or a pack, and the record of a run. */
#define INPUT_PACK_MAGIC "GMONSAV\n"
#define RUN_RECORD_MAGIC "GMONRUN\n"
#define RUN_RECORD_SUFFIX ".run"

enum { INPUT_MAGIC_SIZE = 8 };

enum input_kind { INPUT_DETAIL, INPUT_GMON_OUT, INPUT_PACK, INPUT_RUN };

struct input {
	const char *path;
	enum input_kind kind;
	uint8_t *bytes;
	size_t size;
};

/*
 * Read the file at PATH, or fail with the cause if it is unreadable or of no known kind.  From
 * then on, output_open() refuses to write over it.
 */
struct input input_read(const char *path);

/* By the first bytes of a regular file. */
bool input_is_elf(const char *path);
bool input_is_detail(const char *path);

/* Add DIRECTORY's detail files to PATHS, in order.  Returns false, with errno, if it cannot. */
bool input_list_directory(const char *directory, string_list *paths);

/*
 * The files that OPERANDS name, with directories opened up; by default, the last run's.  Unless
 * PROGRAM is NULL, an ELF file among them is put there instead.
 */
string_list input_expand(char *const *operands, const char **program);

/* Say that the file at PATH is bad from OFFSET on, and exit. */
_Noreturn void input_refuse(const char *path, const char *why, size_t offset);

#endif
