/* The rows of the first screen: a wait is the program's call, and start-up frames are left out. */
#include "tool/report/report.h"

#include "tool/model/selection.h"

/* Time that runs in libc under these is spent on going to sleep and on waking others. */
#define SYNCHRONIZATION                                                                            \
	"*futex_*,*lll_lock_*,pthread_mutex_*lock,pthread_cond_*,pthread_rwlock_*lock,"            \
	"pthread_barrier_wait,pthread_join,sem_*"

enum { DEEPEST_INNER_FRAME = 4 };

/* What is known of a frame in which samples end. */
struct leaf {
	struct time running, waiting;
};

/* Whether FRAME is below a locking function, and has a name that only libc's authors know. */
static bool is_inside_lock(struct own_code *code, uint32_t frame)
{
	const struct profile *profile = code->profile;

	for (int depth = 0; frame != NONE && depth < DEEPEST_INNER_FRAME; depth++) {
		uint32_t position = AT(profile->frames, frame)->at.function;
		const struct function *function = AT(profile->functions, position);
		bool is_inner = !function->symbol || function->is_inlined || *function->name == '_';

		if (own_code_has(code, position) || (depth == 0 && !is_inner))
			return false;
		if (selection_takes(SYNCHRONIZATION, function->name, 0))
			return true;
		frame = AT(profile->frames, frame)->caller;
	}
	return false;
}

struct waits {
	struct report *report;
	const bool *modules;
	struct index calls;
	row_list rows;
};

/* Returns whether TIME, which is in FRAME, has gone to a row for the call that led there. */
static bool add_wait(struct waits *waits, uint32_t frame, struct time time)
{
	const struct profile *profile = &waits->report->profile;
	struct own_call call = own_code_find(&waits->report->own_code, frame);

	if (call.callee == NONE)
		return false;

	uint32_t shown = call.function == NONE ? call.callee : call.function;

	if (!waits->modules[AT(profile->functions, shown)->module] &&
	    !waits->modules[AT(profile->frames, frame)->at.module])
		return true;

	struct row *row = AT_OR_PUSH(waits->rows, index_add(&waits->calls, shown, call.callee),
				     table_row_for(profile, shown));

	row->is_wait = true;
	row->callee = call.function == NONE ? NONE : call.callee;
	time_add(&row->figures.self, time);
	row->figures.total = row->figures.self;
	return true;
}

/* A row for each wait.  Sets, by function, what is LEFT of a self time that HAS_LOST. */
static row_list find_waits(struct report *report, struct time *left, bool *has_lost)
{
	const struct profile *profile = &report->profile;
	struct leaf *leaves = allocate(profile->frames.count, sizeof *leaves);
	const struct time *times = report_summary(report)->self_of_frame;
	bool *modules = table_take_modules(profile, report->modules);
	struct waits waits = { report, modules, { { 0 }, NULL, 0 }, { 0 } };

	/* There may be millions of samples, so they are read only to tell waiting apart. */
	if (profile->has_waiting)
		EACH(sample, *report_samples(report))
			time_add(sample->is_waiting ? &leaves[sample->frame].waiting
						    : &leaves[sample->frame].running,
				 time_of(sample));
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		uint32_t function = AT(profile->frames, i)->at.function;
		struct leaf leaf =
			profile->has_waiting ? leaves[i] : (struct leaf){ .running = times[i] };

		if (leaf.waiting.all > 0 && add_wait(&waits, i, leaf.waiting))
			has_lost[function] = true;
		else
			time_add(&left[function], leaf.waiting);
		if (leaf.running.all > 0 && is_inside_lock(&report->own_code, i) &&
		    add_wait(&waits, i, leaf.running))
			has_lost[function] = true;
		else
			time_add(&left[function], leaf.running);
	}
	free(leaves);
	free(modules);
	index_free(&waits.calls);
	return waits.rows;
}

row_list screen_rows(struct report *report)
{
	size_t count = report->function_count;
	struct time *left = allocate(count, sizeof *left);
	bool *has_lost = allocate(count, sizeof *has_lost);
	bool *is_called = allocate(count, sizeof *is_called); /* by the program's own code */
	row_list rows =
		report->is_by_function ? (row_list){ 0 } : find_waits(report, left, has_lost);

	EACH(edge, report->summary.edges)
		is_called[edge->callee] |= own_code_has(&report->own_code, edge->caller);
	EACH(arc, report->profile.arcs)
		is_called[arc->callee.function] |=
			own_code_has(&report->own_code, arc->caller.function);
	EACH(row, report->rows) {
		PUSH(rows, *row);
		if (report->is_by_elapsed)
			LAST(rows)->figures = report->elapsed.functions[row->function];
		if (has_lost[row->function])
			LAST(rows)->figures.self = left[row->function];
		if (!report->is_by_function && !is_called[row->function] &&
		    !own_code_has(&report->own_code, row->function) &&
		    !report_supports(report, LAST(rows)->figures.self))
			rows.count--;
	}
	table_weigh(&rows, report->sort_key);
	table_sort(&rows, report->sort_key);
	free(left);
	free(has_lost);
	free(is_called);
	return rows;
}
