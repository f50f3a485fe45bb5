/* The data of a comparison's page, as diff/comparison.js describes it. */
#include <math.h>

#include "tool/diff/kernel_change.h"
#include "tool/diff/words.h"
#include "tool/page/document.h"
#include "tool/page/page.h"

static const char *const side_words[] = { [BEFORE] = "before", [AFTER] = "after" };

/* A side's figure is the mean of its runs'. */
struct means {
	double of[SIDES];
};

/* The stacks or the arcs of all runs, by the changes that their functions belong to. */
struct merged {
	struct index keys;
	LIST(struct means) means;
};

static uint32_t merged_add(struct merged *merged, uint32_t first, uint32_t second)
{
	uint32_t position = index_add(&merged->keys, first, second);

	if (position == merged->means.count)
		PUSH(merged->means, (struct means){ 0 });
	return position;
}

/* Frees MERGED.  FIRST and SECOND name the parts of its keys. */
static void put_merged(struct json *json, const char *key, struct merged *merged, const char *first,
		       const char *second)
{
	json_open(json, key, '{');
	PUT_COLUMN(json, first, document_put_position, row, merged->keys.keys, (uint32_t)row->a);
	PUT_COLUMN(json, second, json_count, row, merged->keys.keys, row->b);
	for (int side = 0; side < SIDES; side++)
		PUT_COLUMN(json, side_words[side], json_number, row, merged->means, row->of[side]);
	json_close(json, '}');
	index_free(&merged->keys);
	free(merged->means.items);
}

static void put_stacks_and_arcs(struct json *json, const struct comparison *comparison)
{
	struct merged nodes = { 0 }, arcs = { 0 };

	EACH(run, comparison->runs) {
		const struct profile *profile = &run->profile;
		const uint32_t *changes = run->change_of_function;
		double weight = 1 / (double)comparison->run_counts[run->side];
		uint32_t *node_of_frame = allocate(profile->frames.count, sizeof *node_of_frame);

		for (size_t i = 0; i < profile->frames.count; i++) {
			const struct frame *frame = AT(profile->frames, i);

			node_of_frame[i] = merged_add(
				&nodes, frame->caller == NONE ? NONE : node_of_frame[frame->caller],
				changes[frame->at.function]);
		}
		EACH(sample, profile->samples)
			AT(nodes.means, node_of_frame[sample->frame])->of[run->side] +=
				weight * sample->seconds;
		EACH(arc, profile->arcs) {
			/* As in the table, a count that may be short is not compared. */
			if (!arc->import &&
			    exactness_of(profile, arc->callee.function) != CALLS_EXACT)
				continue;

			uint32_t position = merged_add(&arcs, changes[arc->caller.function],
						       changes[arc->callee.function]);

			AT(arcs.means, position)->of[run->side] += weight * (double)arc->count;
		}
		free(node_of_frame);
	}
	put_merged(json, "nodes", &nodes, "parent", "fn");
	put_merged(json, "arcs", &arcs, "caller", "callee");
}

/* Stacks go through changes that were not chosen too, and only the runs still know their names. */
static void put_functions(struct json *json, const struct comparison *comparison)
{
	struct named {
		struct function function;
		const struct module *module;
		bool is_unreliable;
	};
	LIST(struct named) all = { 0 };

	EACH(run, comparison->runs) {
		for (uint32_t i = 0; i < run->profile.functions.count; i++) {
			while (all.count <= run->change_of_function[i])
				PUSH(all, (struct named){ 0 });
			*AT(all, run->change_of_function[i]) =
				(struct named){ *AT(run->profile.functions, i),
						module_of(&run->profile, i), false };
		}
	}
	EACH(change, comparison->changes) {
		AT(all, change->number)->function.display = change->display;
		AT(all, change->number)->function.is_inlined = change->has_inlined_part;
		AT(all, change->number)->is_unreliable = change->is_unreliable;
	}
	JSON_EACH_OBJECT(json, "functions", named, all) {
		document_put_function(json, &named->function, named->module,
				      named->module->is_executable);
		if (named->is_unreliable)
			json_switch(json, "isUnreliable", true);
	}
	free(all.items);
}

/* Frees TEXT. */
static void put_cell(struct json *json, const char *key, double value, char *text)
{
	json_open(json, key, '{');
	json_number(json, "value", value);
	document_put_words(json, "text", text);
	json_close(json, '}');
}

