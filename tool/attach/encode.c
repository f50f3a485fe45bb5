#include "tool/attach/encode.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "format/amounts.h"
#include "format/detail_put.h"
#include "tool/util/escape.h"
#include "tool/util/output.h"

static struct detail_writer writer;

static void put_process(const struct recording *recording)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof host - 1);

	const struct detail_string strings[PROCESS_STRINGS] = {
		detail_string_of(recording->name),
		detail_string_of(host),
		{ recording->command, recording->command_size },
	};

	DETAIL_PUT(&writer, DETAIL_PROCESS, recording->numbers, strings);
}

static void put_module(const struct code_file *file, uint64_t elapsed_ns)
{
	const void *id = NULL;
	ssize_t id_size = file->binary.code ? dwelf_elf_gnu_build_id(file->binary.code, &id) : 0;
	/* The file itself was open by then, so it is the one that ran unless it is newer still. */
	const uint64_t numbers[MODULE_NUMBERS] = { [MODULE_TEXT_LOW] = file->low,
						   [MODULE_TEXT_HIGH] = file->text_high,
						   [MODULE_STAND_IN] = file->binary.header.e_entry,
						   [MODULE_LOADED_NS] = elapsed_ns };
	const struct detail_string strings[MODULE_STRINGS] = {
		detail_string_of(file->path), { id, id_size > 0 ? (size_t)id_size : 0 }
	};

	DETAIL_PUT(&writer, DETAIL_MODULE, numbers, strings);
}

static void put_thread(struct thread_row row)
{
	const struct detail_string strings[THREAD_STRINGS] = { detail_string_of(row.name) };
	const uint64_t awake = row.numbers[THREAD_CPU_NS] + row.numbers[THREAD_RUNQUEUE_NS];

	row.numbers[THREAD_BLOCKED_NS] = row.alive_ns > awake ? row.alive_ns - awake : 0;
	DETAIL_PUT(&writer, DETAIL_THREAD, row.numbers, strings);
}

struct slice_amount {
	uint64_t slice;
	struct amount amount;
};

/* A slice whose amounts do not fit in one string goes on in items that have no times. */
static const struct slice_amount *put_slice(struct slice_row row, uint64_t slice,
					    const struct slice_amount *next)
{
	uint8_t bytes[DETAIL_LONGEST_STRING];

	do {
		struct detail_string strings[] = { { bytes, 0 } };

		while (next->slice == slice && strings->size + AMOUNT_MOST_BYTES <= sizeof bytes)
			strings->size += amount_pack(bytes + strings->size, next++->amount);
		DETAIL_PUT(&writer, DETAIL_SLICE, row.numbers, strings);
		for (int i = SLICE_CPU_NS; i < SLICE_NUMBERS; i++)
			row.numbers[i] = 0;
	} while (next->slice == slice);
	return next;
}

static void put_slices(const struct recording *recording)
{
	LIST(struct slice_amount) amounts = { 0 };

	EACH(key, recording->amounts.keys)
		PUSH(amounts, (struct slice_amount){ key->a,
						     { .counter = key->b + 1,
						       *AT(recording->counts, amounts.count) } });
	PUSH(amounts, (struct slice_amount){ .slice = UINT64_MAX });
	SORT_BY_KEY(amounts);

	const struct slice_amount *next = amounts.items;

	for (size_t i = 0; i < recording->slices.count; i++)
		next = put_slice(*AT(recording->slices, i), i, next);
	free(amounts.items);
}

static void put_loss(uint64_t count, const char *name, const char *description)
{
	const struct detail_string strings[LOST_STRINGS] = { detail_string_of(name),
							     detail_string_of(description) };

	if (count > 0)
		detail_put(&writer, DETAIL_LOSS, &count, 1, strings, LOST_STRINGS);
}

struct input encode_recording(const struct recording *recording)
{
	char *name = as_file_name(recording->name), *bytes = NULL;
	char *children = format_string("earlier child(ren) were left out; add $(pgrep -P %" PRIu64
				       ") to the pids",
				       recording->numbers[PROCESS_PID]);
	struct input file = { .kind = INPUT_DETAIL };
	FILE *stream = allocated(open_memstream(&bytes, &file.size));

	detail_begin(&writer, output_sink(stream));
	put_process(recording);
	EACH(module, recording->modules.keys)
		put_module((const struct code_file *)(uintptr_t)module->a,
			   recording->numbers[PROCESS_ELAPSED_NS]);
	EACH(row, recording->threads)
		put_thread(*row);
	EACH(frame, recording->frames.keys)
		detail_put(&writer, DETAIL_FRAME,
			   (uint64_t[]){ frame->a >> 32, (uint32_t)frame->a, frame->b }, 3, NULL,
			   0);
	EACH(counter, recording->counters.keys)
		detail_put(&writer, DETAIL_COUNTER,
			   (uint64_t[]){ COUNTER_RUNNING, counter->a, counter->b }, 3, NULL, 0);
	put_slices(recording);
	put_loss(recording->lost, "samples",
		 "sample(s) or other records were lost: they came faster than gmon attach could "
		 "read them; lower -F, or raise 'ulimit -l'");
	put_loss(recording->without_rules, "stacks-cut",
		 "sample(s) lack their callers, since code on their stack has neither unwind "
		 "tables nor a frame pointer");
	put_loss(recording->too_deep, "stacks-cut-deep",
		 "sample(s) lack their outer callers, since gmon attach sees only the top of a "
		 "stack; 'gmon run' sees all of it");
	put_loss(recording->switched, "stacks-cut-go",
		 "sample(s) lack their goroutine's callers, since Go had switched to the thread's "
		 "own stack, as it does to collect garbage or to call C");
	put_loss(recording->children_left_out, "earlier-children", children);
	free(children);
	detail_end(&writer);
	sink_flush(writer.sink);
	file.bytes = allocated(fclose(stream) == 0 ? bytes : NULL);
	file.path = format_string("%s.%" PRIu64, name, recording->numbers[PROCESS_PID]);
	free(name);
	return file;
}
