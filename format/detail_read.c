#include "format/detail_read.h"

#include <string.h>

#include "format/crc32.h"
#include "format/leb128.h"

#define TRUNCATED "the file is truncated"

static uint32_t load_u32(const uint8_t *bytes)
{
	return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
	       (uint32_t)bytes[3] << 24;
}

static bool refuse(struct detail_reader *reader, const char *why)
{
	reader->error = why;
	return false;
}

bool detail_has_magic(const uint8_t *bytes, size_t size)
{
	return size >= DETAIL_MAGIC_SIZE && memcmp(bytes, DETAIL_MAGIC, DETAIL_MAGIC_SIZE) == 0;
}

void detail_open(struct detail_reader *reader, const uint8_t *bytes, size_t size)
{
	/* As if a record had just ended, with the version in its checksum's place. */
	*reader = (struct detail_reader){ .bytes = bytes,
					  .size = size,
					  .at = DETAIL_MAGIC_SIZE,
					  .record_end = DETAIL_MAGIC_SIZE };
	if (!detail_has_magic(bytes, size))
		refuse(reader, "it is not a detail file");
	else if (size < DETAIL_HEADER_SIZE)
		refuse(reader, TRUNCATED);
	else if ((reader->version = load_u32(bytes + DETAIL_MAGIC_SIZE)) > DETAIL_VERSION)
		refuse(reader, "its version is newer than this gmon reads; upgrade gmon");
	else if (reader->version == 0)
		refuse(reader, "its version is 0, so the file is corrupt");
}

static bool open_record(struct detail_reader *reader)
{
	const size_t framing = DETAIL_RECORD_HEAD_SIZE + DETAIL_CHECKSUM_SIZE;
	size_t start = reader->record_start = reader->record_end + DETAIL_CHECKSUM_SIZE;
	const uint8_t *record = reader->bytes + start;

	if (reader->size - start < framing)
		return refuse(reader, TRUNCATED);
	if (load_u32(record + 4) > reader->size - start - framing)
		return refuse(reader, TRUNCATED ", or a record's length is corrupt");
	reader->type = load_u32(record);
	reader->at = start + DETAIL_RECORD_HEAD_SIZE;
	reader->record_end = reader->at + load_u32(record + 4);
	if (crc32_of(record, reader->record_end - start) !=
	    load_u32(reader->bytes + reader->record_end))
		return refuse(reader, "a checksum is wrong, so the file is corrupt");
	if (reader->type == DETAIL_END && reader->record_end + DETAIL_CHECKSUM_SIZE < reader->size)
		return refuse(reader, "bytes follow the last record, so the file is corrupt");
	return reader->type != DETAIL_END;
}

static bool take_number(struct detail_reader *reader, uint64_t *number)
{
	const uint8_t *next = reader->bytes + reader->at;
	bool is_whole = leb128_take(&next, reader->bytes + reader->record_end, number);

	reader->at = (size_t)(next - reader->bytes);
	return is_whole;
}

static bool take_item(struct detail_reader *reader, struct detail_item *item)
{
	uint64_t count, value;

	if (!take_number(reader, &count))
		return false;
	while (count-- > 0) {
		if (!take_number(reader, &value))
			return false;
		if (item->number_count < DETAIL_MOST_NUMBERS)
			item->numbers[item->number_count++] = value;
	}
	if (!take_number(reader, &count))
		return false;
	while (count-- > 0) {
		if (!take_number(reader, &value) || value > reader->record_end - reader->at)
			return false;
		if (item->string_count < DETAIL_MOST_STRINGS)
			item->strings[item->string_count++] =
				(struct detail_string){ reader->bytes + reader->at, value };
		reader->at += value;
	}
	return true;
}

bool detail_next(struct detail_reader *reader, struct detail_item *item)
{
	if (reader->error)
		return false;
	while (reader->at == reader->record_end)
		if (!open_record(reader))
			return false;
	*item = (struct detail_item){ .type = reader->type };
	if (reader->type >= DETAIL_TYPES)
		reader->at = reader->record_end;
	else if (!take_item(reader, item))
		return refuse(reader, "an item overruns its record, so the file is corrupt");
	return true;
}
