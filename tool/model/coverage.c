#include "tool/model/coverage.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const obstacles[OBSTACLES] = {
	[OBSTACLE_NONE] = "not built with room at the entry",
	[OBSTACLE_TOO_SHORT] = "too short for a jump",
	[OBSTACLE_LANDING] = "something may jump or return into the first bytes",
	[OBSTACLE_UNMOVABLE] = "a first instruction cannot be moved",
	[OBSTACLE_UNDECODED] = "not all plain instructions",
	[OBSTACLE_DATA] = "may be used as data",
	[OBSTACLE_UNUSUAL] = "not entered as a call would enter it",
	[OBSTACLE_NO_BOUNDS] = "no symbol or unwind entry gives its bounds",
	[OBSTACLE_UNSURE] = "without symbols, a loop cannot be told from tail calls",
	[OBSTACLE_EARLY] = "the loader may call it before it is patched",
	[OBSTACLE_READS_RETURN] = "it reads its return address, or ends in a function that does",
	[OBSTACLE_RESOLVER] = "the code that its IFUNC resolver chooses cannot be found",
};

const char *coverage_obstacle_words(enum obstacle obstacle)
{
	return obstacles[obstacle];
}

static void count_process(struct process_count *processes, uint32_t process)
{
	processes->count += processes->count == 0 || processes->last != process;
	processes->last = process;
}

void coverage_add_process(struct coverage *coverage, uint32_t process)
{
	count_process(&coverage->loaded, process);
}

void coverage_add_inexact(struct coverage *coverage, struct plan_inexact function)
{
	if (index_add(&coverage->addresses, function.function, 0) == coverage->inexact.count)
		PUSH(coverage->inexact, function);
}

void coverage_add_item(struct coverage *coverage, uint32_t process, const struct detail_item *item)
{
	const uint64_t *numbers = item->numbers;
	const struct detail_string *problem = &item->strings[COVERAGE_PROBLEM];

	if (item->type == DETAIL_INEXACT) {
		coverage_add_inexact(coverage, (struct plan_inexact){
						       (uint32_t)numbers[INEXACT_ADDRESS],
						       numbers[INEXACT_OBSTACLE] < OBSTACLES
							       ? (uint16_t)numbers[INEXACT_OBSTACLE]
							       : OBSTACLE_UNMOVABLE,
						       numbers[INEXACT_IS_LOWER_BOUND] != 0 });
	} else if (problem->size > 0) {
		coverage->is_asked = true;
		if (!coverage->problem)
			coverage->problem = copy_string(problem->bytes, problem->size);
	} else if (numbers[COVERAGE_EXACT] > 0) {
		coverage->is_asked = true;
		coverage->functions = numbers[COVERAGE_FUNCTIONS];
		coverage->exact = numbers[COVERAGE_EXACT];
		coverage->code_bytes = numbers[COVERAGE_CODE_BYTES];
		coverage->unknown_bytes = numbers[COVERAGE_UNKNOWN_BYTES];
		count_process(&coverage->counted, process);
	}
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->problem);
	free(coverage->inexact.items);
	index_free(&coverage->addresses);
}

static const struct plan_inexact *find(const struct coverage *coverage, uint64_t address)
{
	uint32_t position = index_find(&coverage->addresses, address, 0);

	return position == NONE ? NULL : AT(coverage->inexact, position);
}

bool coverage_has_missed_a_load(const struct coverage *coverage)
{
	return coverage->is_asked &&
	       (coverage->problem || coverage->counted.count < coverage->loaded.count);
}

enum exactness coverage_of(const struct coverage *coverage, uint64_t address)
{
	const struct plan_inexact *inexact = find(coverage, address);

	if (inexact && !inexact->is_lower_bound)
		return CALLS_ABSENT;
	if (coverage_has_missed_a_load(coverage))
		return coverage->counted.count ? CALLS_LOWER_BOUND : CALLS_ABSENT;
	return inexact ? CALLS_LOWER_BOUND : CALLS_EXACT;
}

const char *coverage_obstacle(const struct coverage *coverage, uint64_t address)
{
	const struct plan_inexact *inexact = find(coverage, address);

	if (inexact)
		return obstacles[inexact->obstacle];
	if (!coverage_has_missed_a_load(coverage))
		return NULL;
	return coverage->problem ? coverage->problem : "some process did not count its calls";
}

static void describe_rest(char **text, const struct coverage *coverage)
{
	uint64_t counts[OBSTACLES] = { 0 }, lower_bounds = 0;
	uint64_t rest = coverage->functions - coverage->exact;
	const char *separator = " (";

	EACH(function, coverage->inexact) {
		counts[function->obstacle]++;
		lower_bounds += function->is_lower_bound;
	}
	if (rest > coverage->inexact.count)
		counts[OBSTACLE_NONE] += rest - coverage->inexact.count;
	if (lower_bounds > 0)
		append_string(text, "", ", a lower bound for %" PRIu64, lower_bounds);
	if (rest > lower_bounds)
		append_string(text, "", ", absent for %" PRIu64, rest - lower_bounds);
	for (int i = 0; i < OBSTACLES; i++) {
		if (counts[i] > 0) {
			append_string(text, "", "%s%" PRIu64 ": %s", separator, counts[i],
				      obstacles[i]);
			separator = "; ";
		}
	}
	append_string(text, "", ")");
}

char *coverage_describe_unknown(const struct coverage *coverage)
{
	const double share = 100.0 * (double)coverage->unknown_bytes / (double)coverage->code_bytes;

	if (coverage->unknown_bytes < START_UP_CODE ||
	    coverage->unknown_bytes > coverage->code_bytes)
		return format_string("%s", "");
	return format_string("; %s%.0f%% of its code (%" PRIu64 " of %" PRIu64
			     " bytes) lies in no known function, and is not counted",
			     share < 1 ? "under " : "", share < 1 ? 1 : share,
			     coverage->unknown_bytes, coverage->code_bytes);
}

char *coverage_describe(const struct coverage *coverage, const char *module)
{
	char *words, *unknown = coverage_describe_unknown(coverage);

	if (coverage_has_missed_a_load(coverage)) {
		words = format_string(
			"only lower bounds in %s, which was not counted each time that it was "
			"loaded%s%s",
			module, coverage->problem ? ": " : "",
			coverage->problem ? coverage->problem : "");
	} else if (coverage->exact >= coverage->functions) {
		words = format_string("exact for all %" PRIu64 " functions in %s", coverage->exact,
				      module);
	} else {
		words = format_string("exact for %" PRIu64 " of the %" PRIu64 " functions in %s",
				      coverage->exact, coverage->functions, module);
		describe_rest(&words, coverage);
	}
	append_string(&words, "", "%s", unknown);
	free(unknown);
	return words;
}
