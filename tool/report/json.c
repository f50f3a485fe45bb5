/* The report as JSON. */
#include "tool/report/report.h"

#include "tool/figures/kernel_time.h"
#include "tool/util/json.h"

void report_put_estimate(struct json *json, const char *key, double value, bool is_known)
{
	char digits[32];

	snprintf(digits, sizeof digits, "%.4g", value);
	json_number_or_null(json, key, strtod(digits, NULL), is_known);
}

/* The errors of FIGURES, and its times for each of CALLS calls. */
static void put_estimates(struct json *json, const struct report *report, struct figures figures,
			  uint64_t calls)
{
	static const char *const keys[2][3] = {
		{ "self_error_seconds", "self_seconds_per_call", "self_error_seconds_per_call" },
		{ "total_error_seconds", "total_seconds_per_call", "total_error_seconds_per_call" },
	};
	double each = calls ? 1 / (double)calls : 0;

	for (int is_total = 0; is_total < 2; is_total++) {
		struct time time = is_total ? figures.total : figures.self;
		struct time in_calls = time_in_calls(time);
		bool is_known = !is_total || report_has_totals(report);
		bool has_each = is_known && time_has_per_call(time, calls);

		report_put_estimate(json, keys[is_total][0], report_error(report, time), is_known);
		report_put_estimate(json, keys[is_total][1], in_calls.all * each, has_each);
		report_put_estimate(
			json, keys[is_total][2],
			time_error_per_call(in_calls, report_error(report, in_calls), calls),
			has_each);
	}
}

static void put_range(struct json *json, const struct report *report, const struct spread *spread,
		      enum measure measure)
{
	static const char *const keys[] = { [MEASURE_SELF] = "self_seconds",
					    [MEASURE_TOTAL] = "total_seconds",
					    [MEASURE_CALLS] = "calls" };
	const struct range *range = &spread->of[measure];
	const struct groups *groups = &report->groups;
	double count = (double)groups->first_threads.count;

	json_open(json, keys[measure], '{');
	json_number(json, "min", range->least.all);
	json_number(json, "mean", count > 0 ? range->sum.all / count : 0);
	json_number(json, "max", range->most.all);
	if (measure != MEASURE_CALLS) {
		report_put_estimate(json, "min_error", report_error(report, range->least), true);
		report_put_estimate(json, "mean_error", report_error(report, range->sum) / count,
				    count > 0);
		report_put_estimate(json, "max_error", report_error(report, range->most), true);
	}
	json_switch(json, "uneven", spread_is_uneven(range, groups->first_threads.count));
	if (range->groups_with_any) {
		json_open(json, "max_in", '{');
		groups_put_identity(json, &report->profile, groups->grouping,
				    AT(report->profile.threads,
				       *AT(groups->first_threads, range->group_with_most)));
		json_close(json, '}');
	} else {
		json_text(json, "max_in", NULL);
	}
	json_close(json, '}');
}

static void put_exactness(struct json *json, const struct report *report, const struct row *row)
{
	const struct function *function = AT(report->profile.functions, row->function);
	const struct coverage *coverage = &row->module->coverage;
	bool is_exact = row->figures.calls > 0 && report->quality.has_exact_calls &&
			!report_has_lower_bound(report, row);

	json_switch(json, "calls_exact", is_exact);
	if ((!coverage->is_asked && !function->is_imported) || report->by_line)
		return;
	json_text(json, "calls_mark",
		  is_exact				   ? "exact"
		  : !row->figures.calls			   ? "absent"
		  : report->profile.range.has_coarse_calls ? "approximate"
							   : "lower bound");
	json_text(json, "calls_obstacle",
		  function->is_imported ? "only the calls that patched code makes are counted"
					: coverage_obstacle(coverage, function->address));
}

static void put_row(struct json *json, const struct report *report, const struct row *row)
{
	const struct function *function = AT(report->profile.functions, row->function);

	json_text(json, "name", row->name);
	json_text(json, "display", row->display);
	json_text(json, "symbol", function->symbol);
	json_text(json, "module", row->module->path);
	json_text(json, "file", report->by_line ? row->file : function->file);
	if (report->by_line)
		json_count(json, "line", (uint64_t)row->line);
	json_switch(json, "inlined", function->is_inlined);
	json_switch(json, "unreliable", report->summary.functions[row->function].is_unreliable);
	json_number(json, "self_seconds", row->figures.self.all);
	/* Without stacks it is unknown, and gprof's guess can be far out. */
	json_number_or_null(json, "total_seconds", row->figures.total.all,
			    report_has_totals(report));
	if (report->is_by_elapsed) {
		const struct figures *elapsed = &report->elapsed.functions[row->function];

		json_number(json, "self_elapsed_seconds", elapsed->self.all);
		json_number(json, "total_elapsed_seconds", elapsed->total.all);
		report_put_estimate(json, "self_elapsed_error_seconds",
				    report_error(report, elapsed->self), true);
		report_put_estimate(json, "total_elapsed_error_seconds",
				    report_error(report, elapsed->total), true);
	}
	if (report->profile.has_waiting) {
		json_number(json, "self_waiting_seconds", row->figures.self.waiting);
		json_number(json, "total_waiting_seconds", row->figures.total.waiting);
	}
	kernel_time_put_json(json, "self_", &report->profile, row->figures.self,
			     report->summary.time, true);
	kernel_time_put_json(json, "total_", &report->profile, row->figures.total,
			     report->summary.time, report_has_totals(report));
	if (report->spinning.time.all > 0 && !report->by_line)
		json_number(json, "self_spinning_seconds",
			    report->spinning.of_function[row->function]);
	json_count(json, "calls", row->figures.calls);
	put_exactness(json, report, row);
	/* A line's calls are those that it made, so its time is not theirs. */
	put_estimates(json, report, row->figures,
		      report->by_line || report_has_lower_bound(report, row) ? 0
									     : row->figures.calls);
	if (report->spreads) {
		json_open(json, "spread", '{');
		for (enum measure measure = 0; measure < MEASURES; measure++)
			put_range(json, report, &report->spreads[row->function], measure);
		json_close(json, '}');
	}
}

