/* A run's files, loaded into one model.  Things refer to each other by position in these lists. */
#ifndef TOOL_MODEL_PROFILE_H
#define TOOL_MODEL_PROFILE_H

#include "format/detail.h"
#include "tool/elf/saved.h"
#include "tool/elf/symbols.h"
#include "tool/model/coverage.h"
#include "tool/model/run_record.h"
#include "tool/model/wait_records.h"
#include "tool/util/index.h"
#include "tool/util/warnings.h"

/* The first module is for code that is in none, such as that of a JIT without a map file. */
enum { NO_MODULE = 0 };

/* GNAT's binder puts this function in every program that has Ada in it. */
#define ADA_MARK "adainit"

struct module {
	char *path;
	char *build_id; /* or what else binary_identity() gave when its names were saved; or empty
			 */
	const char *name;
	const char *named_file; /* where the command line says that it is now, or NULL */
	uint64_t text_low, text_high, stand_in;
	uint64_t loaded_ns; /* since 1970, by the first process that had it */
	bool is_executable, has_calls;
	struct coverage coverage;
	bool is_jit;	  /* PATH is a perf map file */
	bool has_unsaved; /* some process had it whose names were not saved */

	bool is_open; /* the rest is filled in when it is first needed */
	bool has_read_file, has_ada, has_warned_of_split;
	const char *problem, *why_no_lines; /* with its file; or NULL */
	const char *doubt;		    /* why its names may be wrong, or NULL */
	const char *misfit;		    /* why a gmon.out is not its own, or NULL */
	struct binary binary;
	struct binary stripped; /* saved names that a debug file has been preferred to */
	symbol_list symbols;
	symbol_list variables; /* see module_find_variable() */
	bool has_read_variables;
};

struct location {
	uint32_t module;
	uint32_t function; /* set by profile_name_functions() */
	uint64_t address;
};

struct function {
	char *name;    /* its symbol, demangled if it is C++; the same in every profile */
	char *display; /* for people; as short as tells it from the profile's other functions */
	char *full, *brief; /* demangled from any language, in those forms; see demangle.h */
	const char *symbol; /* as in the file, or NULL */
	string_list others; /* the brief names of functions that were folded into it */
	const char
		*file; /* where it is defined, or NULL; without -g, just a static one's base name */
	int line;
	uint32_t module;
	uint64_t address;
	bool is_inlined;  /* stands for all the inlined copies in its module, and has no address */
	bool is_imported; /* only the calls that patched code made of it are counted; see imports.h
			   */
};

struct loss {
	uint64_t count;
	char *name, *description;
};

struct process {
	uint64_t numbers[PROCESS_NUMBERS];
	char *name, *host, *command;
	uint32_t host_number, executable;
	bool is_selected;
	bool has_only_totals; /* its file is of version 1 */
	LIST(struct loss) losses;
	LIST(uint32_t) modules_without_id;
};

/* Times in events are nanoseconds on the monotonic clock, which loading aligns between hosts. */
struct event {
	uint64_t time;
	uint32_t kind;
	uint32_t value; /* a CPU, or for a sample its frame */
};

struct mark {
	uint64_t time;
	char *label;
};

struct reading {
	uint64_t time, total_ns;
};

struct poll {
	uint64_t time;
	uint64_t numbers[POLLED_NUMBERS];
};

/* From START up to END, on the clock of events. */
struct stretch {
	uint64_t start, end;
};

typedef LIST(struct stretch) stretch_list;

/* A stretch in which a thread ran and waited for a CPU for so long, and was blocked for the rest.
 */
struct spell {
	uint64_t start, end;
	uint64_t cpu_ns, runqueue_ns;
};

typedef LIST(struct spell) spell_list;

struct thread {
	uint64_t numbers[THREAD_NUMBERS];
	char *name;
	uint32_t process;
	bool is_selected;
	bool is_out_of_range; /* it did not live in the chosen part of the run */
	bool is_sampler;      /* the profiler's own, which only the scheduler log knows */

	LIST(struct event) switches, samples;
	LIST(struct mark) marks;
	LIST(struct poll) polls;
	LIST(struct reading) runqueue;
	spell_list spells;	/* see spells.h */
	stretch_list own_range; /* if it made both marks of --between itself */
};

