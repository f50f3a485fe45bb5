#include "format/gmon_out_read.h"

#include <string.h>

#define TRUNCATED "the file is truncated"
#define UNIT "seconds"
#define HIGHEST_ADDRESS (UINT64_MAX / 2)

/* The file has no checksum, and a sum multiplies all other files' samples to suit the fastest. */
enum { HIGHEST_RATE = 1000000 };

/* Days of calls from one place.  A sum needs a record for every 2^32 of them. */
#define MOST_CALLS (UINT64_C(1) << 48)

static bool refuse(struct gmon_out_reader *reader, const char *why)
{
	if (!reader->error)
		reader->error = why;
	return false;
}

static const uint8_t *take_bytes(struct gmon_out_reader *reader, uint64_t size)
{
	if (reader->error || size > reader->size - reader->at) {
		refuse(reader, TRUNCATED);
		return NULL;
	}
	reader->at += size;
	return reader->bytes + reader->at - size;
}

static uint64_t decode(const struct gmon_out_reader *reader, const uint8_t *bytes, unsigned size)
{
	uint64_t number = 0;

	for (unsigned i = 0; i < size; i++)
		number = number << 8 | bytes[reader->target.big_endian ? i : size - 1 - i];
	return number;
}

static uint64_t take_number(struct gmon_out_reader *reader, unsigned size)
{
	const uint8_t *bytes = take_bytes(reader, size);

	return bytes ? decode(reader, bytes, size) : 0;
}

static bool take_bins(struct gmon_out_reader *reader, struct gmon_out_record *record)
{
	if (record->high < record->low || record->high > HIGHEST_ADDRESS)
		return refuse(reader, "a histogram's range is impossible, so the file is corrupt");
	if (record->rate == 0 || record->rate > HIGHEST_RATE)
		return refuse(reader, "a histogram's rate is impossible, so the file is corrupt");
	if (strcmp(record->unit, UNIT) != 0)
		return refuse(reader,
			      "a histogram is not in seconds; the file is foreign or corrupt");
	record->bins = take_bytes(reader, record->count * sizeof(uint16_t));
	return record->bins;
}

static bool take_histogram(struct gmon_out_reader *reader, struct gmon_out_record *record)
{
	record->rate = (uint32_t)take_number(reader, 4);

	const uint8_t *unit = take_bytes(reader, GMON_OUT_UNIT_SIZE);

	if (!unit)
		return false;
	memcpy(record->unit, unit, GMON_OUT_UNIT_SIZE - 1);
	return take_bins(reader, record);
}

/*
 * A BSD file has no tags.  It begins with two addresses and 32-bit fields: the size of the header
 * and bins together, the version, the rate and three spare.  After the bins come arcs, each of
 * three words.
 */
static bool take_bsd_record(struct gmon_out_reader *reader, struct gmon_out_record *record)
{
	unsigned word = reader->target.address_size;

	*record = (struct gmon_out_record){ .tag = reader->at ? GMON_OUT_ARC : GMON_OUT_HISTOGRAM,
					    .unit = UNIT };
	record->low = take_number(reader, word);
	record->high = take_number(reader, word);
	record->count = take_number(reader, record->tag == GMON_OUT_ARC ? word : 4);
	if (record->tag == GMON_OUT_ARC)
		return record->count < MOST_CALLS
			       ? !reader->error
			       : refuse(reader,
					"a count of calls is impossible, so the file is corrupt");
	take_bytes(reader, 4);
	record->rate = (uint32_t)take_number(reader, 4);
	if (!take_bytes(reader, 12))
		return false;
	if (record->count < reader->at)
		return refuse(reader, "its histogram's size is impossible, so the file is corrupt");
	record->count = (record->count - reader->at) / sizeof(uint16_t);
	return take_bins(reader, record);
}

