#include "tool/page/latency.h"

#include "tool/latency/latency.h"
#include "tool/page/document.h"

static void put_length(struct json *json, const struct timing *timing, double ns)
{
	document_put_words(json, NULL, timing->calls ? latency_length(ns) : NULL);
}

static void put_call(struct json *json, const struct profile *profile,
		     const struct explained_call *call)
{
	/* Rounded outwards to microseconds, as gmon latency's --from and --to are. */
	json_number(json, "from", seconds_of(call->start / 1000 * 1000));
	json_number(json, "to", seconds_of((call->start + call->ns + 999) / 1000 * 1000));
	json_count(json, "thread", call->call->thread);
	document_put_sentences(json, "lines", latency_describe_call(profile, call));
}

static void put_timing(struct json *json, const struct profile *profile,
		       const struct timing *timing)
{
	bucket_list rows = latency_rows(timing);

	document_put_name(json, "name", latency_name(profile, timing));
	json_count(json, "calls", timing->calls);
	json_count(json, "unfinished", timing->unfinished);
	json_open(json, "lengths", '[');
	put_length(json, timing, timing->total_ns / (double)greater(timing->calls, 1));
	for (size_t i = 0; i < LATENCY_PERCENTILES; i++)
		put_length(json, timing, latency_percentile(timing, latency_percentiles[i].share));
	put_length(json, timing, (double)timing->longest_ns);
	json_close(json, ']');
	document_put_words(json, "finding", latency_conclude(profile, timing));
	JSON_EACH_OBJECT(json, "histogram", row, rows) {
		document_put_words(json, "from", latency_length((double)row->low_ns));
		json_count(json, "calls", row->calls);
	}
	JSON_EACH_OBJECT(json, "slowest", call, timing->slowest)
		put_call(json, profile, call);
	free(rows.items);
}

void page_put_latency(struct json *json, struct profile *profile)
{
	timing_list timings = profile->timed.count ? latency_explain(profile) : (timing_list){ 0 };

	json_open(json, "lengthTitles", '[');
	json_text(json, NULL, "mean");
	for (size_t i = 0; i < LATENCY_PERCENTILES; i++)
		json_text(json, NULL, latency_percentiles[i].heading);
	json_text(json, NULL, "max");
	json_close(json, ']');
	JSON_EACH_OBJECT(json, "timings", timing, timings)
		put_timing(json, profile, timing);
	latency_free(&timings);
}
