/*
 * The perf events that sample another process, and their records.  A thread has an event on each
 * CPU, since only such events are inherited by new threads and children.  A CPU's share one ring.
 */
#ifndef TOOL_ATTACH_EVENTS_H
#define TOOL_ATTACH_EVENTS_H

#include "tool/attach/rings.h"
#include "tool/run/proc.h"

struct events {
	struct rings rings;
	size_t stack_bytes;
	uint64_t period_ns;
	bool sees_kernel, tells_losses;
	uint64_t lost_by_rings, told_lost;
	number_list fds;
};

/* The registers of user code, in DWARF's order.  The program counter has no number there. */
#ifdef __x86_64__
enum { FRAME_REGISTER = 6, SP_REGISTER, PC_REGISTER = 16, REGISTERS };
#else
enum { FRAME_REGISTER = 29, LINK_REGISTER, SP_REGISTER, PC_REGISTER, REGISTERS };
#endif

struct user_state {
	uint64_t registers[REGISTERS];
	bool is_64_bit;
	const uint8_t *stack; /* a copy, from SP up */
	size_t stack_size;
};

enum record_kind {
	RECORD_SAMPLE,
	RECORD_MAPPING, /* of code */
	RECORD_BIRTH,
	RECORD_NAME,
	RECORD_EXEC,
	RECORD_EXIT,
	RECORD_LOSS,
	RECORD_OTHER,
};

/* Its pointers are valid until the next is read. */
struct record {
	enum record_kind kind;
	pid_t pid, tid, parent_pid, parent_tid;
	uint64_t time;
	uint32_t ring;
	uint64_t event; /* the id of the one that was opened, also for those that inherit it */
	bool is_in_kernel;
	struct user_state user;
	struct proc_mapping mapping;
	const char *name;
	uint64_t lost;
};

/* Make the rings.  Fails with the cause and the ways out if events are refused. */
void events_start(struct events *events, uint64_t period_ns);

/* Sample every thread of PID, and all that they start.  Fails with the cause. */
void events_follow(struct events *events, pid_t pid);

/* The earliest record that is left, unless that is later than UNTIL, on the monotonic clock. */
bool events_next(struct events *events, uint64_t until, struct record *record);

/* How long the records can be left unread, with room to spare. */
double events_patience(const struct events *events);

void events_stop(struct events *events);

#endif