static void put_arcs(struct json *json, const struct report *report)
{
	const struct profile *profile = &report->profile;

	JSON_EACH_OBJECT(json, "arcs", edge, report->summary.edges) {
		bool is_whole = edge_exactness(profile, edge) == CALLS_EXACT;

		json_text(json, "caller", profile->functions.items[edge->caller].name);
		json_text(json, "caller_module", module_of(profile, edge->caller)->path);
		json_text(json, "callee", profile->functions.items[edge->callee].name);
		json_text(json, "callee_module", module_of(profile, edge->callee)->path);
		json_count(json, "calls", edge->calls);
		if (module_of(profile, edge->callee)->coverage.is_asked ||
		    AT(profile->functions, edge->callee)->is_imported)
			json_switch(json, "calls_exact",
				    is_whole && edge->calls > 0 && report->quality.has_exact_calls);
		if (!profile->is_plain) {
			json_number(json, "seconds", edge->total.all);
			json_number(json, "self_seconds", edge->self.all);
			kernel_time_put_json(json, "", profile, edge->total, report->summary.time,
					     true);
			put_estimates(json, report, edge_figures(edge), is_whole ? edge->calls : 0);
		}
	}
}

static void put_losses(struct json *json, const struct profile *profile)
{
	JSON_EACH(json, "losses", process, profile->processes) {
		EACH(loss, process->losses) {
			if (!process->is_selected)
				continue;
			json_open(json, NULL, '{');
			json_count(json, "pid", process->numbers[PROCESS_PID]);
			json_text(json, "kind", loss->name);
			json_count(json, "count", loss->count);
			json_close(json, '}');
		}
	}
}

static void put_coverage(struct json *json, const struct profile *profile)
{
	JSON_EACH(json, "coverage", module, profile->modules) {
		if (!module->coverage.is_asked)
			continue;
		json_open(json, NULL, '{');
		json_text(json, "module", module->path);
		json_count(json, "functions", module->coverage.functions);
		json_count(json, "exact", module->coverage.exact);
		/* Older files do not say. */
		if (module->coverage.code_bytes > 0) {
			json_count(json, "code_bytes", module->coverage.code_bytes);
			json_count(json, "unknown_bytes", module->coverage.unknown_bytes);
		} else {
			json_text(json, "code_bytes", NULL);
			json_text(json, "unknown_bytes", NULL);
		}
		json_text(json, "problem", module->coverage.problem);
		json_close(json, '}');
	}
}

static void put_balance(struct json *json, const struct balance *balance)
{
	json_open(json, "balance", '{');
	json_number(json, "cpu_seconds", balance->cpu);
	json_number(json, "sampled_seconds", balance->sampled);
	json_number(json, "profiler_seconds", balance->profiler);
	json_number(json, "paused_seconds", balance->paused);
	json_number(json, "unexplained_seconds", balance->unexplained);
	json_number(json, "unexplained_kernel_seconds", balance->kernel);
	json_number(json, "unprofiled_seconds", balance->unprofiled);
	json_close(json, '}');
}

void report_put_warnings(struct json *json, const warning_list *warnings)
{
	JSON_EACH(json, "warnings", warning, *warnings)
		warning_put_json(json, warning);
}

void report_print_json(const struct report *report)
{
	const struct quality *quality = &report->quality;
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "rate", report->profile.rate);
	report_put_estimate(&json, "achieved_rate", (double)quality->achieved_rate,
			    quality->achieved_rate > 0);
	json_number(&json, "unreliable_seconds", quality->unreliable);
	json_text(&json, "range", report->profile.range.words);
	if (!report->profile.is_plain)
		put_balance(&json, &report->quality.balance);
	kernel_time_put_json(&json, "", &report->profile, report->summary.time,
			     report->summary.time, true);
	memory_use_put_json(&json, "memory", memory_use_of(&report->profile));
	if (report->is_by_elapsed)
		scaling_put_json(&json, &report->concurrency);
	put_losses(&json, &report->profile);
	put_coverage(&json, &report->profile);
	report_put_warnings(&json, &report->warnings);
	report_put_estimate(&json, "stacks_cut_share", quality->cut_share,
			    !report->profile.is_plain);
	report_put_estimate(&json, "hook_seconds_per_call", quality->hook_seconds,
			    quality->hook_seconds > 0);
	report_put_estimate(&json, "hook_error_seconds_per_call", quality->hook_error,
			    quality->hook_seconds > 0);
	json_number(&json, "spinning_seconds", report->spinning.time.all);
	json_count(&json, "idle_threads", report->idle.count);
	if (report->spreads) {
		json_text(&json, "by", grouping_words[report->groups.grouping]);
		json_count(&json, "groups", report->groups.first_threads.count);
	}
	JSON_EACH_OBJECT(&json, "functions", row, report->rows)
		put_row(&json, report, row);
	if (report->with_arcs)
		put_arcs(&json, report);
	json_close(&json, '}');
}
