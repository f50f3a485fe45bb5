#include "features/detail/contents.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/procfs.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "features/detail/events.h"
#include "features/detail/frames.h"
#include "features/detail/history.h"
#include "features/detail/memory_use.h"
#include "features/detail/slices.h"
#include "features/detail/thread_rows.h"
#include "features/patch/imports.h"
#include "format/detail_put.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/output/output.h"

static struct detail_writer *writer;

/* What ended by then is left out of the file that is being written.  0 unless that is a view. */
static int64_t left_out_until;

static uint64_t since_start(int64_t moment)
{
	return positive(moment - call_totals.started_at);
}

static void put_process(const struct occasion *occasion, const struct cpu_account *account)
{
	char command[DETAIL_LONGEST_STRING];
	long command_size = procfs_read("/proc/thread-self/cmdline", command, sizeof command);
	const struct memory_use memory = memory_use_read();
	const uint64_t numbers[PROCESS_NUMBERS] = {
		[PROCESS_PID] = (uint64_t)process.pid,
		[PROCESS_PARENT_PID] = (uint64_t)process.parent_pid,
		[PROCESS_STARTED_UNIX_NS] = positive(call_totals.started_at_unix),
		[PROCESS_STARTED_MONOTONIC_NS] = positive(call_totals.started_at),
		[PROCESS_ELAPSED_NS] = since_start(clock_now()),
		[PROCESS_RATE] = (uint64_t)settings.rate,
		[PROCESS_WALL_CLOCK] = settings.wall_clock,
		[PROCESS_ENDING] = occasion->ending,
		[PROCESS_EXIT_STATUS] = (uint8_t)occasion->exit_status,
		[PROCESS_SIGNAL] = (uint64_t)occasion->signal,
		[PROCESS_CPU_NS] = positive(account->cpu),
		[PROCESS_SAMPLED_NS] = positive(account->sampled),
		[PROCESS_PROFILER_NS] = positive(account->profiler),
		[PROCESS_PAUSED_NS] = positive(account->paused),
		[PROCESS_HAS_LOG] = settings.sched,
		[PROCESS_RANK] = (uint64_t)process_rank() + 1,
		[PROCESS_CPU_BEFORE_NS] = positive(call_totals.process_cpu_before),
		[PROCESS_CHILDREN_CPU_NS] = positive(process_children_cpu()),
		[PROCESS_HOOK_NS] = positive(account->hook),
		[PROCESS_WAS_RESET] = call_totals.was_reset,
		[PROCESS_LEFT_OUT_NS] = since_start(left_out_until),
		[PROCESS_ACHIEVED_RATE] = account->achieved_rate,
		[PROCESS_RUN] = settings.run_id,
		[PROCESS_RANK_COUNT] = (uint64_t)process_rank_count(),
		[PROCESS_HAS_MODES] = features_want.cpu_modes,
		[PROCESS_MINOR_FAULTS] = memory.has_faults ? memory.minor_faults + 1 : 0,
		[PROCESS_MAJOR_FAULTS] = memory.major_faults,
		[PROCESS_PEAK_BYTES] = memory.peak_bytes,
		[PROCESS_PLANNING_NS] = positive(process_planning_cpu),
	};
	const struct detail_string strings[PROCESS_STRINGS] = {
		[PROCESS_NAME] = detail_string_of(process.name),
		[PROCESS_HOST] = detail_string_of(process_host()),
		[PROCESS_COMMAND] = { command, positive(command_size) },
	};

	DETAIL_PUT(writer, DETAIL_PROCESS, numbers, strings);
}

static void put_module(const struct module *module)
{
	const struct elf_object *elf = &module->elf;
	const uint64_t numbers[MODULE_NUMBERS] = {
		[MODULE_BIAS] = elf->bias,
		[MODULE_TEXT_LOW] = elf->start - elf->bias,
		[MODULE_TEXT_HIGH] = elf->text_end ? elf->text_end - elf->bias : 0,
		[MODULE_STAND_IN] = elf->stand_in ? elf->stand_in - elf->bias : 0,
		[MODULE_LOADED_NS] = since_start(module->loaded_at),
		[MODULE_UNLOADED_NS] =
			module->unloaded_at ? since_start(module->unloaded_at) + 1 : 0,
	};
	const struct detail_string strings[MODULE_STRINGS] = {
		[MODULE_PATH] = detail_string_of(modules_path(module)),
		[MODULE_BUILD_ID] = { elf->build_id, elf->build_id_size },
	};

	DETAIL_PUT(writer, DETAIL_MODULE, numbers, strings);
}

static void put_import(const struct patched *module, const struct plan_import *import, place target)
{
	const uint64_t numbers[IMPORT_NUMBERS] = { module->module_id,	   import->callee,
						   place_module(target),   place_address(target),
						   import->is_lower_bound, import->is_taken };
	const struct detail_string strings[IMPORT_STRINGS] = { detail_string_of(
		(const char *)module->area.start + import->name) };

	DETAIL_PUT(writer, DETAIL_IMPORT, numbers, strings);
}

