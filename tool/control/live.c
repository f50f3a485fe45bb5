#include "tool/control/live.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tool/load/load_detail.h"
#include "tool/model/selection.h"
#include "tool/model/thread_times.h"
#include "tool/util/text.h"

static void forget_interval(struct live *live)
{
	free(live->functions.items);
	live->threads.count = 0;
	live->running = live->calls = 0;
	strings_free(&live->notes);
}

static void add_note(struct live *live, const struct listener *listener, const char *what,
		     const char *why)
{
	PUSH(live->notes, format_string("%s (pid %d) %s%s%s", listener->name, listener->pid, what,
					why ? ": " : "", why ? why : ""));
}

static void load(struct live *live, const struct input *input)
{
	size_t offset;
	const char *problem = load_detail(&live->profile, input, &offset);

	if (problem)
		input_refuse(input->path, problem, offset);
}

static void load_view(struct live *live, const struct listeners *listeners,
		      const struct listener *listener)
{
	char *path = format_string("%s/" CONTROL_VIEW_PREFIX "%d", listeners->directory,
				   listener->own_pid);

	if (listener->state == LISTENER_ASKED) {
		add_note(live, listener, "is left out, as it has not answered",
			 listener->why_silent);
	} else if (input_is_detail(path)) {
		struct input input = input_read(path);

		load(live, &input);
		free(input.bytes);
		if (listener->answer.is_paused)
			add_note(live, listener, "is paused; 'gmon ctl resume' shows its functions",
				 NULL);
	} else if (listener->state == LISTENER_ANSWERED) {
		add_note(live, listener, "is left out",
			 "it has just started, or may not write into the directory");
	}
	unlink(path);
	free(path);
}

/* A process that is new in this interval did nothing in the rest of it. */
static double seconds_shown(const struct live *live, const struct process *process)
{
	const uint64_t *numbers = process->numbers;
	double seconds =
		seconds_of(numbers[PROCESS_ELAPSED_NS]) - seconds_of(numbers[PROCESS_LEFT_OUT_NS]);

	return fmax(seconds, numbers[PROCESS_LEFT_OUT_NS] ? 1e-3 : live->seconds);
}

static double scale_of(const struct live *live, uint32_t thread)
{
	const struct profile *profile = &live->profile;

	return live->seconds /
	       seconds_shown(live, process_of(profile, AT(profile->threads, thread)));
}

/* Processes answer at different moments, so their views are of different lengths. */
static void scale_to_interval(struct live *live)
{
	EACH(sample, live->profile.samples) {
		double scale = scale_of(live, sample->thread);

		sample->seconds *= scale;
		sample->variance *= scale * scale;
	}
}

static int compare_threads(const void *left_item, const void *right_item)
{
	const struct live_thread *left = left_item, *right = right_item;
	int order = ORDER(right->running + right->waiting, left->running + left->waiting);

	return order ? order : ORDER(left->thread, right->thread);
}

static void sum_threads(struct live *live)
{
	const struct profile *profile = &live->profile;

	EACH(thread, profile->threads)
		PUSH(live->threads, (struct live_thread){ .thread = thread });
	EACH(slice, profile->slices) {
		AT(live->threads, slice->thread)->running += seconds_of(slice->cpu_ns);
		AT(live->threads, slice->thread)->waiting += seconds_of(slice->runqueue_ns);
	}
	EACH(item, live->threads) {
		const struct process *process = process_of(profile, item->thread);
		const uint64_t *numbers = item->thread->numbers;
		double shown = seconds_shown(live, process);
		double alive = seconds_of(numbers[THREAD_ENDED_NS]) -
			       fmax(seconds_of(numbers[THREAD_STARTED_NS]),
				    seconds_of(process->numbers[PROCESS_LEFT_OUT_NS]));

		struct thread part = *item->thread;

		thread_times_set(&part, whole_ns(alive * 1e9),
				 (struct thread_times){ item->running * 1e9, 0, item->waiting * 1e9,
							alive * 1e9 });
		item->blocked = numbers[THREAD_GROUPED]
					? NAN
					: seconds_of(part.numbers[THREAD_BLOCKED_NS]) / shown;
		item->running = seconds_of(part.numbers[THREAD_CPU_NS]) / shown;
		item->waiting = seconds_of(part.numbers[THREAD_RUNQUEUE_NS]) / shown;
		live->running += item->running;
	}
	SORT(live->threads, compare_threads);
}

void live_sort(struct live *live, enum sort_key key)
{
	live->key = key;
	table_weigh(&live->functions, key);
	table_sort(&live->functions, key);
}

static void sum_functions(struct live *live)
{
	struct profile *profile = &live->profile;
	struct summary summary = summary_make(profile);

	free(live->calls_of_function);
	live->calls_of_function = allocate(profile->functions.count, sizeof(double));
	EACH(arc, profile->arcs) {
		double rate = (double)arc->count * scale_of(live, arc->thread) / live->seconds;

		live->calls_of_function[arc->callee.function] += rate;
		live->calls += rate;
	}
	live->functions = table_by_function(profile, &summary, NULL);
	live_sort(live, live->key);
	summary_free(&summary);
}

static void begin_interval(struct live *live, double seconds)
{
	forget_interval(live);
	profile_forget_processes(&live->profile);
	live->seconds = seconds;
}

static void end_interval(struct live *live)
{
	selection_apply(&live->profile, (struct selection){ 0 });
	scale_to_interval(live);
	sum_threads(live);
	sum_functions(live);
}

void live_read(struct live *live, const struct listeners *listeners, double seconds)
{
	begin_interval(live, seconds);
	EACH(listener, listeners->found)
		load_view(live, listeners, listener);
	end_interval(live);
}

void live_read_attached(struct live *live, const struct attachment *attachment, double seconds)
{
	begin_interval(live, seconds);
	EACH(file, attachment->files)
		load(live, file);
	EACH(process, live->profile.processes)
		EACH(loss, process->losses)
			if (!text_starts(loss->name, "stacks-cut"))
				PUSH(live->notes, format_string("%" PRIu64 " %s", loss->count,
								loss->description));
	PUSH(live->notes, format_string("Sampled from outside: no call counts%s",
					attachment->events.sees_kernel
						? ""
						: ", and time in the kernel is in no function"));
	end_interval(live);
}

void live_free(struct live *live)
{
	forget_interval(live);
	free(live->threads.items);
	free(live->calls_of_function);
	profile_free(&live->profile);
}
