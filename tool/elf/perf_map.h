/* The file in which a JIT compiler names its code for perf: lines of "START SIZE NAME", in hex. */
#ifndef TOOL_ELF_PERF_MAP_H
#define TOOL_ELF_PERF_MAP_H

#include "tool/elf/binary.h"

/* Where the map of the process PID would be, allocated. */
char *perf_map_path(uint64_t pid);

/* Keep the map of a running process of USER's, which may have its own /tmp, if it has written one.
 */
bool perf_map_keep(pid_t pid, pid_t own_pid, uid_t user, uint64_t started_ns);

/* Whether PATH is kept, or has been written since STARTED_NS by this user or by root. */
bool perf_map_is_current(const char *path, uint64_t started_ns);

/* As binary_open(), for a binary that has only symbols. */
const char *perf_map_open(struct binary *binary, const char *path, const char *identity);

#endif
