#include "tool/figures/spinning.h"

#include <string.h>

#include "tool/model/selection.h"

static const struct runtime {
	const char *modules;
	const char *prefixes; /* of its functions, for when it is linked statically */
	const char *waits;    /* functions under which it does nothing but wait */
	bool is_openmp;
} runtimes[] = {
	{ "libgomp*,libomp.so*,libomp-*,libiomp5*", "gomp_*,GOMP_*,__kmp*",
	  "*barrier*,GOMP_critical*start,GOMP_ordered_start,GOMP_loop_end,GOMP_sections_end,"
	  "omp_set_lock,omp_set_nest_lock,gomp_*_slow,__kmpc_critical*,__kmpc_ordered,__kmp_wait*,"
	  "GOMP_taskwait*,GOMP_taskgroup_end,__kmpc_omp_*wait*,__kmpc_end_taskgroup",
	  true },
	/* MPICH hides its progress loop, so every call that blocks stands for it. */
	{ "libmpich*,libmpi.so.12*,libmpi_cray*,libmpi_gnu*", "MPIR_*,MPID*",
	  "*MPI_Wait*,*MPI_Test*,*MPI_Barrier,*MPI_*[Pp]robe,*MPI_Recv,*MPI_Sendrecv*,*MPI_Ssend,"
	  "*MPI_Bcast,*MPI_Reduce,*MPI_Gather*,*MPI_Scatter*,*MPI_All[rgt]*,*MPI_Win_fence,"
	  "MPID*[Pp]rogress*",
	  false },
	{ "libmpi.so*,libmpi_*,libopen-pal*,libmca_common*,mca_[bmp][tm]l_*,mca_coll_*,mca_osc_*,"
	  "libuc[pst]*,libfabric*,libpsm*,libevent*",
	  "opal_*,ompi_*",
	  "opal_progress,ompi_sync_wait*,ompi_request_*wait*,uc[pt]_worker_progress,*MPI_Barrier",
	  false },
};

/* The C library's functions that a waiting loop calls.  Others, such as memcpy(), are work. */
#define SYSTEM_MODULES "libc.so*,libc-*,libpthread*,*vdso*"
#define SYSTEM_WAITS "*yield,*poll*,syscall,*clock_gettime*,*gettimeofday,*sleep,pthread_*"

enum kind { UNKNOWN, PROGRAM, SYSTEM, SYSTEM_WAIT, RUNTIME, OPENMP, SPIN_LOOP, WAIT };

struct classifier {
	const struct profile *profile;
	struct module_kind {
		const struct runtime *runtime;
		bool is_system;
	} * modules;
	uint8_t *kinds; /* by function */
};

/* x86 spin loops use this instruction, and little else does. */
static bool has_pause(const struct profile *profile, uint32_t position)
{
	const struct function *function = &profile->functions.items[position];
	const struct module *module = module_of(profile, position);
	const struct symbol *symbol = symbols_find(&module->symbols, function->address);
	size_t size = symbol && !function->is_inlined ? symbol->end - symbol->start : 0;
	const uint8_t *code = size ? binary_bytes(&module->binary, function->address, size) : NULL;

	return code && module->binary.header.e_machine == EM_X86_64 &&
	       memmem(code, size, "\xf3\x90", 2);
}

static enum kind classify(const struct classifier *classifier, uint32_t position)
{
	const struct function *function = &classifier->profile->functions.items[position];
	const struct runtime *runtime = classifier->modules[function->module].runtime;

	if (classifier->modules[function->module].is_system)
		return selection_takes(SYSTEM_WAITS, function->name, 0) ? SYSTEM_WAIT : SYSTEM;
	for (size_t i = 0; !runtime && i < COUNT_OF(runtimes); i++)
		if (selection_takes(runtimes[i].prefixes, function->name, 0))
			runtime = &runtimes[i];
	if (!runtime)
		return PROGRAM;
	if (selection_takes(runtime->waits, function->name, 0))
		return WAIT;
	if (!runtime->is_openmp)
		return RUNTIME;
	return has_pause(classifier->profile, position) ? SPIN_LOOP : OPENMP;
}

/* What is known of a path of the call tree. */
struct state {
	enum kind innermost;
	bool has_program; /* anywhere on the path */
	bool in_wait;	  /* which holds for all the runtime's code that it calls */
	bool is_spinning;
};

static struct state step(struct state state, enum kind kind, bool is_inlined)
{
	bool was_in_system = state.innermost == SYSTEM || state.innermost == SYSTEM_WAIT;

	if (kind == PROGRAM)
		return (struct state){ .innermost = PROGRAM, .has_program = true };
	if (kind == SYSTEM || kind == SYSTEM_WAIT) {
		state.is_spinning &= was_in_system || kind == SYSTEM_WAIT;
	} else {
		/* An OpenMP worker that runs none of the program's code is waiting for work. */
		state.in_wait |=
			kind == WAIT || (kind != RUNTIME && was_in_system && !state.has_program);
		state.is_spinning =
			state.in_wait || kind == SPIN_LOOP || (is_inlined && state.is_spinning);
	}
	state.innermost = kind;
	return state;
}

struct spinning spinning_measure(const struct profile *profile, const struct summary *summary)
{
	struct spinning spinning = { .of_function =
					     allocate(profile->functions.count, sizeof(double)),
				     .is_in_node = allocate(summary->nodes.count, sizeof(bool)) };
	struct classifier classifier = {
		profile, allocate(profile->modules.count, sizeof *classifier.modules),
		allocate(profile->functions.count, sizeof *classifier.kinds)
	};
	struct state *states = allocate(summary->nodes.count, sizeof *states);

	for (size_t i = 0; i < profile->modules.count; i++) {
		const char *name = profile->modules.items[i].name;

		classifier.modules[i].is_system = selection_takes(SYSTEM_MODULES, name, 0);
		for (size_t j = COUNT_OF(runtimes); j-- > 0;)
			if (selection_takes(runtimes[j].modules, name, 0))
				classifier.modules[i].runtime = &runtimes[j];
	}
	for (size_t i = 0; i < summary->nodes.count; i++) {
		const struct node *node = &summary->nodes.items[i];
		uint8_t *kind = &classifier.kinds[node->function];

		if (*kind == UNKNOWN) {
			*kind = (uint8_t)classify(&classifier, node->function);
			spinning.may_yield |= selection_takes(
				"__kmp*", profile->functions.items[node->function].name, 0);
		}
		states[i] = step(node->parent == NONE ? (struct state){ 0 } : states[node->parent],
				 *kind, profile->functions.items[node->function].is_inlined);
		spinning.is_in_node[i] = states[i].is_spinning;
		if (states[i].is_spinning) {
			struct time running = node->self;

			/* Time that it was blocked is shown as waiting already. */
			running.all -= running.waiting;
			running.variance *= node->self.all > 0 ? running.all / node->self.all : 0;
			running.waiting = 0;
			time_add(&spinning.time, running);
			spinning.of_function[node->function] += running.all;
		}
	}
	free(states);
	free(classifier.modules);
	free(classifier.kinds);
	return spinning;
}
