#include "tool/report/report.h"

#include "tool/util/json.h"

static void put_row(struct json *json, const struct report *report, const struct row *row)
{
	json_open(json, NULL, '{');
	json_text(json, "name", row->name);
	json_text(json, "module", row->module->path);
	if (report->by_line) {
		json_text(json, "file", row->file);
		json_count(json, "line", (uint64_t)row->line);
	}
	json_number(json, "self_seconds", row->figures.self.all);
	/* Without stacks it is unknown, and gprof's guess can be far out. */
	if (report->profile.is_plain || report->by_line)
		json_text(json, "total_seconds", NULL);
	else
		json_number(json, "total_seconds", row->figures.total.all);
	if (report->profile.has_waiting) {
		json_number(json, "self_waiting_seconds", row->figures.self.waiting);
		json_number(json, "total_waiting_seconds", row->figures.total.waiting);
	}
	json_count(json, "calls", row->figures.calls);
	json_close(json, '}');
}

static void put_arcs(struct json *json, const struct report *report)
{
	const struct profile *profile = &report->profile;

	json_open(json, "arcs", '[');
	EACH(edge, report->summary.edges) {
		json_open(json, NULL, '{');
		json_text(json, "caller", profile->functions.items[edge->caller].name);
		json_text(json, "caller_module", module_of(profile, edge->caller)->path);
		json_text(json, "callee", profile->functions.items[edge->callee].name);
		json_text(json, "callee_module", module_of(profile, edge->callee)->path);
		json_count(json, "calls", edge->calls);
		if (!profile->is_plain)
			json_number(json, "seconds", edge->seconds);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_losses(struct json *json, const struct profile *profile)
{
	json_open(json, "losses", '[');
	EACH(process, profile->processes) {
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
	json_close(json, ']');
}

static void put_balance(struct json *json, const struct balance *balance)
{
	json_open(json, "balance", '{');
	json_number(json, "cpu_seconds", balance->cpu);
	json_number(json, "sampled_seconds", balance->sampled);
	json_number(json, "profiler_seconds", balance->profiler);
	json_number(json, "paused_seconds", balance->paused);
	json_number(json, "unexplained_seconds", balance->unexplained);
	json_close(json, '}');
}

void report_print_json(const struct report *report)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "rate", report->profile.rate);
	if (!report->profile.is_plain)
		put_balance(&json, &report->balance);
	put_losses(&json, &report->profile);
	json_open(&json, "functions", '[');
	EACH(row, report->rows)
		put_row(&json, report, row);
	json_close(&json, ']');
	if (report->with_arcs)
		put_arcs(&json, report);
	json_close(&json, '}');
}
