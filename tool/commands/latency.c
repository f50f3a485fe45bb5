/* gmon latency: its options. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/figures/explain.h"
#include "tool/figures/summary.h"
#include "tool/latency/latency.h"
#include "tool/load/load.h"
#include "tool/util/say.h"

enum { USUAL_SLOW_CALLS = 10 };

/* A copy of those that PATTERNS takes, which shares what they point to. */
static timing_list choose(const struct profile *profile, const timing_list *all,
			  const char *patterns)
{
	timing_list chosen = { 0 };
	char *names = copy_string(NULL, 0);

	EACH(timing, *all) {
		if (latency_is_named(profile, timing, patterns))
			PUSH(chosen, *timing);
		append_string(&names, ", ", "%s", latency_name(profile, timing));
	}
	if (chosen.count == 0)
		fail("nothing that was timed matches '%s'; the profile has %s", patterns, names);
	free(names);
	return chosen;
}

static void say_what_is_amiss(const struct profile *profile, const timing_list *timings)
{
	explain_losses(profile);
	EACH(timing, *timings) {
		if (timing->stray_ends)
			say("gmon_span_end(\"%s\") came %" PRIu64 " time%s with no such span open "
			    "in its thread",
			    timing->label ? timing->label : "", timing->stray_ends,
			    timing->stray_ends == 1 ? "" : "s");
		if (timing->label && timing->unfinished)
			say("gmon_span_begin(\"%s\") came %" PRIu64
			    " time%s with no end in its thread",
			    timing->label, timing->unfinished, timing->unfinished == 1 ? "" : "s");
	}
}

static int run(int count, char **arguments)
{
	struct selection selection = { 0 };
	struct load_options options = { KEEP_EVENTS, .needs_detail = "latency" };
	const char *patterns = NULL, *slowest = NULL, *json = NULL, *part = NULL;
	const struct flag flags[] = {
		{ "function", 'f', "NAMES", "only these functions or labels", &patterns },
		{ "process", 'p', "NAME|PID", "only these processes", &selection.process },
		{ "slowest", 'n', "N", "show N slow calls of each (default 10, at most 32)",
		  &slowest },
		{ "json", 0, NULL, "print JSON", &json },
		NAMING_FLAGS(options),
		DEBUG_DIRECTORY_FLAG,
		{ "thread", 't', "", NULL, &part },
		{ "from", 0, "", NULL, &part },
		{ "to", 0, "", NULL, &part },
		{ "between", 0, "", NULL, &part },
		{ 0 },
	};
	char **operands = command_parse(&latency_command, flags, count, arguments, false);
	size_t shown = (size_t)command_number(&latency_command, "slowest", slowest,
					      json ? UINT16_MAX : USUAL_SLOW_CALLS);
	struct profile profile;

	if (part)
		command_misused(
			&latency_command,
			"percentiles are kept for all threads and the whole run.  Each slow call "
			"shows its thread and range, which 'gmon report' takes.  To time part of a "
			"run, use 'gmon run --delay' and --duration; for one thread, give it a "
			"span of its own");
	if (*operands && !strpbrk(*operands, "/.*?[") && access(*operands, F_OK) != 0)
		fail("there is no profile named %s; to choose a function, use -f %s", *operands,
		     *operands);
	load_profile(&profile, operands, selection, options);
	summary_resolve(&profile);

	timing_list all = latency_explain(&profile);

	if (all.count == 0) {
		explain_losses(&profile);
		fail("no calls were timed; use 'gmon run --latency FUNCTIONS', or call "
		     "gmon_span_begin() in the program");
	}

	timing_list timings = choose(&profile, &all, patterns);

	say_what_is_amiss(&profile, &timings);
	if (json) {
		struct json out = { .out = stdout };

		json_open(&out, NULL, '{');
		latency_put_json(&out, &profile, &timings, shown);
		json_close(&out, '}');
	} else {
		latency_print(&profile, &timings, shown);
	}
	free(timings.items);
	latency_free(&all);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command latency_command = {
	"latency",
	"[OPTION...] [DIR|FILE...]",
	"Show how long timed calls took, and why the slowest were slow",
	"  gmon run --latency handle -- ./app && gmon latency\n"
	"  gmon latency -f handle -n 3\n",
	run,
};
