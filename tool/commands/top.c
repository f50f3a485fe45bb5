/* gmon top: what running processes are doing now. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tool/attach/access.h"
#include "tool/commands/commands.h"
#include "tool/control/live.h"
#include "tool/control/requests.h"
#include "tool/control/screen.h"
#include "tool/load/load.h"
#include "tool/util/clock.h"
#include "tool/util/duration.h"

#define SHORTEST_INTERVAL 0.1
#define LONGEST_INTERVAL 86400

/* The summary, two headings, the keys, and an empty line before each but the first. */
enum { LINES_AROUND_TABLES = 7, USUAL_ROWS = 20 };

/* In the order of enum sort_key.  Each one's first letter is its key. */
static const char *const sort_words[] = { "self", "total", "calls", NULL };

struct top {
	struct listeners listeners;
	struct attachment attachment; /* in their place, if it has a rate */
	struct live live;
	const char *patterns, *json;
	char *own_directory, *own_patterns;
	double interval;
	size_t rows, shown;
	bool has_screen;
};

static double seconds_now(void)
{
	return (double)clock_ns(CLOCK_MONOTONIC) / 1e9;
}

/* Returns the descriptor that keeps other askers out. */
static int ask(struct top *top, enum control_command command)
{
	int fd = requests_open(&top->listeners);

	requests_make(fd, &top->listeners,
		      (struct request){ command, !top->patterns, .long_patience = 0.8 });
	return fd;
}

/* Threads get up to a third of the lines, and more if the functions leave them. */
static void draw(const struct top *top)
{
	const struct live *live = &top->live;
	size_t notes = live->notes.count < LIVE_MOST_NOTES ? live->notes.count : LIVE_MOST_NOTES;
	size_t lines = screen_clear(), taken = LINES_AROUND_TABLES + notes;
	size_t room = lines > taken + 3 ? lines - taken : 3;
	size_t functions = room - (live->threads.count < room / 3 ? live->threads.count : room / 3);

	functions = functions < top->rows ? functions : top->rows;
	functions = functions < live->functions.count ? functions : live->functions.count;
	if (top->shown == 0)
		printf("Waiting for the first %g s", top->interval);
	else
		live_print(live, functions, room - functions);
	printf("\nSorted by %s.  Keys: s self, t total, c calls, q quit", sort_words[live->key]);
	fflush(stdout);
}

static void show(const struct top *top)
{
	if (top->has_screen) {
		draw(top);
	} else if (top->json) {
		live_print_json(&top->live, top->rows);
	} else {
		if (top->shown > 1)
			putchar('\n');
		live_print(&top->live, top->rows, top->rows);
	}
	fflush(stdout);
}

/* Returns false if the user has had enough, or the attached process has ended. */
static bool wait_until(struct top *top, double moment)
{
	struct attachment *attachment = &top->attachment;

	for (double left; (left = moment - seconds_now()) > 0;) {
		int key = screen_wait(attachment->rate ? fmin(left, attachment_patience(attachment))
						       : left);

		if (key == SCREEN_INTERRUPTED || (key > 0 && tolower(key) == 'q'))
			return false;
		for (size_t i = 0; key > 0 && sort_words[i]; i++)
			if (tolower(key) == *sort_words[i])
				live_sort(&top->live, i);
		if (top->has_screen && key != SCREEN_NO_KEY)
			draw(top);
		if (attachment->rate && !attachment_step(attachment)) {
			screen_leave();
			say("the process has ended");
			return false;
		}
	}
	return true;
}

/* Each of these two returns false if there is nothing more to show. */
static bool read_listeners(struct top *top, double *due)
{
	/* A table that is late still leaves a moment to see a key. */
	*due = fmax(*due + top->interval, seconds_now() + 1e-3);
	if (!wait_until(top, *due))
		return false;
	listeners_find_again(&top->listeners, top->patterns);
	if (top->listeners.found.count == 0) {
		screen_leave();
		say("no process is recording into %s any more", top->listeners.typed);
		return false;
	}

	int fd = ask(top, CONTROL_VIEW);

	live_read(&top->live, &top->listeners, top->interval);
	close(fd);
	return true;
}

/* The rings can overflow while names are read, so an interval begins only after that. */
static bool read_attached(struct top *top)
{
	attachment_begin(&top->attachment);
	if (!wait_until(top, seconds_now() + top->interval))
		return false;
	attachment_end(&top->attachment);
	live_read_attached(&top->live, &top->attachment, top->interval);
	return true;
}

