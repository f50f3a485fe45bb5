/* A comparison as JSON.  With several runs a side, each figure is their mean. */
#include "tool/diff/kernel_change.h"
#include "tool/diff/waits_change.h"
#include "tool/diff/words.h"

/* A double would round a count of over 15 digits, so one that all runs share is given whole. */
static void put_calls(struct json *json, const char *key, const struct comparison *comparison,
		      const struct change *change, enum side side)
{
	if (change->calls[side].squares == 0)
		json_count(json, key,
			   change->by_run[side == BEFORE ? 0 : comparison->runs.count - 1].calls);
	else
		json_number(json, key, change->calls[side].mean);
}

static void put_side(struct json *json, const struct comparison *comparison,
		     const struct change *change, enum side side)
{
	static const char *const keys[SIDES][5] = {
		[BEFORE] = { "self_seconds_before", "self_error_seconds_before",
			     "total_seconds_before", "total_error_seconds_before", "calls_before" },
		[AFTER] = { "self_seconds_after", "self_error_seconds_after", "total_seconds_after",
			    "total_error_seconds_after", "calls_after" },
	};
	bool has_totals = comparison->has_totals || change == &comparison->whole;

	json_number(json, keys[side][0], change->self[side].mean);
	report_put_estimate(json, keys[side][1],
			    noise_half_width(change->self[side], change->self[!side]), true);
	json_number_or_null(json, keys[side][2], change->time[side].mean, has_totals);
	report_put_estimate(json, keys[side][3],
			    noise_half_width(change->time[side], change->time[!side]), has_totals);
	put_calls(json, keys[side][4], comparison, change, side);
}

static void put_figures(struct json *json, const struct comparison *comparison,
			const struct change *change)
{
	put_side(json, comparison, change, BEFORE);
	put_side(json, comparison, change, AFTER);
	kernel_change_put_json(json, comparison, change);
	json_text(json, "verdict", verdict_words[change->verdict]);
	json_text(json, "follows", change->follows);
	json_switch(json, "unreliable", change->is_unreliable);
	json_open(json, "over_limits", '[');
	if (change->calls_standing == OVER_LIMIT)
		json_text(json, NULL, "calls");
	if (change->time_standing == OVER_LIMIT)
		json_text(json, NULL, "time");
	json_close(json, ']');
}

static void put_function(struct json *json, const struct comparison *comparison,
			 const struct change *change)
{
	json_text(json, "name", change->name);
	json_text(json, "display", change->display);
	json_text(json, "module", change->module->path);
	json_text(json, "file", change->file);
	json_switch(json, "inlined", change->has_inlined_part);
	put_figures(json, comparison, change);
	json_switch(json, "self_changed", change->has_self_changed);
	report_put_estimate(json, "from_calls_seconds", change->from_calls.value, change->has_cost);
	report_put_estimate(json, "from_calls_error_seconds", change->from_calls.error,
			    change->has_cost);
	report_put_estimate(json, "from_cost_seconds", change->from_cost.value, change->has_cost);
	report_put_estimate(json, "from_cost_error_seconds", change->from_cost.error,
			    change->has_cost);
}

static void put_gate(struct json *json, const struct comparison *comparison)
{
	static const char *const verdicts[] = { [GATE_PASSED] = "passed",
						[GATE_FAILED] = "failed",
						[GATE_UNDECIDED] = "undecided",
						[GATE_NOT_JUDGED] = "not judged" };
	struct gate gate = diff_gate((struct printer){ .comparison = comparison }, SIZE_MAX);
	size_t needed =
		comparison->gate.outcome == GATE_UNDECIDED ? diff_runs_needed(comparison) : 0;

	json_open(json, "gate", '{');
	json_text(json, "verdict", verdicts[comparison->gate.outcome]);
	json_text(json, "reason", gate.reason);
	JSON_EACH(json, "failures", failure, gate.failures)
		json_text(json, NULL, *failure);
	json_number_or_null(json, "runs_needed", (double)needed, needed > 0);
	json_close(json, '}');
	free(gate.reason);
	strings_free(&gate.failures);
}

void diff_print_json(const struct comparison *comparison)
{
	const struct series *time = comparison->whole.time;
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_text(&json, "clock", comparison->is_wall_clock ? "wall" : "cpu");
	json_count(&json, "runs_before", comparison->run_counts[BEFORE]);
	json_count(&json, "runs_after", comparison->run_counts[AFTER]);
	report_put_estimate(&json, "run_to_run_noise",
			    noise_between_runs(time[BEFORE], time[AFTER]),
			    comparison->runs.count > SIDES);
	json_open(&json, "whole", '{');
	put_figures(&json, comparison, &comparison->whole);
	json_close(&json, '}');
	if (diff_has_limits(comparison))
		put_gate(&json, comparison);
	diff_put_percentiles(&json, comparison);
	waits_change_put_json(&json, comparison);
	report_put_warnings(&json, &comparison->warnings);
	JSON_EACH_OBJECT(&json, "functions", change, comparison->changes)
		put_function(&json, comparison, change);
	json_close(&json, '}');
}
