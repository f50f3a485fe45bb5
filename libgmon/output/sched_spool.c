#include "libgmon/output/sched_spool.h"

#include <string.h>

#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/random.h"
#include "base/util/text.h"
#include "format/detail.h"

/* A run of whole records in a file. */
struct part {
	char path[PATH_MAX];
	uint64_t offset, size, events;
	struct stat status;
};

static struct part written, spool;
static struct part last_copy;
static struct sink buffer;
static struct detail_writer writer;
static uint64_t buffered_events;
static int64_t origin;

static void lose(uint64_t events, int cause)
{
	losses_add(LOSS_LOG, events - 1);
	losses_add_failure(LOSS_LOG, cause);
}

static int append_to_spool(struct sink *sink, const void *bytes, size_t size)
{
	(void)sink;
	if (!spool.path[0]) {
		struct text path = TEXT_IN(spool.path);

		file_make_directory(settings.detail_directory);
		text_add(&path, "%s/.gmon-%d-%lu.log", settings.detail_directory, process.pid,
			 random_next() % 1000000000);
	}

	/* Opened each time, since any thread may be the one to write, with its own descriptors. */
	int fd = sys_open_to_write(AT_FDCWD, spool.path, O_NOFOLLOW | (spool.size ? 0 : O_CREAT));
	int result = fd;

	if (fd >= 0) {
		/* Past the last whole record, whatever a failed write has left. */
		SYS(lseek, fd, spool.size, SEEK_SET);
		result = sys_write_all(fd, bytes, size);
		SYS(fstat, fd, &spool.status);
		SYS(close, fd);
	}
	if (result < 0) {
		lose(buffered_events, result);
	} else {
		spool.size += size;
		spool.events += buffered_events;
	}
	buffered_events = 0;
	return 0;
}

static void empty_buffer(void)
{
	sink_start(&buffer, append_to_spool);
	detail_begin_records(&writer, &buffer);
	buffered_events = 0;
}

void sched_spool_set_origin(int64_t moment)
{
	origin = moment;
}

void sched_spool_add(const struct event *event)
{
	uint64_t numbers[EVENT_VALUES + MOST_EVENT_VALUES];
	struct detail_string text = { event->text, event->text ? strlen(event->text) : 0 };

	numbers[EVENT_KIND] = event->kind;
	numbers[EVENT_THREAD] = event->thread;
	numbers[EVENT_TIME_NS] = event->time > origin ? (uint64_t)(event->time - origin) : 0;
	memcpy(&numbers[EVENT_VALUES], event->values, event->value_count * sizeof *numbers);
	if (!writer.sink)
		empty_buffer();
	detail_put(&writer, DETAIL_EVENT, numbers, EVENT_VALUES + event->value_count, &text,
		   event->text != NULL);
	buffered_events++;
	/* Before the sink would flush by itself, so that it is known which events each write holds.
	 */
	if (buffer.buffered >
	    SINK_BUFFER_SIZE - DETAIL_WRITER_BUFFER_SIZE - DETAIL_WRITER_BUFFER_SIZE / 2) {
		detail_flush(&writer);
		sink_flush(&buffer);
	}
}

static void copy_bytes(int fd, const struct part *part, struct sink *sink)
{
	static char chunk[SINK_BUFFER_SIZE];

	for (uint64_t done = 0; done < part->size && !sink->error;) {
		uint64_t left = part->size - done;
		long got = SYS(pread64, fd, chunk, left < sizeof chunk ? left : sizeof chunk,
			       part->offset + done);

		if (got <= 0) {
			sink->error = got ? (int)got : -EIO;
			return;
		}
		sink_put(sink, chunk, (size_t)got);
		done += (uint64_t)got;
	}
}

static void copy_part(struct part *part, struct sink *sink)
{
	struct stat status = { 0 };

	if (part->size == 0)
		return;

	int fd = sys_open(part->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);

	if (fd >= 0 && SYS(fstat, fd, &status) == 0 && file_is_same(&part->status, &status)) {
		copy_bytes(fd, part, sink);
	} else if (fd == -EMFILE) {
		sink->error = fd;
	} else {
		lose(part->events, fd < 0 ? fd : -ESTALE);
		part->size = part->events = 0;
	}
	if (fd >= 0)
		SYS(close, fd);
}

void sched_spool_copy_into(struct sink *sink)
{
	last_copy.offset = sink->position;
	copy_part(&written, sink);
	copy_part(&spool, sink);
	if (writer.sink) {
		detail_flush(&writer);
		sink_put(sink, buffer.buffer, buffer.buffered);
	}
	last_copy.size = sink->position - last_copy.offset;
	last_copy.events = written.events + spool.events + buffered_events;
}

void sched_spool_start_in_child(void)
{
	if (!settings.sched)
		return;
	written.size = written.events = spool.size = spool.events = 0;
	spool.path[0] = '\0';
	empty_buffer();
}

void sched_spool_clear(void)
{
	if (spool.path[0])
		SYS(unlinkat, AT_FDCWD, spool.path, 0);
	sched_spool_start_in_child();
}

void sched_spool_note_written(const struct file *file)
{
	if (!settings.sched)
		return;
	sched_spool_clear();
	written = last_copy;
	written.status = file->last_written;
	memcpy(written.path, file->path, sizeof written.path);
}
