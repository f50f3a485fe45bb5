/* After its own magic, the file is framed as a detail file is.  gmon-run(1) lists the fields. */
#include "tool/model/run_record.h"

#include <string.h>

#include "format/detail_read.h"
#include "tool/util/output.h"

enum { RUN_ITEM = 1, SIGHTING_ITEM };

enum { RUN_STARTED, RUN_ENDED, RUN_CPU_NS, RUN_ID, RUN_WAIT_STATUS, RUN_CORES, RUN_NUMBERS };
enum { SEEN_PID, SEEN_FIRST, SEEN_LAST, SEEN_CPU_NS, SEEN_IS_RUNNING, SEEN_NUMBERS };
enum { SEEN_NAME, SEEN_OBSTACLE, SEEN_STRINGS };

const char *run_record_read(run_list *runs, const struct input *input, size_t *offset)
{
	struct detail_reader reader;
	struct detail_item item;
	const uint64_t *numbers = item.numbers;
	size_t earlier = runs->count;

	detail_open(&reader, input->bytes + INPUT_MAGIC_SIZE, input->size - INPUT_MAGIC_SIZE);
	while (detail_next(&reader, &item)) {
		if (item.type == RUN_ITEM)
			PUSH(*runs,
			     (struct run_record){ .started = numbers[RUN_STARTED],
						  .ended = numbers[RUN_ENDED],
						  .cpu_ns = numbers[RUN_CPU_NS],
						  .id = numbers[RUN_ID],
						  .wait_status = (uint16_t)numbers[RUN_WAIT_STATUS],
						  .cores = numbers[RUN_CORES],
						  .host = input_string(&item, 0) });
		if (item.type == SIGHTING_ITEM && runs->count > earlier)
			PUSH(LAST(*runs)->sightings,
			     (struct seen_process){ numbers[SEEN_PID], numbers[SEEN_FIRST],
						    numbers[SEEN_LAST], numbers[SEEN_CPU_NS],
						    numbers[SEEN_IS_RUNNING],
						    input_string(&item, SEEN_NAME),
						    input_string(&item, SEEN_OBSTACLE) });
	}
	*offset = INPUT_MAGIC_SIZE + reader.record_start;
	return reader.error;
}

static void put_sighting(struct detail_writer *writer, const struct seen_process *seen)
{
	const uint64_t numbers[SEEN_NUMBERS] = { seen->pid, seen->first_seen, seen->last_seen,
						 seen->cpu_ns, seen->is_running };
	const struct detail_string strings[SEEN_STRINGS] = {
		{ seen->name, strlen(seen->name) },
		{ seen->obstacle, strlen(seen->obstacle) },
	};

	detail_put(writer, (enum detail_type)SIGHTING_ITEM, numbers, SEEN_NUMBERS, strings,
		   SEEN_STRINGS);
}

void run_record_write(const struct run_record *run, const char *path)
{
	static struct detail_writer writer;
	struct output output = output_open(path);
	struct sink *sink = output_sink(output.stream);

	sink_put(sink, RUN_RECORD_MAGIC, INPUT_MAGIC_SIZE);
	detail_begin(&writer, sink);
	detail_put(&writer, (enum detail_type)RUN_ITEM,
		   (const uint64_t[RUN_NUMBERS]){ run->started, run->ended, run->cpu_ns, run->id,
						  (uint64_t)run->wait_status, run->cores },
		   RUN_NUMBERS, &(struct detail_string){ run->host, strlen(run->host) }, 1);
	EACH(seen, run->sightings)
		put_sighting(&writer, seen);
	detail_end(&writer);
	sink_flush(sink);
	output_close(&output);
}

void run_record_free(struct run_record *run)
{
	EACH(seen, run->sightings) {
		free(seen->name);
		free(seen->obstacle);
	}
	free(run->sightings.items);
	free(run->host);
}

void run_records_free(run_list *runs)
{
	EACH(run, *runs)
		run_record_free(run);
	free(runs->items);
}
