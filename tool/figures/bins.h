/* A run cut into equal intervals, with how many threads had work in each; see concurrency.h. */
#ifndef TOOL_FIGURES_BINS_H
#define TOOL_FIGURES_BINS_H

#include "tool/model/profile.h"

/* Mean numbers of threads: those with work, and of those the ones on a CPU. */
struct load {
	double working, running;
};

/* One of the equal intervals that the run is cut into. */
struct bin {
	struct load all, spinning;
	double yielding;	   /* the part of SPINNING that no sample showed */
	struct load first, second; /* of the two threads that did most */
	uint32_t first_thread;
	double busy;  /* the share in which any thread had work */
	double alone; /* the share in which the first is taken to have been the only one */
};

struct concurrency {
	stretch_list stretches; /* the chosen part of the run, whose gaps the bins skip */
	LIST(double) starts;	/* of each stretch, in seconds from the first bin's start */
	double width;		/* of a bin, in seconds */
	LIST(struct bin) bins;

	/* In seconds.  The four after ELAPSED add up to it. */
	double elapsed, serial, parallel, only_spinning, idle;
	double spinning_on_cpu; /* the part of ONLY_SPINNING that was no wait for a core */
	double least_serial;	/* however the threads took turns within their slices */
	double cpu, serial_cpu, runqueue; /* of work */
};

#endif
