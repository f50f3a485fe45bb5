/* The sums that a report starts from, whether it is then text, JSON or a page. */
#include "tool/figures/explain.h"
#include "tool/figures/unreliable.h"
#include "tool/report/report.h"

void report_sum(struct report *report, enum idle_treatment idle)
{
	struct profile *profile = &report->profile;

	explain_add_warnings(&report->warnings, profile);
	if (profile->has_waiting && idle != IDLE_RANKED && !report->is_by_thread)
		report->idle = idle_find(profile);
	if (report->idle.threads && (idle == IDLE_AND_JOINS_DROPPED || report->is_by_elapsed))
		idle_find_joins(&report->idle, profile);
	if (report->idle.threads && idle >= IDLE_DROPPED)
		KEEP(sample, profile->samples, !idle_has(&report->idle, sample));
	report->own_code.profile = profile;
	report->function_count = profile->functions.count;
	report->summary = summary_sum(profile);
	unreliable_mark(&report->summary, profile);
	report->spinning = spinning_measure(profile, &report->summary);
	report->quality = quality_of(profile, &report->summary, !report->is_by_thread);
	report->main_program = profile_busiest_process(profile)->executable;
	scaling_measure(report);
}

void report_free(struct report *report)
{
	summary_free(&report->summary);
	own_code_free(&report->own_code);
	free(report->spinning.of_function);
	free(report->spinning.is_in_node);
	free(report->rows.items);
	warnings_free(&report->warnings);
	concurrency_free(&report->concurrency);
	free(report->elapsed_samples.items);
	summary_free(&report->elapsed);
	free(report->idle.threads);
	index_free(&report->idle.joins);
}
