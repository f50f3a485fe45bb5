#include "tool/elf/go_table.h"

#include <string.h>

#include "tool/elf/section.h"
#include "tool/elf/section_walk.h"

/* The header has a magic number, the size of a word in its eighth byte, and then these words. */
enum { FUNCTION_COUNT, TEXT_START = 2, NAMES_AT, FUNCTIONS_AT = 7 };

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

static uint64_t header_word(struct section table, size_t position)
{
	return section_number_at(table, 8 + 8 * position, 8);
}

bool go_table_add(symbol_list *symbols, const struct binary *binary)
{
	struct section table = { 0 };
	uint64_t text = 0;

	EACH_SECTION(at, binary->code) {
		const uint8_t *bytes = binary_bytes(binary, at.header.sh_addr, at.header.sh_size);

		if (bytes && at.name && strstr(at.name, ".gopclntab"))
			table = (struct section){ bytes, at.header.sh_size, false };
		if (at.name && strcmp(at.name, ".text") == 0)
			text = at.header.sh_addr;
	}

	const uint64_t magic = section_number_at(table, 0, 4);

	if ((magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20) ||
	    section_number_at(table, 7, 1) != 8)
		return false;

	/* Each row has a function's offset in the text, and that of its record among these. */
	const struct section rows = section_from(table, header_word(table, FUNCTIONS_AT)),
			     names = section_from(table, header_word(table, NAMES_AT));

	text = header_word(table, TEXT_START) ? header_word(table, TEXT_START) : text;
	for (uint64_t i = 0; i < header_word(table, FUNCTION_COUNT) && i < rows.size / 8; i++) {
		const uint64_t start = section_number_at(rows, 8 * i, 4),
			       record = section_number_at(rows, 8 * i + 4, 4),
			       end = section_number_at(rows, 8 * i + 8, 4);
		const struct section name =
			section_from(names, section_number_at(rows, record + 4, 4));

		if (end > start && name.size > 0 && memchr(name.next, '\0', name.size))
			PUSH(*symbols, (struct symbol){ .start = text + start,
							.end = text + end,
							.name = (const char *)name.next,
							.is_global = true,
							.is_sized = true });
	}
	return true;
}
