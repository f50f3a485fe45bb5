#include "tool/load/load_detail.h"

#include <string.h>

#include "tool/load/load_amounts.h"
#include "tool/load/load_imports.h"
#include "tool/load/load_timed.h"
#include "tool/load/load_waits.h"
#include "tool/load/version_1.h"
#include "tool/model/thread_times.h"

enum { MOST_CPUS = 65536 };

/* Each host's monotonic clock counts from its own boot, so its first process ties it to 1970. */
static void align_clock(struct profile *profile, struct process *process)
{
	uint64_t *start = &process->numbers[PROCESS_STARTED_MONOTONIC_NS];
	uint32_t host = index_add_string(&profile->host_names, 0, process->host);

	process->host_number = host;
	if (host == profile->boot_times.count)
		PUSH(profile->boot_times, process->numbers[PROCESS_STARTED_UNIX_NS] - *start);
	if (*start + *AT(profile->boot_times, host) <= LATEST_TIME)
		*start += *AT(profile->boot_times, host);
}

static const char *add_process(struct loader *loader, const struct detail_item *item)
{
	struct profile *profile = loader->profile;
	const uint64_t *numbers = item->numbers;

	if (loader->process != NONE)
		return "it describes two processes" CORRUPT;
	if (numbers[PROCESS_RATE] == 0 || numbers[PROCESS_RATE] > INT32_MAX ||
	    numbers[PROCESS_STARTED_MONOTONIC_NS] > LATEST_TIME ||
	    numbers[PROCESS_ELAPSED_NS] > LATEST_TIME)
		return "its sampling rate or its times are impossible" CORRUPT;

	struct process process = { .name = input_string(item, PROCESS_NAME),
				   .host = input_string(item, PROCESS_HOST),
				   .command = input_string(item, PROCESS_COMMAND) };

	for (size_t i = 0; i + 1 < item->strings[PROCESS_COMMAND].size; i++)
		if (!process.command[i])
			process.command[i] = ' ';
	memcpy(process.numbers, numbers, sizeof process.numbers);
	align_clock(profile, &process);
	if (numbers[PROCESS_RATE] > profile->rate)
		profile->rate = numbers[PROCESS_RATE];
	profile->has_modes |= numbers[PROCESS_HAS_MODES] != 0;
	loader->process = (uint32_t)profile->processes.count;
	PUSH(profile->processes, process);
	return NULL;
}

static void add_module(struct loader *loader, const struct detail_item *item)
{
	const struct detail_string *id = &item->strings[MODULE_BUILD_ID];
	uint32_t position =
		loader_use_module(loader, input_string(item, MODULE_PATH),
				  binary_hex(id->bytes, id->size), item->numbers[MODULE_LOADED_NS]);
	struct module *module = &loader->profile->modules.items[position];

	coverage_add_process(&module->coverage, loader->process);
	module->text_low = item->numbers[MODULE_TEXT_LOW];
	module->text_high = item->numbers[MODULE_TEXT_HIGH];
	module->stand_in = item->numbers[MODULE_STAND_IN];
	if (loader->modules.count == 1) {
		module->is_executable = true;
		loader_process(loader)->executable = position;
	}
	PUSH(loader->modules, position);
}

static void add_thread(struct loader *loader, const struct detail_item *item)
{
	uint32_t position = loader_thread_for(loader, item->numbers[THREAD_ID]);
	struct thread *thread = &loader->profile->threads.items[position];

	memcpy(thread->numbers, item->numbers, sizeof thread->numbers);
	free(thread->name);
	thread->name = input_string(item, THREAD_NAME);
}

static const char *add_frame(struct loader *loader, const struct detail_item *item)
{
	struct frame frame = { 0 };

	if (!loader_read_location(loader, &item->numbers[FRAME_MODULE], &frame.at) ||
	    !loader_read_frame_id(loader, item->numbers[FRAME_CALLER], &frame.caller))
		return "a frame names a module or caller that is not there" CORRUPT;
	PUSH(loader->profile->frames, frame);
	return NULL;
}

static const char *add_thread_event(struct loader *loader, const struct detail_item *item,
				    struct event event)
{
	uint32_t position = loader_thread_for(loader, item->numbers[EVENT_THREAD]);
	struct thread *thread = &loader->profile->threads.items[position];

	if (event.kind == EVENT_MARK) {
		PUSH(thread->marks, (struct mark){ event.time, input_string(item, 0) });
	} else if (event.kind == EVENT_SAMPLE) {
		if (!loader_read_frame_id(loader, item->numbers[EVENT_VALUES], &event.value) ||
		    event.value == NONE)
			return "the log names a stack that is not there" CORRUPT;
		PUSH(thread->samples, event);
	} else if (event.kind == EVENT_RUNQUEUE) {
		PUSH(thread->runqueue, (struct reading){ event.time, item->numbers[EVENT_VALUES] });
	} else if (event.kind == EVENT_POLL) {
		PUSH(thread->polls, (struct poll){ .time = event.time });
		memcpy(LAST(thread->polls)->numbers, item->numbers,
		       sizeof LAST(thread->polls)->numbers);
	} else {
		PUSH(thread->switches, event);
	}
	return NULL;
}

