#include "format/detail.h"

#include <string.h>

#include "format/crc32.h"
#include "format/leb128.h"

static void store_u32(uint8_t *bytes, uint32_t number)
{
	for (int i = 0; i < 4; i++)
		bytes[i] = (uint8_t)(number >> 8 * i);
}

static void put_number(struct detail_writer *writer, uint64_t number)
{
	writer->used += leb128_put(writer->record + writer->used, number);
}

static void close_record(struct detail_writer *writer)
{
	store_u32(writer->record, writer->type);
	store_u32(writer->record + 4, (uint32_t)(writer->used - DETAIL_RECORD_HEAD_SIZE));
	store_u32(writer->record + writer->used, crc32_of(writer->record, writer->used));
	sink_put(writer->sink, writer->record, writer->used + DETAIL_CHECKSUM_SIZE);
	writer->used = DETAIL_RECORD_HEAD_SIZE;
}

void detail_flush(struct detail_writer *writer)
{
	if (writer->used > DETAIL_RECORD_HEAD_SIZE)
		close_record(writer);
}

void detail_begin_records(struct detail_writer *writer, struct sink *sink)
{
	writer->sink = sink;
	writer->used = DETAIL_RECORD_HEAD_SIZE;
}

void detail_begin(struct detail_writer *writer, struct sink *sink)
{
	uint8_t version[4];

	detail_begin_records(writer, sink);
	store_u32(version, DETAIL_VERSION);
	sink_put(sink, DETAIL_MAGIC, DETAIL_MAGIC_SIZE);
	sink_put(sink, version, sizeof version);
}

void detail_put(struct detail_writer *writer, enum detail_type type, const uint64_t *numbers,
		size_t number_count, const struct detail_string *strings, size_t string_count)
{
	size_t most = (2 + number_count + string_count) * LEB128_MOST_BYTES +
		      string_count * DETAIL_LONGEST_STRING + DETAIL_CHECKSUM_SIZE;

	if (type != writer->type || writer->used + most > sizeof writer->record)
		detail_flush(writer);
	writer->type = type;
	put_number(writer, number_count);
	for (size_t i = 0; i < number_count; i++)
		put_number(writer, numbers[i]);
	put_number(writer, string_count);
	for (size_t i = 0; i < string_count; i++) {
		size_t size = strings[i].size;

		if (size > DETAIL_LONGEST_STRING)
			size = DETAIL_LONGEST_STRING;
		put_number(writer, size);
		memcpy(writer->record + writer->used, strings[i].bytes, size);
		writer->used += size;
	}
}

void detail_end(struct detail_writer *writer)
{
	detail_flush(writer);
	writer->type = DETAIL_END;
	close_record(writer);
}