static void put_difference(struct json *json, const char *key, struct estimate change,
			   bool is_shown)
{
	put_cell(json, key, is_shown ? change.value : 0,
		 is_shown ? diff_change_text(change) : NULL);
}

static void put_pair(struct json *json, const char *key, const struct series sides[SIDES],
		     struct estimate change, bool is_change_shown)
{
	json_open(json, key, '{');
	for (int side = 0; side < SIDES; side++)
		put_cell(json, side_words[side], sides[side].mean, diff_mean_text(sides, side));
	put_difference(json, "change", change, is_change_shown);
	json_close(json, '}');
}

static void put_change(struct json *json, struct printer printer, const struct change *change)
{
	char *calls = diff_calls_text(printer, change);

	json_count(json, "fn", change->number);
	put_pair(json, "self", change->self, change->self_change, change->has_self_changed);
	put_pair(json, "time", change->time, change->time_change, true);
	for (int side = 0; side < SIDES; side++)
		put_cell(json, side_words[side], change->time[side].mean,
			 diff_time_cell(change, side));
	if (calls) {
		json_open(json, "calls", '{');
		for (int side = 0; side < SIDES; side++)
			json_number(json, side_words[side], change->calls[side].mean);
		document_put_words(json, "change", calls);
		json_close(json, '}');
	}
	put_difference(json, "fromCalls", change->from_calls, diff_is_split(change));
	put_difference(json, "fromCost", change->from_cost, diff_is_split(change));
	document_put_words(json, "kernel",
			   kernel_change_text(printer.comparison, change, PART_KERNEL));
	document_put_words(json, "faults",
			   kernel_change_text(printer.comparison, change, PART_FAULTS));
	json_text(json, "verdict", diff_verdict_text(change));
	json_switch(json, "isRoot", change->is_root);
}

static void put_overview(struct json *json, struct printer printer)
{
	const struct comparison *comparison = printer.comparison;

	for (int side = 0; side < SIDES; side++)
		document_put_words(json, side_words[side], diff_side_text(printer, side));
	document_put_sentences(json, "whole", diff_whole_sentences(printer));
	document_put_sentences(json, "runs", diff_runs_sentences(printer));
	json_text(json, "verdict", diff_verdict_text(&comparison->whole));
	if (!diff_has_limits(comparison))
		return;

	struct gate gate = diff_gate(printer, SIZE_MAX);

	json_open(json, "gate", '{');
	json_text(json, "outcome", gate.outcome);
	document_put_words(json, "reason", gate.reason);
	document_put_sentences(json, "failures", gate.failures);
	json_close(json, '}');
}

static void put_setting(struct json *json, const struct comparison *comparison)
{
	const struct series *time = comparison->whole.time;
	double sample = 0;

	EACH(run, comparison->runs)
		sample = fmax(sample,
			      interval_sample_seconds(run->time, run->time, run->profile.rate) /
				      (double)comparison->run_counts[run->side]);
	json_open(json, "selection", '[');
	document_put_selection(json, comparison->selection);
	document_put_option(json, "--module", comparison->modules);
	document_put_option(json, "--function", comparison->functions);
	json_close(json, ']');
	json_switch(json, "hasStacks", comparison->has_totals);
	json_switch(json, "hasCalls", comparison->has_calls);
	json_switch(json, "showsAll", comparison->shows_unchanged);
	json_number(json, "noise",
		    comparison->runs.count > SIDES ? noise_between_runs(time[BEFORE], time[AFTER])
						   : ASSUMED_NOISE);
	json_number(json, "sample", sample);
}

void page_write_comparison(FILE *out, const struct comparison *comparison)
{
	struct json json = { .out = out };
	struct printer printer = { comparison, .as_page = true };

	document_begin(out);
	json_open(&json, NULL, '{');
	put_setting(&json, comparison);
	document_put_warnings(&json, &comparison->warnings);
	put_functions(&json, comparison);
	put_overview(&json, printer);
	JSON_EACH_OBJECT(&json, "changes", change, comparison->changes)
		put_change(&json, printer, change);
	put_stacks_and_arcs(&json, comparison);
	json_close(&json, '}');
	document_end(out, "tool/page/diff/main.js");
}
