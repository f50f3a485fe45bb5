/* The percentiles of timed calls, in words and in JSON. */
#include "tool/diff/words.h"

static char *from_to(const struct series sides[SIDES])
{
	char *before = latency_length(sides[BEFORE].mean),
	     *after = latency_length(sides[AFTER].mean);
	char *text = format_string("from %s to %s (%+.0f%%)", before, after,
				   100 * (sides[AFTER].mean / sides[BEFORE].mean - 1));

	free(before);
	free(after);
	return text;
}

char *diff_percentiles_sentence(struct printer printer, const struct timing_change *change)
{
	char *name = diff_quoted(printer, change->display), *figures = copy_string(NULL, 0);

	for (size_t i = 0; i < LATENCY_PERCENTILES && change->verdicts[i] != UNDECIDED; i++) {
		char *lengths = from_to(change->lengths[i]);

		append_string(&figures, "; ", "%s %s, %s", latency_percentiles[i].heading, lengths,
			      change->verdicts[i] == SAME ? "within noise"
							  : verdict_words[change->verdicts[i]]);
		free(lengths);
	}

	char *sentence = format_string("Calls of %s: %s.", name,
				       *figures ? figures
				       : change->is_missing[BEFORE] || change->is_missing[AFTER]
					       ? "not timed in every run"
					       : "too few to compare");

	free(name);
	free(figures);
	return sentence;
}

char *diff_p99_text(struct printer printer, const struct timing_change *change)
{
	char *name = diff_quoted(printer, change->display);
	char *lengths = from_to(change->lengths[LATENCY_P99]);
	char *text = format_string("%s: p99 went %s, over the limit of %g%%", name, lengths,
				   100 * printer.comparison->limits.p99);

	free(name);
	free(lengths);
	return text;
}

static void put_percentile(struct json *json, const struct timing_change *change, size_t which)
{
	const struct series *sides = change->lengths[which];
	bool is_compared = change->verdicts[which] != UNDECIDED;

	json_number(json, "percentile", 100 * latency_percentiles[which].share);
	json_number_or_null(json, "seconds_before", sides[BEFORE].mean / 1e9, sides[BEFORE].runs);
	json_number_or_null(json, "seconds_after", sides[AFTER].mean / 1e9, sides[AFTER].runs);
	json_text(json, "verdict", is_compared ? verdict_words[change->verdicts[which]] : NULL);
	json_switch(json, "over_limit", which == LATENCY_P99 && change->standing == OVER_LIMIT);
}

void diff_put_percentiles(struct json *json, const struct comparison *comparison)
{
	JSON_EACH_OBJECT(json, "latency", change, comparison->timings) {
		json_text(json, "name", change->name);
		json_number(json, "calls_before", change->calls[BEFORE]);
		json_number(json, "calls_after", change->calls[AFTER]);
		json_open(json, "percentiles", '[');
		for (size_t i = 0; i < LATENCY_PERCENTILES; i++) {
			json_open(json, NULL, '{');
			put_percentile(json, change, i);
			json_close(json, '}');
		}
		json_close(json, ']');
	}
}