/* Who took a CPU, where privilege let the log see it. */
struct rival {
	uint64_t time;
	uint32_t process, cpu;
	uint64_t pid;
	char *name;
};

struct frame {
	struct location at;
	uint32_t caller;   /* an earlier frame, or NONE */
	uint32_t suspects; /* the first in the profile's list, plus 1; or 0 */
	bool is_inherited; /* see tool/figures/inherited.h */
};

/* A function that may have jumped to a frame's, and so be missing above it. */
struct suspect {
	uint32_t function;
	uint32_t rest; /* a list that frames share and this one goes on in, as in a frame; or 0 */
	bool is_last;  /* of its list */
};

/*
 * What one thread did between two moments, on the clock of events.  A thread has none while it is
 * idle, and two of its slices may overlap.  A file of version 1 has one for each thread's life.
 */
struct time_slice {
	uint64_t start, end;
	uint64_t cpu_ns, user_ns, runqueue_ns;
	uint64_t hook_ns, paused_ns; /* sampled, but in no stack */
	uint32_t thread;
	double misplaced; /* the share of it that is on the wrong side of a range's edge */
};

/* A slice's calls are all in a range of time if this moment is, and else all out of it. */
static inline uint64_t time_slice_middle(const struct time_slice *slice)
{
	return slice->start + (slice->end - slice->start) / 2;
}

/* The part of the run that --from, --to and --between chose; see range.h. */
struct time_range {
	char *words;		/* such as "from 1 s to 2.5 s"; NULL for the whole run */
	stretch_list stretches; /* in order, and apart */
	bool has_coarse_calls;	/* a slice with calls lies across an edge */
	bool has_times;		/* --from or --to, whose edges can cut any call */
	warning_list warnings;
};

struct sample {
	uint32_t thread, frame;
	uint32_t slice; /* if slices are kept; one stack then has a sample in each */
	bool is_waiting;
	enum cpu_mode mode; /* of a running one */
	double seconds;
	double variance; /* of that, in seconds squared */
};

typedef LIST(struct sample) sample_list;

struct arc {
	struct location caller, callee;
	uint32_t thread;
	uint32_t slice; /* as for a sample */
	uint64_t count;
	uint32_t import; /* its position plus 1, if the calls were counted where they were made */
};

struct import {
	const char *name;
	bool is_lower_bound; /* the caller may have made more, as through a pointer */
	bool is_taken;	     /* patched code has its address, and may not have called it directly */
};

/* So many calls took from LOW_NS up to HIGH_NS, both included. */
struct bucket {
	uint64_t low_ns, high_ns, calls;
};

typedef LIST(struct bucket) bucket_list;

struct slow_stack {
	uint32_t frame;
	bool is_blocked, is_in_fault;
	uint64_t ns;
};

struct slow_call {
	uint64_t numbers[SLOW_NUMBERS];
	uint64_t start; /* on the clock of events */
	uint32_t thread;
	struct location caller;
	LIST(struct slow_stack) stacks;
};

/* One process's calls of a timed function, or its spans with one label. */
struct timed_calls {
	uint64_t numbers[TIMED_NUMBERS];
	uint32_t process;
	struct location at;
	char *label; /* NULL for a function */
	bucket_list buckets;
	LIST(struct slow_call) slowest;
};

/* How much of the run's course to keep.  Each level includes those before it. */
enum time_detail { KEEP_TOTALS, KEEP_SLICES, KEEP_EVENTS };

/* All zeros gives totals, short names, and no frames for inlined code. */
struct load_options {
	enum time_detail time_detail;
	const char *with_inlines, *full_names; /* each is NULL unless its flag was given */
	const char *needs_detail; /* the name of the command, if a gmon.out will not do for it */
	bool keeps_few_slices;	  /* with totals: keep slices too, and their samples, while that is
				     cheap */
	bool needs_no_callers;	  /* so a summary has edges only for the calls on stacks */
	bool keeps_files, needs_no_lines;
	bool is_at_end_of_run; /* the binaries are those that ran, and no one is reading yet */
	bool is_running;       /* so a binary that is no newer than its loading is the one in use */
	bool keeps_quiet;      /* the caller will say name_warnings */
};

