#include "base/process/settings.h"

#include <sys/auxv.h>

#include "base/os/clock.h"
#include "base/os/sys.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "base/util/text.h"
#include "format/control.h"
#include "format/crc32.h"
#include "format/parse.h"
#include "format/run.h"
#include "format/setting.h"

#define SHORTEST_INTERVAL NS_PER_MS

struct settings settings;

/* NAME's value, or NULL if it is unset or blank. */
static const char *typed_for(const char *name)
{
	const char *typed = process_variable(name);

	return typed && !parse_is_blank(typed) ? typed : NULL;
}

/* USUAL is the default, as it would be typed. */
static int64_t read_setting(enum setting setting, const char *usual)
{
	const char *typed = typed_for(setting_name(setting));
	int64_t value = 0;

	setting_parse(setting, usual, &value);

	const char *problem = typed ? setting_parse(setting, typed, &value) : NULL;

	if (problem)
		message_say("%s=%s %s; using %s", setting_name(setting), typed, problem, usual);
	return value;
}

static void read_rate_and_source(void)
{
	char buffer[24];
	struct text usual = TEXT_IN(buffer);
	int64_t tick_rate = (NS_PER_SECOND + settings.tick_ns / 2) / settings.tick_ns;

	text_add(&usual, "%ld", tick_rate);

	int64_t source = read_setting(SETTING_SOURCE, "auto");
	int64_t rate = read_setting(SETTING_HZ, usual.string);

	if (source == SOURCE_TIMER && rate > tick_rate) {
		message_say("GMON_HZ=%ld is more than GMON_SOURCE=timer can give; using %ld", rate,
			    tick_rate);
		rate = tick_rate;
	}
	settings.rate = rate;
	settings.period_ns = rate == tick_rate ? settings.tick_ns : NS_PER_SECOND / rate;
	settings.timer_only = source == SOURCE_TIMER;
	settings.use_perf = source == SOURCE_PERF || rate > tick_rate;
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

bool settings_ask_for_timing(void)
{
	return typed_for("GMON_LATENCY") && !getauxval(AT_SECURE);
}

bool settings_is_detail_base(const char *path)
{
	struct stat status;

	return sys_stat(path, &status, 0) == 0 && status.st_ino == settings.detail_base.inode &&
	       status.st_dev == settings.detail_base.device;
}

static void read_run(const struct text *directory)
{
	const char *next = typed_for(RUN_VARIABLE);
	struct text link = TEXT_IN(settings.detail_base.link);
	uint64_t run[RUN_FIELDS] = { 0 };

	for (size_t i = 0; next && i < RUN_FIELDS; i++) {
		run[i] = text_take_number(&next, 10);
		next += *next == ':';
	}
	if (!run[RUN_ID] || directory->string[0] != '/' ||
	    run[RUN_PATH_CHECKSUM] !=
		    crc32_of((const uint8_t *)directory->string, directory->length))
		return;
	settings.run_id = run[RUN_ID];
	settings.detail_base.length =
		(size_t)(text_base_name(directory->string) - directory->string) - 1;
	settings.detail_base.device = run[RUN_PARENT_DEVICE];
	settings.detail_base.inode = run[RUN_PARENT_INODE];
	text_add(&link, "/proc/%lu/fd/%lu", run[RUN_PID], run[RUN_PARENT_FD]);
}

static void read_detail(void)
{
	const char *typed = typed_detail_directory();
	struct text directory = TEXT_IN(settings.detail_directory);

	if (!typed)
		return;

	size_t length = parse_trim(&typed);

	/* Workers that change directory still belong to one run. */
	if (typed[0] != '/' && process.starting_directory[0]) {
		struct stat here;

		sys_stat("", &here, AT_EMPTY_PATH);
		text_add(&directory, "%s/", process.starting_directory);
		settings.detail_base.length = directory.length - 1;
		settings.detail_base.device = here.st_dev;
		settings.detail_base.inode = here.st_ino;
	}
	while (length > 1 && typed[length - 1] == '/')
		length--;
	text_add_bytes(&directory, typed, length);
	settings.detail = !directory.cut_short;
	if (directory.cut_short)
		message_say("GMON_DETAIL is too long for a path; using no detail file");
	read_run(&directory);
}

static void read_part_of_run(void)
{
	const char *started = typed_for(CONTROL_RUN_VARIABLE);

	settings.run_started_at =
		started ? (int64_t)(text_take_number(&started, 10) & INT64_MAX) : 0;
	settings.starts_paused = read_setting(SETTING_PAUSED, "off");
	settings.delay_ns = read_setting(SETTING_DELAY, "0");
	settings.duration_ns = read_setting(SETTING_DURATION, "0");
}

void settings_read(void)
{
	settings.tick_ns = clock_tick();
	read_rate_and_source();
	settings.interval_ns = read_setting(SETTING_INTERVAL, "off");
	if (settings.interval_ns && settings.interval_ns < SHORTEST_INTERVAL)
		settings.interval_ns = SHORTEST_INTERVAL;
	settings.max_overhead = read_setting(SETTING_MAX_OVERHEAD, "10");
	settings.kernel_time = read_setting(SETTING_KERNEL_TIME, "auto");
	if (read_setting(SETTING_SECCOMP, "avoid"))
		sys_trust_unknown_filters();
	read_detail();
	if (settings.detail)
		read_part_of_run();
	settings.sched = read_setting(SETTING_SCHED, "off") && settings.detail;
	settings.wall_clock = read_setting(SETTING_CLOCK, "cpu");
	settings.drop_outside = read_setting(SETTING_OUTSIDE, "caller");
	settings.verbose = read_setting(SETTING_VERBOSE, "off");
}
