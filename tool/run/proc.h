/* What /proc shows of another process.  It may be gone at any moment, which reads as nothing. */
#ifndef TOOL_RUN_PROC_H
#define TOOL_RUN_PROC_H

#include <sys/types.h>

#include "tool/util/list.h"

typedef LIST(int) number_list;

struct proc_stat {
	char name[64];
	char state;	/* T if it is stopped, Z if its first thread has ended, 0 if it is gone */
	uint64_t birth; /* tells it from another with the same pid */
	pid_t parent_pid;
	uint64_t cpu_ns, user_ns, children_cpu_ns;
	uint64_t minor_faults, major_faults;
};

struct proc_stat proc_stat(pid_t pid);

struct proc_clocks {
	char name[64];
	uint64_t cpu_ns, user_ns, runqueue_ns;
};

/* Those of one thread, unless CLOCKS is NULL.  Returns false if it has ended. */
bool proc_clocks(pid_t pid, pid_t tid, struct proc_clocks *clocks);

number_list proc_threads(pid_t pid);

/* Add the children of all its threads to PIDS. */
void proc_children(pid_t pid, number_list *pids);

/* Add its descriptors to FDS.  Returns false if they cannot be seen. */
bool proc_descriptors(pid_t pid, number_list *fds);

/*
 * As kill(), but -1, 0 and 1 are refused: a failed call or a lost parent gives those, and they mean
 * every process, this group and init.  Returns whether it was sent.
 */
bool proc_signal(pid_t target, int number);

/* The number after HEADING in its status, or 0. */
uint64_t proc_status(pid_t pid, const char *heading, int base);

struct proc_mapping {
	uint64_t start, end, offset, inode;
	bool is_code;
	char *path; /* or a name in brackets, or empty */
};

typedef LIST(struct proc_mapping) mapping_list;

mapping_list proc_mappings(pid_t pid);
void proc_mappings_free(mapping_list *mappings);

/* The system call that its first thread is blocked in; the number is -1 if there is none. */
struct proc_call {
	long number;
	uint64_t arguments[6], sp, pc;
};

/* These need the right to trace it.  A word that cannot be read is 0. */
bool proc_call(pid_t pid, struct proc_call *call);
uint64_t proc_word(pid_t pid, uint64_t address);

/* Its pid in its own namespace. */
pid_t proc_own_pid(pid_t pid);

/* 0 if it cannot be seen. */
uint64_t proc_executable_inode(pid_t pid);

/* The first *SIZE bytes of its command's words, each with its zero; allocated. */
char *proc_command(pid_t pid, size_t *size);

/* These are allocated, or NULL.  The variable is as it was when the program started. */
char *proc_executable(pid_t pid);
char *proc_variable(pid_t pid, const char *name);
char *proc_option(pid_t pid, const char *name); /* the word after NAME in its command line */

#endif
