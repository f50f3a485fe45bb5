#include "mcount/patch/text_writer.h"

#include <string.h>

#include "base/os/pages.h"
#include "base/os/sys.h"
#include "base/process/message.h"

/* No page is smaller than the gap, so all that lies between two changes is mapped. */
enum { BUFFER_SIZE = 64 * 1024, WIDEST_GAP = 4096 };

static void flush(struct text_writer *writer)
{
	if (writer->used > 0 && !writer->error) {
		long result =
			SYS(pwrite64, writer->fd, writer->buffer, writer->used, writer->start);

		if (result != (long)writer->used)
			writer->error = result < 0 ? (int)result : -EIO;
	}
	writer->used = 0;
}

void text_writer_put(struct text_writer *writer, uintptr_t address, const void *bytes, size_t size)
{
	if (address - (writer->start + writer->used) >= WIDEST_GAP ||
	    address + size - writer->start > BUFFER_SIZE)
		flush(writer);
	if (writer->error)
		return;
	if (writer->used == 0)
		writer->start = address;

	size_t offset = address - writer->start;

	memcpy(writer->buffer + writer->used, (const void *)(writer->start + writer->used),
	       offset - writer->used);
	memcpy(writer->buffer + offset, bytes, size);
	writer->used = offset + size;
}

bool text_writer_close(struct text_writer *writer, struct patched *module)
{
	flush(writer);
	if (writer->fd >= 0)
		SYS(close, writer->fd);
	pages_free(writer->buffer, BUFFER_SIZE);
	return !writer->error ||
	       patched_fail(module, "its code cannot be written through /proc/self/mem: %s",
			    message_cause(writer->error));
}

void text_writer_open(struct text_writer *writer)
{
	*writer = (struct text_writer){ .fd = sys_open_to_write(AT_FDCWD, "/proc/self/mem", 0),
					.buffer = pages_allocate(BUFFER_SIZE) };
	writer->error = writer->fd < 0 ? writer->fd : writer->buffer ? 0 : -ENOMEM;
}

/* A kernel may let the file be opened, and still refuse pages that are read-only. */
bool text_writer_try(struct patched *module)
{
	const uint8_t *last = (const uint8_t *)module->elf.text_end - 1;
	struct text_writer writer;

	text_writer_open(&writer);
	text_writer_put(&writer, (uintptr_t)last, last, 1);
	return text_writer_close(&writer, module);
}
