/* gmon latency --json. */
#include "tool/latency/latency.h"

static const char *name_of(const struct profile *profile, uint32_t function)
{
	return function == NONE ? NULL : AT(profile->functions, function)->name;
}

void latency_put_cause(struct json *json, const struct profile *profile,
		       const struct explained_call *call)
{
	json_text(json, "cause", latency_cause_names[call->cause]);
	json_text(json, "inside", name_of(profile, call->inside));
	json_text(json, "rival", call->rival);
}

static void put_call(struct json *json, const struct profile *profile,
		     const struct explained_call *call)
{
	const struct thread *thread = AT(profile->threads, call->call->thread);
	const uint64_t *process = process_of(profile, thread)->numbers;
	bool is_split = call->is_split;

	json_number(json, "start_seconds", seconds_of(call->start));
	json_number(json, "seconds", seconds_of(call->ns));
	json_count(json, "pid", process[PROCESS_PID]);
	json_number_or_null(json, "rank", (double)process[PROCESS_RANK] - 1, process[PROCESS_RANK]);
	json_count(json, "tid", thread->numbers[THREAD_TID]);
	json_text(json, "thread", thread->name);
	json_text(json, "caller", name_of(profile, call->caller.function));
	json_text(json, "caller_file", call->caller.line.file);
	json_number_or_null(json, "caller_line", call->caller.line.number, call->caller.line.file);
	json_number_or_null(json, "running_seconds", seconds_of(call->running_ns), is_split);
	json_number_or_null(json, "runqueue_seconds", seconds_of(call->runqueue_ns), is_split);
	json_number_or_null(json, "blocked_seconds", seconds_of(call->blocked_ns), is_split);
	json_number_or_null(json, "unsure_seconds", seconds_of(call->call->numbers[SLOW_UNSURE_NS]),
			    is_split);
	json_number_or_null(json, "page_faults", (double)call->call->numbers[SLOW_FAULTS],
			    is_split);
	latency_put_cause(json, profile, call);
	JSON_EACH_OBJECT(json, "stacks", stack, call->stacks) {
		json_text(json, "state", stack->is_blocked ? "blocked" : "running");
		json_number(json, "seconds", stack->ns / 1e9);
		PUT_COLUMN(json, "functions", json_text, function, stack->functions,
			   name_of(profile, *function));
	}
	JSON_EACH_OBJECT(json, "callees", callee, call->callees) {
		json_text(json, "name", name_of(profile, callee->function));
		json_number(json, "calls", callee->calls);
		json_number(json, "usual_calls", callee->usual_calls);
	}
}

static void put_timing(struct json *json, const struct profile *profile,
		       const struct timing *timing, size_t shown)
{
	bucket_list rows = latency_rows(timing);
	char *finding = latency_conclude(profile, timing);

	json_text(json, "name", timing->label ? timing->label : name_of(profile, timing->function));
	json_text(json, "display", latency_name(profile, timing));
	json_text(json, "module",
		  timing->label ? NULL : module_of(profile, timing->function)->path);
	json_count(json, "calls", timing->calls);
	json_count(json, "unfinished", timing->unfinished);
	json_count(json, "unmatched_ends", timing->stray_ends);
	json_number_or_null(json, "mean_seconds",
			    timing->total_ns / 1e9 / (double)greater(timing->calls, 1),
			    timing->calls);
	for (size_t i = 0; i < LATENCY_PERCENTILES; i++)
		json_number_or_null(json, latency_percentiles[i].key,
				    latency_percentile(timing, latency_percentiles[i].share) / 1e9,
				    timing->calls);
	json_number_or_null(json, "max_seconds", seconds_of(timing->longest_ns), timing->calls);
	JSON_EACH_OBJECT(json, "histogram", row, rows) {
		json_number(json, "from_seconds", seconds_of(row->low_ns));
		json_number(json, "to_seconds", seconds_of(row->high_ns + 1));
		json_count(json, "calls", row->calls);
	}
	json_open(json, "slowest", '[');
	for (size_t i = 0; i < lesser(timing->slowest.count, shown); i++) {
		json_open(json, NULL, '{');
		put_call(json, profile, AT(timing->slowest, i));
		json_close(json, '}');
	}
	json_close(json, ']');
	json_text(json, "finding", finding);
	free(finding);
	free(rows.items);
}

void latency_put_json(struct json *json, const struct profile *profile, const timing_list *timings,
		      size_t shown)
{
	JSON_EACH_OBJECT(json, "functions", timing, *timings)
		put_timing(json, profile, timing, shown);
}
