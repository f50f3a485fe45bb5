/* How much of a module's calls gmon run --count, or GMON_COUNT, could count. */
#ifndef TOOL_MODEL_COVERAGE_H
#define TOOL_MODEL_COVERAGE_H

#include "format/detail_read.h"
#include "format/plan.h"
#include "tool/util/index.h"

enum exactness { CALLS_EXACT, CALLS_LOWER_BOUND, CALLS_ABSENT };

/* Of processes, which come one after another. */
struct process_count {
	uint32_t count, last;
};

/* All zeros is that of a module for which nobody asked. */
struct coverage {
	bool is_asked;
	char *problem; /* why some process counted nothing in it, or NULL */
	uint64_t functions, exact;
	uint64_t code_bytes, unknown_bytes; /* the second lie in no known function */
	struct process_count loaded, counted;
	struct index addresses;
	LIST(struct plan_inexact) inexact; /* in the order of those */
};

void coverage_add_process(struct coverage *coverage, uint32_t process);

/* ITEM is of type DETAIL_COVERAGE or DETAIL_INEXACT. */
void coverage_add_item(struct coverage *coverage, uint32_t process, const struct detail_item *item);
void coverage_add_inexact(struct coverage *coverage, struct plan_inexact function);
void coverage_free(struct coverage *coverage);

/* Whether some process that was asked to has not counted in it. */
bool coverage_has_missed_a_load(const struct coverage *coverage);

/* Whether patching has left the count of the function at ADDRESS short. */
enum exactness coverage_of(const struct coverage *coverage, uint64_t address);

/* The reason for that, or NULL. */
const char *coverage_obstacle(const struct coverage *coverage, uint64_t address);

/* Such as "; 40% of its code lies in no known function...", or "" if next to none.  Allocated. */
char *coverage_describe_unknown(const struct coverage *coverage);

/* For one with counts, such as "exact for 98 of the 100 functions in app, ...".  Allocated. */
char *coverage_describe(const struct coverage *coverage, const char *module);

const char *coverage_obstacle_words(enum obstacle obstacle);

#endif