struct profile {
	struct load_options options; /* fixed by profile_start() */
	LIST(struct module) modules;
	LIST(struct process) processes;
	LIST(struct thread) threads;
	LIST(struct frame) frames;
	sample_list samples;
	LIST(struct suspect) suspects;
	LIST(struct arc) arcs;
	LIST(struct arc) unselected_arcs; /* they still show how the stacks are to be read */
	LIST(struct time_slice) slices;	  /* in no order; none for a gmon.out */
	struct time_range range;
	LIST(struct function) functions;
	LIST(struct import) imports;
	struct index import_names;
	LIST(struct rival) rivals;
	LIST(struct timed_calls) timed;
	struct wait_records waits;
	run_list runs;
	warning_list run_warnings; /* on how its files are not one whole run */
	struct index module_names, unnamed_addresses;
	LIST(uint32_t) unnamed_functions;
	struct index inlined_names, inlined_files, jit_names;
	LIST(uint32_t) inlined_functions, jit_functions;
	struct saved saved;
	LIST(struct saved_input) files; /* the inputs, if they are kept; PROGRAM is a module */
	warning_list name_warnings;	/* said already, unless it keeps quiet */
	struct index host_names;
	LIST(uint64_t) boot_times; /* by host */

	uint64_t rate;		/* the highest of any process */
	bool is_plain;		/* from gmon.out, which has no stacks, threads or clocks */
	bool has_vague_callers; /* glibc rounds them */
	bool has_waiting;
	bool has_modes; /* some process tells kernel time from user time */
};

void profile_start(struct profile *profile, struct load_options options);
void profile_free(struct profile *profile);

/* Drop all that was loaded, but keep the modules and what is known of their functions. */
void profile_forget_processes(struct profile *profile);

/* The module with PATH and BUILD_ID, which it takes; added if it is new. */
uint32_t profile_add_module(struct profile *profile, char *path, char *build_id);

/* Mend what refers to frames, after each has been MOVED_TO a new position. */
void profile_renumber_frames(struct profile *profile, const uint32_t *moved_to);

/* The selected process that began first, which stands for the run. */
const struct process *profile_first_process(const struct profile *profile);

/* The selected process that used the most CPU time. */
const struct process *profile_busiest_process(const struct profile *profile);

/* When the run's first process began, on the clock of events.  --from and --to count from it. */
uint64_t profile_origin(const struct profile *profile);

/* From then until the last process ended. */
struct stretch profile_extent(const struct profile *profile);

struct stretch profile_life_of(const struct profile *profile, const struct thread *thread);

static inline const struct module *module_of(const struct profile *profile, uint32_t function)
{
	return &profile->modules.items[profile->functions.items[function].module];
}

static inline enum exactness exactness_of(const struct profile *profile, uint32_t function)
{
	if (profile->functions.items[function].is_imported)
		return CALLS_LOWER_BOUND;
	return coverage_of(&module_of(profile, function)->coverage,
			   profile->functions.items[function].address);
}

static inline const struct process *process_of(const struct profile *profile,
					       const struct thread *thread)
{
	return &profile->processes.items[thread->process];
}

/* Past a limit, the threads that end are summed by name, and each sum is listed as one. */
static inline uint64_t thread_count(const struct thread *thread)
{
	return thread->numbers[THREAD_GROUPED] ? thread->numbers[THREAD_GROUPED] : 1;
}

static inline uint64_t lesser(uint64_t left, uint64_t right)
{
	return left < right ? left : right;
}

static inline uint64_t greater(uint64_t left, uint64_t right)
{
	return left > right ? left : right;
}

/* How much a total of POLL has grown since the poll before.  One that went back was misread. */
static inline uint64_t poll_growth(const struct poll *poll, int total)
{
	return poll->numbers[total] - lesser(poll[-1].numbers[total], poll->numbers[total]);
}

static inline uint64_t whole_ns(double ns)
{
	return ns >= 0x1p62 ? UINT64_C(1) << 62 : ns > 0 ? (uint64_t)(ns + 0.5) : 0;
}

static inline double seconds_of(uint64_t ns)
{
	return (double)ns / 1e9;
}

#endif