static void watch(struct top *top, size_t most_tables)
{
	if (!top->attachment.rate)
		close(ask(top, CONTROL_WATCH));
	if (top->has_screen) {
		screen_enter();
		draw(top);
	}
	for (double due = seconds_now();
	     (most_tables == 0 || top->shown < most_tables) && !ferror(stdout) &&
	     (top->attachment.rate ? read_attached(top) : read_listeners(top, &due));) {
		top->shown++;
		show(top);
	}
	screen_leave();
}

/* Pids, as pgrep lists them, join those of -p.  Returns the directory, or NULL. */
static const char *read_operands(struct top *top, char **operands)
{
	const char *directory = NULL;
	number_list pids = { 0 };

	top->own_patterns = format_string("%s", top->patterns ? top->patterns : "");
	for (char **operand = operands; *operand; operand++) {
		if (access(*operand, F_OK) != 0 && attachment_read_pids(*operand, &pids)) {
			append_string(&top->own_patterns, ",", "%s", *operand);
			top->patterns = top->own_patterns;
		} else if (directory) {
			command_misused(&top_command, "name only one directory");
		} else {
			directory = *operand;
		}
	}
	free(pids.items);
	return directory;
}

/* A pid needs no directory: either its process names one, or it is sampled from outside. */
static void find_processes(struct top *top, const char *directory)
{
	number_list pids = { 0 };
	const bool has_pids =
		!directory && top->patterns && attachment_read_pids(top->patterns, &pids);

	if (has_pids)
		directory = top->own_directory = access_recording_directory(*pids.items);
	if (has_pids && !directory)
		attachment_open(&top->attachment, &pids, USUAL_ATTACH_RATE);
	else
		top->listeners = listeners_find(
			directory && (!has_pids || *directory == '/') ? directory : USUAL_DIRECTORY,
			top->patterns);
	free(pids.items);
}

static int run(int count, char **arguments)
{
	struct top top = { 0 };
	struct load_options options = { .time_detail = KEEP_SLICES, .is_running = true };
	const char *interval = "1", *tables = NULL, *rows = NULL, *sort = "self";
	const struct flag flags[] = {
		{ "interval", 'i', "SECONDS", "between tables (default 1)", &interval },
		{ "iterations", 'n', "N", "stop after this many tables", &tables },
		{ "process", 'p', "NAME|PID", "only these processes; a pid can be any process's",
		  &top.patterns },
		{ "sort", 0, "self|total|calls", "the order of the functions", &sort },
		{ "limit", 0, "N", "at most this many functions; 0 for all", &rows },
		{ "json", 0, NULL, "print a JSON object for each interval", &top.json },
		NAMING_FLAGS(options),
		DEBUG_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&top_command, flags, count, arguments, false);
	size_t most_tables = (size_t)command_number(&top_command, "iterations", tables, 0);
	const char *terminal = getenv("TERM");

	top.has_screen = !top.json && !most_tables && isatty(STDOUT_FILENO) && terminal &&
			 strcmp(terminal, "dumb") != 0;
	top.rows = (size_t)command_number(&top_command, "limit", rows,
					  top.has_screen || top.json ? 0 : USUAL_ROWS);
	top.rows = top.rows ? top.rows : SIZE_MAX;
	top.live.key = command_choice(&top_command, "sort", sort, sort_words);
	top.interval = duration_read(&top_command, "interval", interval, false);
	if (top.interval < SHORTEST_INTERVAL || top.interval > LONGEST_INTERVAL)
		command_misused(&top_command, "--interval %s is not from 0.1 s to a day", interval);
	find_processes(&top, read_operands(&top, operands));
	profile_start(&top.live.profile, options);
	screen_catch_signals();
	watch(&top, most_tables);
	live_free(&top.live);
	listeners_free(&top.listeners);
	events_stop(&top.attachment.events);
	attachment_close(&top.attachment);
	free(top.own_directory);
	free(top.own_patterns);
	return STATUS_OK;
}

const struct command top_command = {
	"top",
	"[OPTION...] [DIR]",
	"Show the hottest functions and the threads of a running program",
	"  gmon run -- ./server &\n  gmon top\n  gmon top -p 4242\n  gmon top --interval 10 "
	"--iterations 6 >top.log\n",
	run,
};
