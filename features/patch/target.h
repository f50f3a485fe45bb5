/* A loaded file that is to be patched, and the steps that counting and timing share. */
#ifndef FEATURES_PATCH_TARGET_H
#define FEATURES_PATCH_TARGET_H

#include <link.h>

#include "features/patch/patched.h"

struct target {
	const char *path;
	uintptr_t bias, address;
	const ElfW(Phdr) *segments;
	size_t segment_count;
	bool is_executable, is_lasting, uses_pg, is_counted;
};

/* What gmon run has set, copied at the start.  Each may be null. */
extern struct target_planning {
	const char *planner, *setting, *timing_request;
} target_planning;

bool target_is_never_patched(const char *path);

/* That, or a part of libc, which may be timed but not counted. */
bool target_is_reserved(const char *path);

uint64_t target_text_checksum(const struct target *target);

/* A library that is opened again often comes back to its place, where its stubs still are. */
struct patched *target_earlier_load(const struct patched *module);

#define TARGET_NOT_TIMED "the functions of %s are not timed: %s"

/* FORMAT takes the path, and then the problem, if MODULE has one. */
void target_say_problem(const char *format, const struct target *target,
			const struct patched *module);

bool target_can_be_planned(const struct patched *module);

/* As plan_source_open(). */
const struct plan_header *target_open_plan(struct patched *module, const struct target *target);

/* Returns the record that stands for the module, which is MODULE or an earlier one. */
struct patched *target_use_plan(struct patched *module, const struct target *target,
				const struct plan_header *plan);

#endif
