#include "base/process/settings.h"

#include <sys/auxv.h>

#include "base/os/clock.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "base/util/parse.h"
#include "base/util/text.h"
#include "format/control.h"

enum { HIGHEST_RATE = 20000, USUAL_MAX_OVERHEAD = 10 };

#define SHORTEST_INTERVAL NS_PER_MS

struct settings settings;

/* NAME's value, or NULL if it is unset or blank. */
static const char *typed_for(const char *name)
{
	const char *typed = process_variable(name);

	return typed && !parse_is_blank(typed) ? typed : NULL;
}

static bool read_switch(const char *name)
{
	const char *typed = typed_for(name);
	bool on = false;

	if (typed && !parse_switch(typed, &on))
		message_say("%s=%s is neither on (1, yes) nor off (0, no); using off", name, typed);
	return on;
}

/* The first of WORDS is the default. */
static int read_choice(const char *name, const char *const words[])
{
	const char *typed = typed_for(name);
	int choice = typed ? parse_choice(typed, words) : 0;

	if (choice >= 0)
		return choice;

	char buffer[64];
	struct text list = TEXT_IN(buffer);

	for (int i = 0; words[i]; i++)
		text_add(&list, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
	message_say("%s=%s is not %s; using %s", name, typed, list.string, words[0]);
	return 0;
}

static void read_rate_and_source(void)
{
	enum { AUTO, TIMER, PERF };
	static const char *const sources[] = { "auto", "timer", "perf", NULL };
	const char *typed = typed_for("GMON_HZ");
	int source = read_choice("GMON_SOURCE", sources);
	int64_t tick_rate = (NS_PER_SECOND + settings.tick_ns / 2) / settings.tick_ns;
	int64_t rate = tick_rate;

	if (typed && parse_is_ambiguous(typed)) {
		message_say("GMON_HZ=%s is ambiguous: the mark may be a decimal point or may "
			    "separate thousands; write the number without it; using %ld",
			    typed, tick_rate);
	} else if (typed && (!parse_rate(typed, &rate) || rate < 1 || rate > HIGHEST_RATE)) {
		message_say("GMON_HZ=%s is not a number from 1 to %d; using %ld", typed,
			    HIGHEST_RATE, tick_rate);
		rate = tick_rate;
	}
	if (source == TIMER && rate > tick_rate) {
		message_say("GMON_HZ=%s is more than GMON_SOURCE=timer can give; using %ld", typed,
			    tick_rate);
		rate = tick_rate;
	}
	settings.rate = rate;
	settings.period_ns = rate == tick_rate ? settings.tick_ns : NS_PER_SECOND / rate;
	settings.timer_only = source == TIMER;
	settings.use_perf = source == PERF || rate > tick_rate;
}

static void read_interval(void)
{
	const char *typed = typed_for("GMON_INTERVAL");
	bool on = true;

	if (!typed || (parse_switch(typed, &on) && !on))
		return;
	if (!parse_duration(typed, &settings.interval_ns))
		message_say("GMON_INTERVAL=%s is not a time such as 10 or 0.5 (seconds); "
			    "using no snapshots",
			    typed);
	else if (settings.interval_ns && settings.interval_ns < SHORTEST_INTERVAL)
		settings.interval_ns = SHORTEST_INTERVAL;
}

static void read_max_overhead(void)
{
	const char *typed = typed_for("GMON_MAX_OVERHEAD");
	int64_t percent = USUAL_MAX_OVERHEAD;

	if (typed && (!parse_percentage(typed, &percent) || percent < 1 || percent > 100)) {
		message_say("GMON_MAX_OVERHEAD=%s is not a percentage from 1 to 100; using %d",
			    typed, USUAL_MAX_OVERHEAD);
		percent = USUAL_MAX_OVERHEAD;
	}
	settings.max_overhead = percent;
}

static void read_kernel_time(void)
{
	static const char *const automatic[] = { "auto", NULL };
	const char *typed = typed_for("GMON_KERNEL_TIME");
	bool on;

	if (!typed || parse_choice(typed, automatic) == 0)
		return;
	if (parse_switch(typed, &on))
		settings.kernel_time = on ? KERNEL_TIME_ALWAYS : KERNEL_TIME_NEVER;
	else
		message_say(
			"GMON_KERNEL_TIME=%s is not auto, on (1, yes) or off (0, no); using auto",
			typed);
}

/* The directory that GMON_DETAIL names, or NULL.  People also type it as a switch. */
static const char *typed_detail_directory(void)
{
	const char *typed = typed_for("GMON_DETAIL");
	bool on = false;

	if (typed && !parse_switch(typed, &on))
		return typed;
	/* The scheduler log has nowhere else to go. */
	if (!on && (typed = typed_for("GMON_SCHED")))
		parse_switch(typed, &on);
	return on ? "gmon.data" : NULL;
}

bool settings_ask_for_detail(void)
{
	return typed_detail_directory() && !getauxval(AT_SECURE);
}

const char *settings_counted_libraries(void)
{
	const char *typed = typed_for("GMON_COUNT");
	bool on;

	return typed && !parse_switch(typed, &on) ? typed : NULL;
}

bool settings_ask_for_counts(void)
{
	const char *typed = typed_for("GMON_COUNT");
	bool on = typed;

	if (typed)
		parse_switch(typed, &on);
	return on && !getauxval(AT_SECURE);
}

static void read_detail(void)
{
	const char *typed = typed_detail_directory();
	struct text directory = TEXT_IN(settings.detail_directory);

	if (!typed)
		return;

	size_t length = parse_trim(&typed);

	/* Workers that change directory still belong to one run. */
	if (typed[0] != '/' && process.starting_directory[0])
		text_add(&directory, "%s/", process.starting_directory);
	while (length > 1 && typed[length - 1] == '/')
		length--;
	text_add_bytes(&directory, typed, length);
	settings.detail = !directory.cut_short;
	if (directory.cut_short)
		message_say("GMON_DETAIL is too long for a path; using no detail file");
}

static int64_t read_duration(const char *name)
{
	const char *typed = typed_for(name);
	int64_t ns = 0;

	if (typed && !parse_duration(typed, &ns))
		message_say("%s=%s is not a time such as 10 or 0.5 (seconds); using none", name,
			    typed);
	return ns;
}

static void read_part_of_run(void)
{
	const char *started = typed_for(CONTROL_RUN_VARIABLE);

	settings.run_started_at =
		started ? (int64_t)(text_take_number(&started, 10) & INT64_MAX) : 0;
	settings.starts_paused = read_switch("GMON_PAUSED");
	settings.delay_ns = read_duration("GMON_DELAY");
	settings.duration_ns = read_duration("GMON_DURATION");
}

void settings_read(void)
{
	static const char *const clocks[] = { "cpu", "wall", NULL };
	static const char *const outsides[] = { "caller", "drop", NULL };
	static const char *const attitudes[] = { "avoid", "trust", NULL };

	settings.tick_ns = clock_tick();
	read_rate_and_source();
	read_interval();
	read_max_overhead();
	read_kernel_time();
	if (read_choice("GMON_SECCOMP", attitudes))
		sys_trust_unknown_filters();
	read_detail();
	if (settings.detail)
		read_part_of_run();
	settings.sched = read_switch("GMON_SCHED") && settings.detail;
	settings.wall_clock = read_choice("GMON_CLOCK", clocks);
	settings.drop_outside = read_choice("GMON_OUTSIDE", outsides);
	settings.verbose = read_switch("GMON_VERBOSE");
}