static void put_coverage(const struct patched *module)
{
	const uint64_t numbers[COVERAGE_NUMBERS] = { module->module_id, module->function_count,
						     module->exact_count, module->code_bytes,
						     module->unknown_bytes };
	const struct detail_string strings[COVERAGE_STRINGS] = { detail_string_of(
		module->problem) };

	if (!module->has_only_imports)
		DETAIL_PUT(writer, DETAIL_COVERAGE, numbers, strings);
	for (uint32_t i = 0; i < module->import_count; i++)
		if (module->import_states[i].is_called || module->imports[i].is_taken)
			put_import(module, &module->imports[i], module->import_states[i].target);
	for (uint32_t i = 0; i < module->inexact_count; i++) {
		const struct plan_inexact *row = &module->inexact[i];
		const uint64_t inexact[INEXACT_NUMBERS] = { module->module_id, row->function,
							    row->obstacle, row->is_lower_bound };

		DETAIL_PUT_NUMBERS(writer, DETAIL_INEXACT, inexact);
	}
}

static void put_thread(const struct thread_row *row)
{
	const struct detail_string strings[THREAD_STRINGS] = { detail_string_of(row->name) };

	if (row->numbers[THREAD_ENDED_NS] >= since_start(left_out_until))
		DETAIL_PUT(writer, DETAIL_THREAD, row->numbers, strings);
}

static void put_frame(const struct tally_entry *frame)
{
	const uint64_t numbers[FRAME_NUMBERS] = { frame->key.a, place_module(frame->key.b),
						  place_address(frame->key.b) };

	DETAIL_PUT_NUMBERS(writer, DETAIL_FRAME, numbers);
}

static void put_counter(const struct tally_entry *counter)
{
	const struct tally_key key = counter->key;
	const uint64_t of_frame[] = { key.a, key.b, key.c };
	const uint64_t of_arc[COUNTER_NUMBERS] = { key.a, place_module(key.b), place_address(key.b),
						   place_module(key.c), place_address(key.c) };

	if (key.a == COUNTER_CALLS)
		DETAIL_PUT_NUMBERS(writer, DETAIL_COUNTER, of_arc);
	else
		DETAIL_PUT_NUMBERS(writer, DETAIL_COUNTER, of_frame);
}

/* The end of as many whole amounts from START on as fit in a string. */
static const uint8_t *end_of_piece(const uint8_t *start, const uint8_t *end)
{
	const uint8_t *next = start;
	struct amount amount;

	if (end - start <= DETAIL_LONGEST_STRING)
		return end;
	while (next - start <= DETAIL_LONGEST_STRING - AMOUNT_MOST_BYTES)
		amount_unpack(&next, end, &amount);
	return next;
}

static void put_slice(struct slice slice, const uint8_t *amounts)
{
	const uint8_t *end = amounts + slice.size;
	uint64_t numbers[SLICE_NUMBERS] = {
		[SLICE_THREAD] = slice.thread,
		[SLICE_START_NS] = since_start(slice.start),
		[SLICE_END_NS] = since_start(slice.end),
		[SLICE_CPU_NS] = positive(slice.cpu_ns),
		[SLICE_USER_NS] = positive(slice.user_ns),
		[SLICE_RUNQUEUE_NS] = positive(slice.runqueue_ns),
	};

	do {
		const struct detail_string strings[] = {
			{ amounts, (size_t)(end_of_piece(amounts, end) - amounts) }
		};

		DETAIL_PUT(writer, DETAIL_SLICE, numbers, strings);
		numbers[SLICE_CPU_NS] = numbers[SLICE_USER_NS] = numbers[SLICE_RUNQUEUE_NS] = 0;
		amounts += strings[0].size;
	} while (amounts < end);
}

static void put_slices(void)
{
	for (size_t i = 0; i < slices_count(); i++) {
		const uint8_t *amounts;
		struct slice slice = slices_at(i, &amounts);

		if (slice.end > left_out_until)
			put_slice(slice, amounts);
	}
}

static void put_each(const struct tally *tally, void (*put)(const struct tally_entry *))
{
	for (size_t i = 0; i < tally_size(tally); i++)
		put(tally_at(tally, i));
}

static void put_losses(void)
{
	for (enum loss kind = 0; kind < LOSS_KINDS; kind++) {
		const uint64_t numbers[LOST_NUMBERS] = { losses_count(kind) };
		const struct detail_string strings[LOST_STRINGS] = {
			detail_string_of(losses_name(kind)),
			detail_string_of(losses_description(kind))
		};

		if (numbers[LOST_COUNT])
			DETAIL_PUT(writer, DETAIL_LOSS, numbers, strings);
	}
}

void contents_of_head(struct sink *sink)
{
	imports_resolve();
	detail_begin(writer, sink);
	put_process(current_write.occasion, &current_write.account);
	for (uint32_t id = 1; id <= modules_count(); id++)
		put_module(modules_at(id));
	FOR_EACH_PATCHED(module)
		if (module->module_id && module->module_id <= modules_count())
			put_coverage(module);
	thread_rows_each(put_thread);
	put_each(&frames, put_frame);
	FEATURES_CALL(put_items, writer);
	put_each(&history_counters, put_counter);
	put_slices();
	detail_flush(writer);
}

void contents_of_tail(struct sink *sink)
{
	events_write_rest(sink);
	detail_begin_records(writer, sink);
	put_losses();
	detail_end(writer);
}

void contents_of_view(struct sink *sink)
{
	left_out_until = history_keep_apart(clock_now());
	contents_of_head(sink);
	detail_end(writer);
	left_out_until = 0;
}

bool contents_start(void)
{
	return (writer = pages_allocate(sizeof *writer));
}
