/* Finding and reading the files that a command is given. */
#ifndef TOOL_MODEL_INPUT_H
#define TOOL_MODEL_INPUT_H

#include "format/detail_read.h"
#include "tool/util/index.h"

#define USUAL_DIRECTORY "gmon.data"

/* What the tool itself writes: saved names or a pack, and the record of a run. */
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

/* One of the strings of ITEM, allocated. */
static inline char *input_string(const struct detail_item *item, int position)
{
	return copy_string(item->strings[position].bytes, item->strings[position].size);
}

/* By the first bytes of a regular file. */
bool input_is_elf(const char *path);
bool input_is_detail(const char *path);

/* The first items of a detail file, which can be had without reading it all. */
struct input_head {
	uint64_t numbers[PROCESS_NUMBERS];
	char executable[DETAIL_LONGEST_STRING + 1];
};

/* Returns false if PATH does not begin as a detail file does. */
bool input_read_head(const char *path, struct input_head *head);

/* Of the detail files at PATHS. */
size_t input_count_processes(const string_list *paths);

/* Add DIRECTORY's files with SUFFIX to PATHS, in order.  Returns false, with errno, if it cannot.
 */
bool input_list_directory(const char *directory, const char *suffix, string_list *paths);

/* Whether the file at PATH is not in SEEN, to which it is added. */
bool input_is_new(struct index *seen, const char *path);

/*
 * The files that OPERANDS name, each once; by default, the last run's.  A directory stands for its
 * detail files and then its records of runs.  Unless PROGRAM is NULL, an ELF file among the
 * operands is put there instead.
 */
string_list input_expand(char *const *operands, const char **program);

/* A sentence on why DIRECTORY has no detail file, allocated. */
char *input_why_empty(const char *directory);

/* Say that the file at PATH is bad from OFFSET on, and exit. */
_Noreturn void input_refuse(const char *path, const char *why, size_t offset);

#endif
