/* One self-contained page: the files in page/, around the profile as JSON. */
#include "tool/export/export.h"
#include "tool/sched/timeline.h"
#include "tool/util/json.h"

/* From page/embed.S. */
extern const char page_head[], page_style[], page_body[], page_script[];

static void put_names(struct json *json, const struct profile *profile)
{
	json_open(json, "modules", '[');
	EACH(module, profile->modules)
		json_text(json, NULL, module->name);
	json_close(json, ']');
	json_open(json, "functions", '[');
	EACH(function, profile->functions) {
		json_open(json, NULL, '[');
		json_text(json, NULL, function->display);
		json_count(json, NULL, function->module);
		json_switch(json, NULL, function->is_inlined);
		json_close(json, ']');
	}
	json_close(json, ']');
	json_open(json, "threads", '[');
	EACH(thread, profile->threads) {
		json_open(json, NULL, '{');
		json_text(json, "name", thread->name);
		json_count(json, "tid", thread->numbers[THREAD_TID]);
		json_switch(json, "selected", thread->is_selected);
		json_switch(json, "sampled", timeline_is_sampled(thread));
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_notes(struct json *json, const struct profile *profile)
{
	json_open(json, "notes", '[');
	if (profile->has_waiting)
		json_text(json, NULL, "Times include waiting.");
	if (profile->is_plain)
		json_text(json, NULL, "A gmon.out has no call stacks, and so no total times.");
	EACH(warning, profile->name_warnings)
		json_text(json, NULL, warning->message);
	EACH(process, profile->processes) {
		if (!process->is_selected)
			continue;
		EACH(loss, process->losses) {
			char *note =
				format_string("%s: %llu %s", process->name,
					      (unsigned long long)loss->count, loss->description);

			json_text(json, NULL, note);
			free(note);
		}
	}
	json_close(json, ']');
}

/* These are flat, for size: parent plus one, and function; thread, node and seconds. */
static void put_tree(struct json *json, const struct profile *profile,
		     const struct summary *summary)
{
	json_open(json, "nodes", '[');
	EACH(node, summary->nodes) {
		json_count(json, NULL, (uint32_t)(node->parent + 1));
		json_count(json, NULL, node->function);
	}
	json_close(json, ']');
	json_open(json, "samples", '[');
	EACH(sample, profile->samples) {
		json_count(json, NULL, sample->thread);
		json_count(json, NULL, summary->node_of_frame[sample->frame]);
		json_number(json, NULL, sample->seconds);
	}
	json_close(json, ']');
}

/* Thread, function and count. */
static void put_calls(struct json *json, const struct profile *profile)
{
	struct index pairs = { 0 };
	uint64_t *counts = allocate(profile->arcs.count, sizeof *counts);

	EACH(arc, profile->arcs)
		counts[index_add(&pairs, arc->thread, arc->callee.function)] += arc->count;
	json_open(json, "calls", '[');
	EACH(pair, pairs.keys) {
		json_count(json, NULL, pair->a);
		json_count(json, NULL, pair->b);
		json_count(json, NULL, counts[pair - pairs.keys.items]);
	}
	json_close(json, ']');
	index_free(&pairs);
	free(counts);
}

/* For each slice, in microseconds: the gap before it, its length, and twice its CPU plus preempted.
 */
static void put_track(struct json *json, const struct timeline *timeline, uint32_t thread,
		      size_t *next)
{
	uint64_t clock = 0;

	json_open(json, NULL, '{');
	json_open(json, "slices", '[');
	for (; *next < timeline->slices.count && timeline->slices.items[*next].thread == thread;
	     ++*next) {
		const struct slice *slice = &timeline->slices.items[*next];
		uint64_t start = slice->start / 1000 > clock ? slice->start / 1000 : clock;
		uint64_t end = slice->end / 1000 > start ? slice->end / 1000 : start;

		json_count(json, NULL, start - clock);
		json_count(json, NULL, end - start);
		json_count(json, NULL,
			   2 * (uint64_t)slice->cpu + (slice->ended_by == EVENT_PREEMPTED));
		clock = end;
	}
	json_close(json, ']');
	json_open(json, "marks", '[');
	EACH(mark, timeline->profile->threads.items[thread].marks) {
		json_count(json, NULL, (mark->time - timeline->origin) / 1000);
		json_text(json, NULL, mark->label);
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_timeline(struct json *json, struct profile *profile)
{
	struct timeline timeline = timeline_make(profile);
	size_t next = 0;

	json_count(json, "length", timeline.length / 1000 + 1);
	json_open(json, "tracks", '[');
	for (uint32_t i = 0; i < profile->threads.count; i++)
		put_track(json, &timeline, i, &next);
	json_close(json, ']');
	timeline_free(&timeline);
}

void export_html(FILE *out, struct profile *profile, const struct summary *summary)
{
	struct json json = { .out = out };

	fprintf(out, "%s<style>\n%s</style>\n%s<script type=\"application/json\" id=\"profile\">\n",
		page_head, page_style, page_body);
	json_open(&json, NULL, '{');
	json_text(&json, "command", profile_first_process(profile)->command);
	json_count(&json, "rate", profile->rate);
	json_switch(&json, "hasStacks", !profile->is_plain);
	put_notes(&json, profile);
	put_names(&json, profile);
	put_tree(&json, profile, summary);
	put_calls(&json, profile);
	if (timeline_has_log(profile))
		put_timeline(&json, profile);
	json_close(&json, '}');
	fprintf(out, "</script>\n<script>\n%s</script>\n", page_script);
}