static const char *add_event(struct loader *loader, const struct detail_item *item)
{
	const uint64_t *numbers = item->numbers;
	uint64_t kind = numbers[EVENT_KIND];
	bool names_cpu = kind != EVENT_GAP && kind != EVENT_MARK && kind != EVENT_SAMPLE &&
			 kind != EVENT_RUNQUEUE;
	struct event event = { loader_process(loader)->numbers[PROCESS_STARTED_MONOTONIC_NS] +
				       numbers[EVENT_TIME_NS],
			       (uint32_t)kind, (uint32_t)numbers[EVENT_VALUES] };
	enum time_detail kept = loader->profile->options.time_detail;
	bool is_wanted = kept == KEEP_EVENTS || (kept == KEEP_SLICES && kind != EVENT_SAMPLE &&
						 kind != EVENT_RIVAL && kind != EVENT_POLL);

	if (!is_wanted || kind > EVENT_RUNQUEUE)
		return NULL;
	if (numbers[EVENT_TIME_NS] > LATEST_TIME ||
	    (names_cpu && numbers[EVENT_VALUES] >= MOST_CPUS))
		return "an event's time or CPU is impossible" CORRUPT;
	if (kind != EVENT_RIVAL)
		return add_thread_event(loader, item, event);
	PUSH(loader->profile->rivals,
	     (struct rival){ event.time, loader->process, event.value, numbers[EVENT_VALUES + 1],
			     input_string(item, 0) });
	return NULL;
}

static const char *add_coverage(struct loader *loader, const struct detail_item *item)
{
	uint64_t id = item->numbers[COVERAGE_MODULE];

	if (id == 0 || id >= loader->modules.count)
		return "it says what was counted in a module that is not there" CORRUPT;
	coverage_add_item(&AT(loader->profile->modules, *AT(loader->modules, id))->coverage,
			  loader->process, item);
	return NULL;
}

static const char *add_item(struct loader *loader, struct lives *lives,
			    const struct detail_item *item)
{
	if (item->type >= DETAIL_TYPES)
		return NULL;
	if (item->type == DETAIL_PROCESS)
		return add_process(loader, item);
	if (loader->process == NONE)
		return "it does not begin with a process" CORRUPT;
	switch (item->type) {
	case DETAIL_MODULE:
		add_module(loader, item);
		return NULL;
	case DETAIL_THREAD:
		add_thread(loader, item);
		return NULL;
	case DETAIL_FRAME:
		return add_frame(loader, item);
	case DETAIL_SAMPLES:
	case DETAIL_ARC:
		return version_1_add_total(loader, lives, item);
	case DETAIL_COUNTER:
		counters_add(&loader->counters, item);
		return NULL;
	case DETAIL_SLICE:
		return amounts_add_slice(loader, item);
	case DETAIL_COVERAGE:
	case DETAIL_INEXACT:
		return add_coverage(loader, item);
	case DETAIL_IMPORT:
		return imports_add_item(loader, item);
	case DETAIL_TIMED:
	case DETAIL_BUCKET:
	case DETAIL_SLOW_CALL:
	case DETAIL_SLOW_STACK:
		return load_timed_item(loader, item);
	case DETAIL_HAS_WAITS:
	case DETAIL_WAIT_SITE:
	case DETAIL_BLAME:
	case DETAIL_OPEN_WAIT:
		return waits_add_item(loader, item);
	case DETAIL_LOSS:
		PUSH(loader_process(loader)->losses,
		     (struct loss){ item->numbers[LOST_COUNT], input_string(item, LOST_NAME),
				    input_string(item, LOST_DESCRIPTION) });
		return NULL;
	default:
		return add_event(loader, item);
	}
}

const char *load_detail(struct profile *profile, const struct input *input, size_t *offset)
{
	struct loader loader = { .profile = profile,
				 .process = NONE,
				 .first_thread = profile->threads.count,
				 .first_wait_site = profile->waits.sites.count,
				 .first_frame = profile->frames.count };
	struct lives lives = { 0 };
	struct detail_reader reader;
	struct detail_item item;
	const char *problem = NULL;
	const size_t first_arc = profile->arcs.count;

	PUSH(loader.modules, NO_MODULE);
	detail_open(&reader, input->bytes, input->size);
	while (!problem && detail_next(&reader, &item))
		problem = add_item(&loader, &lives, &item);
	for (size_t i = loader.first_thread; i < profile->threads.count; i++)
		thread_times_check(profile, AT(profile->threads, i));
	version_1_end(&loader, &lives, reader.version);
	imports_end_file(&loader, first_arc);
	free(loader.counters.known.items);
	index_free(&loader.sums);
	index_free(&loader.thread_ids);
	free(loader.sum_positions.items);
	free(loader.blames.items);
	free(loader.modules.items);
	*offset = reader.record_start;
	if (problem || reader.error)
		return problem ? problem : reader.error;
	return loader.process == NONE ? "it describes no process" CORRUPT : NULL;
}
