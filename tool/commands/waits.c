/* gmon waits: its options. */
#include "tool/commands/commands.h"
#include "tool/figures/explain.h"
#include "tool/figures/summary.h"
#include "tool/load/load.h"
#include "tool/waits/gain.h"

enum { USUAL_ROWS = 5 };

static int run(int count, char **arguments)
{
	struct selection selection = { 0 };
	struct load_options options = { .needs_detail = "waits", .time_detail = KEEP_SLICES };
	const char *limit = NULL, *all = NULL, *as_json = NULL;
	const struct flag flags[] = {
		SELECTION_FLAGS(selection),
		RANGE_FLAGS(selection.range),
		{ "limit", 'n', "N",
		  "show N objects of each group, waiters and holders (default 5)", &limit },
		{ "all", 'a', NULL, "show all of them", &all },
		{ "json", 0, NULL, "print JSON", &as_json },
		NAMING_FLAGS(options),
		DEBUG_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&waits_command, flags, count, arguments, false);
	size_t most = (size_t)command_number(&waits_command, "limit", limit, USUAL_ROWS);
	struct profile profile;

	load_profile(&profile, operands, selection, options);
	if (!profile.waits.are_recorded)
		fail("this profile has no waits; record it with 'gmon run --waits', which needs a "
		     "dynamically linked program");
	summary_resolve(&profile);

	struct waits waits = waits_sum(&profile);
	struct json json = { .out = stdout };

	waits_estimate_gains(&waits);
	explain_losses(&profile);
	if (as_json) {
		JSON_WITHIN(&json, NULL, '{', '}', in_all)
		waits_put_json(&json, &waits);
	} else {
		waits_print(&waits, all ? SIZE_MAX : most);
	}
	waits_free(&waits);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command waits_command = {
	"waits",
	"[OPTION...] [DIR|FILE...]",
	"Show the locks and other objects that threads waited for, and who held them",
	"  gmon run --waits -- ./app && gmon waits\n"
	"  gmon waits --thread 'worker*' --from 10\n",
	run,
};
