/*
 * Sampling running processes, and the threads and children that they start, from outside.  Nothing
 * is put into them, and the kernel drops the events when this process ends, however it does.
 */
#ifndef TOOL_ATTACH_ATTACHMENT_H
#define TOOL_ATTACH_ATTACHMENT_H

#include "tool/attach/target.h"
#include "tool/model/input.h"

enum { USUAL_ATTACH_RATE = 250 };

struct attachment {
	struct events events;
	uint64_t rate, credit_ns;
	struct round round;
	uint64_t began, began_unix;
	LIST(struct target *) targets; /* the living */
	uint64_t samples;
	bool has_lost; /* in this round */
	bool has_ever_lost;
	LIST(struct input) files; /* of those that have ended */
};

/* Add the processes that TYPED lists to PIDS.  Returns false if it is no list of numbers. */
bool attachment_read_pids(const char *typed, number_list *pids);

/* Fails with the cause if one of PIDS cannot be sampled. */
void attachment_open(struct attachment *attachment, const number_list *pids, uint64_t rate);

/* Forget all that was recorded, and record from now on. */
void attachment_begin(struct attachment *attachment);

/* Read what has come.  Returns false once the processes that were named have all ended. */
bool attachment_step(struct attachment *attachment);

/* The seconds that may pass until the next step. */
double attachment_patience(const struct attachment *attachment);

/* Add the files of the processes that are still running.  It can then begin again. */
void attachment_end(struct attachment *attachment);

void attachment_close(struct attachment *attachment);

#endif
