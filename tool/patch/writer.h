/* What all kinds of stub share: the state of the writing, and how each makes room on the stack. */
#ifndef TOOL_PATCH_WRITER_H
#define TOOL_PATCH_WRITER_H

#include "tool/patch/code.h"
#include "tool/patch/image.h"

enum { RAX = 0, WORD = 8, STUB_ALIGNMENT = 16 };

struct stubs {
	struct image image;
	LIST(struct plan_site) sites;
	LIST(struct plan_entry) entries;
	LIST(struct plan_edit) edits[EDIT_KINDS];
};

/* A distance in moved code that leads to the stub of its branch, which may not be written yet. */
struct link {
	uint32_t field;
	const struct branch *branch;
};

struct writer {
	struct stubs *stubs;
	struct image *image;
	struct code *code;
	LIST(struct link) links;

	/* Of the function whose stubs are being written. */
	struct piece *piece;
	const struct branch *import; /* or a branch to the import whose are */
	bool saves_flags, has_dead_register;
	unsigned scratch, depth;
};

/* Put an instruction that moves the stack pointer down by CHANGE. */
#define PUT_MOVING(writer, literal, change)                                                        \
	do {                                                                                       \
		IMAGE_PUT((writer)->image, literal);                                               \
		writer_set_depth(writer, (writer)->depth + (unsigned)(change));                    \
	} while (0)

/* Note that the stack pointer is now DEPTH bytes below the program's. */
void writer_set_depth(struct writer *writer, unsigned depth);

/* These save and restore the flags too, if the function needs them. */
void writer_step_over_red_zone(struct writer *writer);
void writer_step_back(struct writer *writer);

/* Count a call of CALLEE, from wherever the return address says. */
void writer_put_hook_call(struct writer *writer, uint64_t callee);

#endif
