#include "format/gmon_out.h"

/*
 * Text up to this size gets one histogram, which gprof -c needs.  Larger text is cut into aligned
 * pieces.  The choice depends on the text alone, because gprof sums files only if their ranges are
 * identical or disjoint.  A piece is written if it has samples, or if a call was made from it:
 * gprof 2.46 knows the source lines only of code that a histogram covers.
 */
enum { LARGEST_WHOLE_TEXT = 2 * 1024 * 1024, PIECE = 16 * 1024 };

static void put_number(struct gmon_out_writer *writer, uint64_t number, unsigned size)
{
	uint8_t bytes[sizeof number];

	for (unsigned i = 0; i < size; i++)
		bytes[writer->target.big_endian ? size - 1 - i : i] = (uint8_t)(number >> 8 * i);
	sink_put(writer->sink, bytes, size);
}

static void put_record_start(struct gmon_out_writer *writer, enum gmon_out_tag tag, uint64_t first,
			     uint64_t second)
{
	put_number(writer, tag, 1);
	put_number(writer, first, writer->target.address_size);
	put_number(writer, second, writer->target.address_size);
}

static uint64_t at_most(uint64_t number, uint64_t limit)
{
	return number < limit ? number : limit;
}

void gmon_out_begin(struct gmon_out_writer *writer, struct sink *sink,
		    struct gmon_out_target target)
{
	*writer = (struct gmon_out_writer){ .sink = sink, .target = target };
	sink_put(sink, GMON_OUT_MAGIC, 4);
	put_number(writer, GMON_OUT_VERSION, 4);
	sink_put_zeros(sink, GMON_OUT_HEADER_SIZE - 8);
}

struct piece {
	uint64_t low, high;
	size_t first_bin, end_bin;
};

/* Write what is left of each bin after WRITTEN.  Returns whether any has more than fits. */
static bool put_layer(struct gmon_out_writer *writer, const struct gmon_out_histogram *histogram,
		      const struct piece *piece, uint64_t written)
{
	static const char unit[GMON_OUT_UNIT_SIZE] = {
		's', 'e', 'c', 'o', 'n', 'd', 's', [15] = 's'
	};
	const size_t bin_size = sizeof(uint16_t);
	uint64_t next = piece->low;
	bool has_more = false;

	put_record_start(writer, GMON_OUT_HISTOGRAM, piece->low, piece->high);
	put_number(writer, (piece->high - piece->low) / GMON_OUT_BIN_WIDTH, 4);
	put_number(writer, histogram->rate, 4);
	sink_put(writer->sink, unit, sizeof unit);
	for (size_t i = piece->first_bin; i < piece->end_bin; i++) {
		struct gmon_out_bin bin = histogram->bin_at(histogram->bins, i);

		if (bin.samples <= written)
			continue;
		sink_put_zeros(writer->sink, (bin.address - next) / GMON_OUT_BIN_WIDTH * bin_size);
		put_number(writer, at_most(bin.samples - written, UINT16_MAX), bin_size);
		next = bin.address + GMON_OUT_BIN_WIDTH;
		has_more |= bin.samples - written > UINT16_MAX;
	}
	sink_put_zeros(writer->sink, (piece->high - next) / GMON_OUT_BIN_WIDTH * bin_size);
	return has_more;
}

/* Returns the position of the first bin after PIECE. */
static size_t put_piece(struct gmon_out_writer *writer, const struct gmon_out_histogram *histogram,
			struct piece piece)
{
	while (piece.end_bin < histogram->bin_count &&
	       histogram->bin_at(histogram->bins, piece.end_bin).address < piece.high)
		piece.end_bin++;
	for (uint64_t written = 0;
	     put_layer(writer, histogram, &piece, written) && !writer->sink->error;)
		written += UINT16_MAX;
	return piece.end_bin;
}

/* Callers are noted in the first 512 MiB of text. */
enum { NOTED_PIECES = 8 * sizeof((struct gmon_out_writer){ 0 }).calling_pieces };

#define NO_PIECE UINT64_MAX

void gmon_out_note_caller(struct gmon_out_writer *writer,
			  const struct gmon_out_histogram *histogram, uint64_t caller)
{
	uint64_t bit = caller / PIECE - histogram->low / PIECE;

	if (caller < histogram->high && bit < NOTED_PIECES)
		writer->calling_pieces[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* The number of the first piece from FROM on that has to be written.  BIN is the next one's. */
static uint64_t next_piece(const struct gmon_out_writer *writer,
			   const struct gmon_out_histogram *histogram, uint64_t from, size_t bin)
{
	uint64_t first = histogram->low / PIECE;
	uint64_t sampled = bin < histogram->bin_count
				   ? histogram->bin_at(histogram->bins, bin).address / PIECE
				   : NO_PIECE;

	for (uint64_t bit = from - first; bit < NOTED_PIECES && first + bit < sampled; bit++)
		if (writer->calling_pieces[bit / 64] >> bit % 64 & 1)
			return first + bit;
	return sampled >= from ? sampled : NO_PIECE;
}

void gmon_out_put_histogram(struct gmon_out_writer *writer,
			    const struct gmon_out_histogram *histogram)
{
	const uint64_t width = GMON_OUT_BIN_WIDTH;
	uint64_t low = histogram->low / width * width;
	uint64_t high = (histogram->high + width - 1) / width * width;
	size_t bin = 0;

	if (high - low <= LARGEST_WHOLE_TEXT) {
		put_piece(writer, histogram, (struct piece){ .low = low, .high = high });
		return;
	}

	uint64_t number = next_piece(writer, histogram, low / PIECE, bin);

	/* gprof refuses a file with no histogram. */
	for (number = number == NO_PIECE ? low / PIECE : number; number != NO_PIECE;
	     number = next_piece(writer, histogram, number + 1, bin))
		bin = put_piece(writer, histogram,
				(struct piece){ number * PIECE, (number + 1) * PIECE, bin, bin });
}

void gmon_out_put_arc(struct gmon_out_writer *writer, uint64_t caller, uint64_t callee,
		      uint64_t count)
{
	writer->has_arc = true;
	do {
		uint64_t part = at_most(count, UINT32_MAX);

		put_record_start(writer, GMON_OUT_ARC, caller, callee);
		put_number(writer, part, 4);
		count -= part;
	} while (count > 0 && !writer->sink->error);
}

void gmon_out_end(struct gmon_out_writer *writer, uint64_t any_function)
{
	if (!writer->has_arc)
		gmon_out_put_arc(writer, any_function, any_function, 0);
}
