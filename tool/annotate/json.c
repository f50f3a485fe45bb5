/* A listing for scripts. */
#include "tool/util/json.h"

#include "tool/annotate/listing.h"
#include "tool/figures/kernel_time.h"

static void put_cost(struct json *json, const struct listing *listing, const struct cost *cost)
{
	json_number(json, "self_seconds", cost->self.all);
	json_number(json, "self_error_seconds", listing_error(listing, cost->self));
	json_number_or_null(json, "total_seconds", cost->total.all, !listing->profile->is_plain);
	json_number_or_null(json, "total_error_seconds", listing_error(listing, cost->total),
			    !listing->profile->is_plain);
	if (listing->profile->has_waiting) {
		json_number(json, "self_waiting_seconds", cost->self.waiting);
		json_number(json, "total_waiting_seconds", cost->total.waiting);
	}
	kernel_time_put_json(json, "self_", listing->profile, cost->self, listing->whole, true);
	kernel_time_put_json(json, "total_", listing->profile, cost->total, listing->whole, true);
	if (listing->profile->waits.are_recorded) {
		json_number(json, "waited_seconds", cost->waited);
		json_number(json, "blamed_seconds", cost->held);
	}
	json_count(json, "calls", cost->calls);
}

static void put_line(struct json *json, const struct listing *listing,
		     const struct listed_line *line)
{
	json_open(json, NULL, '{');
	json_text(json, "function", listing->profile->functions.items[line->function].name);
	json_text(json, "file", line->line.file);
	json_count(json, "line", (uint64_t)line->line.number);
	json_text(json, "text", line->text ? line->text : "");
	put_cost(json, listing, &line->cost);
	if (listing->instructions.count > 0) {
		JSON_EACH_OBJECT(json, "instructions", position, line->instructions) {
			const struct listed_instruction *instruction =
				AT(listing->instructions, *position);

			json_count(json, "address", instruction->address);
			json_text(json, "text", instruction->text);
			put_cost(json, listing, &instruction->cost);
		}
	}
	json_close(json, '}');
}

static void put_function(struct json *json, const struct listing *listing,
			 const struct listed_function *listed)
{
	const struct function *function = &listing->profile->functions.items[listed->function];

	json_text(json, "name", function->name);
	json_text(json, "display", function->display);
	json_text(json, "module", module_of(listing->profile, listed->function)->path);
	json_switch(json, "inlined", function->is_inlined);
	json_switch(json, "unreliable", listed->is_unreliable);
	put_cost(json, listing, &listed->cost);
}

void listing_print_json(const struct listing *listing)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	JSON_EACH_OBJECT(&json, "functions", function, listing->functions)
		put_function(&json, listing, function);
	JSON_EACH(&json, "lines", function, listing->functions)
		EACH(part, function->parts)
			EACH(position, part->lines)
				put_line(&json, listing, AT(listing->lines, *position));
	json_open(&json, "warnings", '[');
	EACH(warning, listing->profile->name_warnings)
		warning_put_json(&json, warning);
	EACH(warning, listing->warnings)
		warning_put_json(&json, warning);
	json_close(&json, ']');
	json_close(&json, '}');
}
