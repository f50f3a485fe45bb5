/* gmon threads: how each thread spent its life. */
#include <inttypes.h>

#include "tool/commands/commands.h"
#include "tool/model/explain.h"
#include "tool/model/load.h"
#include "tool/util/escape.h"
#include "tool/util/json.h"

static const struct {
	int number;
	const char *key;
} times[] = {
	{ THREAD_CPU_NS, "cpu_seconds" },	  { THREAD_USER_NS, "user_seconds" },
	{ THREAD_KERNEL_NS, "kernel_seconds" },	  { THREAD_RUNQUEUE_NS, "runqueue_seconds" },
	{ THREAD_BLOCKED_NS, "blocked_seconds" },
};

static int compare_threads(const void *left_item, const void *right_item)
{
	const struct thread *left = left_item, *right = right_item;
	int order = ORDER(left->process, right->process);

	return order ? order : ORDER(left->numbers[THREAD_ID], right->numbers[THREAD_ID]);
}

static void print_json(const struct profile *profile)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_open(&json, "threads", '[');
	EACH(thread, profile->threads) {
		if (!thread->is_selected)
			continue;
		json_open(&json, NULL, '{');
		json_count(&json, "pid", process_of(profile, thread)->numbers[PROCESS_PID]);
		json_count(&json, "tid", thread->numbers[THREAD_TID]);
		json_text(&json, "name", thread->name);
		json_text(&json, "process", process_of(profile, thread)->name);
		for (size_t i = 0; i < COUNT_OF(times); i++)
			json_number(&json, times[i].key,
				    seconds_of(thread->numbers[times[i].number]));
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static void print_text(const struct profile *profile)
{
	print_heading("     pid      tid  name              running s       user     kernel  "
		      "waiting for CPU  blocked s");
	EACH(thread, profile->threads) {
		if (!thread->is_selected)
			continue;
		printf("%8" PRIu64 " %8" PRIu64 "  ",
		       process_of(profile, thread)->numbers[PROCESS_PID],
		       thread->numbers[THREAD_TID]);
		put_padded(stdout, thread->name, 16);
		for (size_t i = 0; i < COUNT_OF(times); i++)
			printf(" %*.3f", times[i].number == THREAD_RUNQUEUE_NS ? 16 : 10,
			       seconds_of(thread->numbers[times[i].number]));
		putchar('\n');
	}
}

static int run(int count, char **arguments)
{
	struct selection selection = { 0 };
	const char *json = NULL;
	const struct flag flags[] = {
		SELECTION_FLAGS(selection),
		{ "json", 0, NULL, "print JSON", &json },
		{ 0 },
	};
	char **operands = command_parse(&threads_command, flags, count, arguments, false);
	struct profile profile;

	load_detail_only(&profile, &threads_command, operands, selection, false);
	SORT(profile.threads, compare_threads);
	if (json)
		print_json(&profile);
	else
		print_text(&profile);
	explain_losses(&profile);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command threads_command = {
	"threads",
	"[OPTION...] [DIR|FILE...]",
	"Show each thread's time running, waiting for a CPU and blocked",
	"  gmon threads\n  gmon threads --process server --json\n",
	run,
};
