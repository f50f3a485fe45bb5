#include "tool/figures/unreliable.h"

#include <inttypes.h>
#include <string.h>

static double seconds_in(const struct thread *thread)
{
	return thread->is_selected ? seconds_of(thread->numbers[THREAD_UNRELIABLE_NS]) : 0;
}

double unreliable_seconds(const struct profile *profile)
{
	double seconds = 0;

	EACH(thread, profile->threads)
		seconds += seconds_in(thread);
	return seconds;
}

void unreliable_mark(struct summary *summary, const struct profile *profile)
{
	double seconds = unreliable_seconds(profile);

	if (seconds == 0)
		return;

	bool *is_on_stack = allocate(profile->frames.count, sizeof *is_on_stack);

	EACH(sample, profile->samples)
		is_on_stack[sample->frame] |= seconds_in(AT(profile->threads, sample->thread)) > 0;
	for (size_t i = profile->frames.count; i-- > 0;) {
		const struct frame *frame = AT(profile->frames, i);

		summary->functions[frame->at.function].is_unreliable |= is_on_stack[i];
		if (frame->caller != NONE)
			is_on_stack[frame->caller] |= is_on_stack[i];
	}
	free(is_on_stack);
	/* A function that samples have missed altogether shows only in its calls. */
	EACH(arc, profile->arcs)
		summary->functions[arc->callee.function].is_unreliable |=
			seconds_in(AT(profile->threads, arc->thread)) > 0;
	for (size_t i = 0; i < profile->functions.count; i++) {
		struct figures *figures = &summary->functions[i];

		figures->is_unreliable &=
			seconds > interval_half_width(figures->total, summary->time, profile->rate);
	}
}

bool unreliable_covers(const struct profile *profile, const struct process *process,
		       const struct loss *loss)
{
	if (strcmp(loss->name, "thread-in-step") != 0 &&
	    strcmp(loss->name, "kernel-in-step") != 0 && strcmp(loss->name, "thread-unseen") != 0)
		return false;
	EACH(thread, profile->threads)
		if (process_of(profile, thread) == process && seconds_in(thread) > 0)
			return true;
	return false;
}

/* Each cause once, as the runtime worded it.  Allocated. */
static char *causes_in(const struct profile *profile)
{
	struct index said = { 0 };
	char *causes = copy_string(NULL, 0);

	EACH(process, profile->processes) {
		EACH(loss, process->losses) {
			const char *colon = strchr(loss->description, ':');
			size_t count = said.keys.count;

			if (colon && unreliable_covers(profile, process, loss) &&
			    index_add_string(&said, 0, loss->name) == count)
				append_string(&causes, "", ". %s cause%s",
					      count ? "Another" : "The", colon);
		}
	}
	index_free(&said);
	return causes;
}

void unreliable_add_warnings(warning_list *warnings, const struct profile *profile)
{
	const struct thread *worst = NULL;
	uint64_t count = 0;

	EACH(thread, profile->threads) {
		count += seconds_in(thread) > 0;
		if (seconds_in(thread) > (worst ? seconds_in(worst) : 0))
			worst = thread;
	}
	if (!worst)
		return;

	char *others = count > 1 ? format_string(" and %" PRIu64 " more", count - 1) : NULL;
	char *causes = causes_in(profile);

	warnings_add(warnings, "unreliable",
		     "the times in thread %s (tid %" PRIu64
		     ")%s are unreliable: %.2f s of CPU time "
		     "may be missing or in the wrong functions; call counts and the times in 'gmon "
		     "threads' are not affected%s",
		     worst->name, worst->numbers[THREAD_TID], others ? others : "",
		     unreliable_seconds(profile), causes);
	warnings_set_brief(warnings,
			   "the times in thread %s%s are unreliable, by up to %.2f s; see --all",
			   worst->name, others ? others : "", unreliable_seconds(profile));
	free(causes);
	free(others);
}
