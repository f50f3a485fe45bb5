/* Folded stacks: a line for each, from the outermost function in, and then its samples. */
#include <inttypes.h>

#include "tool/export/export.h"
#include "tool/util/escape.h"

static void put_functions(FILE *out, const struct profile *profile, const struct summary *summary,
			  const struct node *node)
{
	LIST(uint32_t) path = { 0 };

	for (uint32_t at = (uint32_t)(node - summary->nodes.items); at != NONE;
	     at = summary->nodes.items[at].parent)
		PUSH(path, summary->nodes.items[at].function);
	while (path.count > 0) {
		put_field(out, profile->functions.items[path.items[--path.count]].display, ";");
		fputs(path.count ? ";" : "", out);
	}
	free(path.items);
}

void export_folded(FILE *out, struct profile *profile, const struct summary *summary)
{
	EACH(node, summary->nodes) {
		uint64_t written = 0;
		double seconds = 0;

		/* The running sum is rounded, so that a stack's lines add up to its time. */
		for (enum cpu_mode mode = MODE_USER; mode < CPU_MODES; mode++) {
			seconds += time_in_mode(node->self, mode);

			uint64_t samples = export_units(seconds, (double)profile->rate) - written;

			if (samples == 0)
				continue;
			put_functions(out, profile, summary, node);
			/* That suffix is how flamegraph.pl knows a frame of the kernel. */
			if (mode != MODE_USER)
				fprintf(out, ";[%s]_[k]", cpu_mode_names[mode]);
			fprintf(out, " %" PRIu64 "\n", samples);
			written += samples;
		}
	}
}