bool gmon_out_next(struct gmon_out_reader *reader, struct gmon_out_record *record)
{
	unsigned address_size = reader->target.address_size;

	if (reader->error || reader->at == reader->size)
		return false;
	reader->record_start = reader->at;
	if (reader->is_bsd)
		return take_bsd_record(reader, record);
	*record = (struct gmon_out_record){ .tag = (enum gmon_out_tag)take_number(reader, 1) };
	if (record->tag > GMON_OUT_BLOCK_COUNTS)
		return refuse(reader, "a record has an unknown tag, so the file is corrupt");
	if (record->tag != GMON_OUT_BLOCK_COUNTS) {
		record->low = take_number(reader, address_size);
		record->high = take_number(reader, address_size);
	}
	record->count = take_number(reader, 4);
	if (record->tag == GMON_OUT_HISTOGRAM)
		return take_histogram(reader, record);
	if (record->tag == GMON_OUT_BLOCK_COUNTS)
		take_bytes(reader, record->count * 2 * address_size);
	return !reader->error;
}

static bool is_gnu(const uint8_t *bytes, size_t size)
{
	return size >= 4 && memcmp(bytes, GMON_OUT_MAGIC, 4) == 0;
}

/* Where the version stands, and how it reads, show the word size and the byte order. */
static bool open_bsd(struct gmon_out_reader *reader)
{
	for (unsigned form = 0; form < 4 && !reader->is_bsd; form++) {
		reader->target = (struct gmon_out_target){ form < 2 ? 8 : 4, form % 2 };

		size_t at = 2 * reader->target.address_size + 4;

		reader->is_bsd = reader->size >= at + 4 &&
				 decode(reader, reader->bytes + at, 4) == GMON_OUT_BSD_VERSION;
	}
	return reader->is_bsd;
}

bool gmon_out_has_magic(const uint8_t *bytes, size_t size)
{
	return is_gnu(bytes, size) ||
	       open_bsd(&(struct gmon_out_reader){ .bytes = bytes, .size = size });
}

/* How far a copy of READER gets before the record that stops it. */
static size_t reach(struct gmon_out_reader reader, unsigned address_size)
{
	struct gmon_out_record record;

	reader.target.address_size = address_size;
	while (gmon_out_next(&reader, &record))
		continue;
	return reader.error ? reader.record_start : reader.size;
}

/* A first histogram's unit shows the word size, even if the rest of it is damaged. */
static bool has_narrow_histogram(const struct gmon_out_reader *reader)
{
	enum { UNIT_AT = GMON_OUT_HEADER_SIZE + 1 + 4 * 4 };

	return reader->size >= UNIT_AT + sizeof UNIT &&
	       reader->bytes[GMON_OUT_HEADER_SIZE] == GMON_OUT_HISTOGRAM &&
	       memcmp(reader->bytes + UNIT_AT, UNIT, sizeof UNIT) == 0;
}

void gmon_out_open(struct gmon_out_reader *reader, const uint8_t *bytes, size_t size)
{
	*reader = (struct gmon_out_reader){ .bytes = bytes, .size = size };
	if (!is_gnu(bytes, size)) {
		if (!open_bsd(reader))
			refuse(reader, "it is not a gmon.out file");
		return;
	}
	if (!take_bytes(reader, GMON_OUT_HEADER_SIZE))
		return;
	reader->target.big_endian = bytes[4] == 0;
	if (decode(reader, bytes + 4, 4) != GMON_OUT_VERSION) {
		refuse(reader, "its version is not 1, the only one that gprof and gmon read");
		return;
	}

	size_t wide_reach = reach(*reader, 8);
	bool is_narrow = wide_reach < size &&
			 (has_narrow_histogram(reader) || reach(*reader, 4) > wide_reach);

	reader->target.address_size = is_narrow ? 4 : 8;
}

unsigned gmon_out_next_bin(const struct gmon_out_reader *reader,
			   const struct gmon_out_record *histogram, size_t *index)
{
	for (; *index < histogram->count; ++*index) {
		const uint8_t *bin = histogram->bins + *index * sizeof(uint16_t);

		if (bin[0] | bin[1])
			return (unsigned)decode(reader, bin, sizeof(uint16_t));
	}
	return 0;
}
