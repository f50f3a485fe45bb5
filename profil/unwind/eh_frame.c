#include "profil/unwind/eh_frame.h"

#include <link.h>
#include <string.h>

#include "base/os/loader.h"
#include "base/process/process.h"
#include "base/util/tally.h"
#include "frame.h"

/* Function start, then FDE address; sorted. */
static struct tally executable_index;

/* What follows the length word of the record at ADDRESS. */
static struct cursor open_record(struct peek *peek, uintptr_t address)
{
	uint32_t length = 0;
	const uint8_t *body = NULL;

	address += sizeof length;
	if (peek_copy(peek, address - sizeof length, &length, sizeof length) && length != 0 &&
	    length != UINT32_MAX)
		body = peek_bytes(peek, address, length);
	if (!body)
		return (struct cursor){ .failed = true };
	return (struct cursor){ body, body + length, false, address - (uintptr_t)body };
}

static bool read_augmentation(const char *letters, struct cursor data, struct unwind_entry *entry)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			entry->pointer_encoding = cursor_byte(&data);
		else if (*letters == 'P')
			cursor_pointer(&data, cursor_byte(&data) & ENCODED_FORM);
		else if (*letters == 'L')
			cursor_byte(&data);
		else if (*letters == 'S')
			entry->is_signal_frame = true;
		else if (*letters != 'B' && *letters != 'G') /* aarch64's flags, without data */
			return false;
	}
	return !data.failed;
}

static bool read_cie(struct cursor cie, struct unwind_entry *entry, bool *is_augmented)
{
	uint64_t id = cursor_unsigned(&cie, 4);
	uint8_t version = cursor_byte(&cie);
	const char *letters = (const char *)cie.at;

	while (cursor_byte(&cie))
		continue;
	entry->code_factor = cursor_uleb(&cie);
	entry->data_factor = cursor_sleb(&cie);
	entry->return_column = version == 1 ? cursor_byte(&cie) : cursor_uleb(&cie);
	if (cie.failed || id != 0 || (version != 1 && version != 3) ||
	    entry->return_column >= REGISTER_COUNT)
		return false;
	entry->pointer_encoding = ENCODED_AS_POINTER;
	entry->is_signal_frame = false;
	*is_augmented = *letters == 'z';
	if (*is_augmented
		    ? !read_augmentation(letters + 1, cursor_span(&cie, cursor_uleb(&cie)), entry)
		    : *letters != '\0')
		return false;
	entry->common_program = cie;
	return true;
}

static bool read_fde(struct peek *peek, uintptr_t address, struct unwind_entry *entry)
{
	struct cursor fde = open_record(peek, address);
	uintptr_t here = (uintptr_t)fde.at + fde.moved_by;
	uint64_t distance_to_cie = cursor_unsigned(&fde, 4);
	bool is_augmented = false;

	if (distance_to_cie == 0 ||
	    !read_cie(open_record(peek, here - distance_to_cie), entry, &is_augmented))
		return false;
	entry->start = cursor_pointer(&fde, entry->pointer_encoding);
	entry->end = entry->start + cursor_pointer(&fde, entry->pointer_encoding & ENCODED_FORM);
	if (is_augmented)
		cursor_span(&fde, cursor_uleb(&fde));
	entry->program = fde;
	return !fde.failed;
}

/* The only form of .eh_frame_hdr that linkers write. */
struct search_table {
	uint8_t version, section_encoding, count_encoding, row_encoding;
	int32_t section;
	uint32_t count;
};

struct search_row {
	int32_t start, fde;
};

/* The last FDE that starts at or before PC, or 0. */
static uintptr_t search_header(struct peek *peek, uintptr_t base, uintptr_t pc)
{
	struct search_table table;
	struct search_row row;
	uintptr_t fde = 0;

	if (!peek_copy(peek, base, &table, sizeof table) || table.version != 1 ||
	    (table.section_encoding & ENCODED_FORM) != ENCODED_AS_S32 ||
	    table.count_encoding != ENCODED_AS_U32 ||
	    table.row_encoding != (ENCODED_FROM_TABLE | ENCODED_AS_S32))
		return 0;
	for (size_t low = 0, high = table.count; low < high;) {
		size_t middle = (low + high) / 2;

		if (!peek_copy(peek, base + sizeof table + middle * sizeof row, &row, sizeof row))
			return 0;
		if (base + (uintptr_t)(intptr_t)row.start <= pc) {
			fde = base + (uintptr_t)(intptr_t)row.fde;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return fde;
}

static uintptr_t search_executable_index(uintptr_t pc)
{
	size_t low = 0, high = tally_size(&executable_index);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (tally_at(&executable_index, middle)->key.a <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? tally_at(&executable_index, low - 1)->key.b : 0;
}

enum eh_frame_result eh_frame_find(struct peek *peek, uintptr_t pc, struct unwind_entry *entry)
{
	struct loaded_object object;

	if (!loader_find(peek, pc, &object))
		return EH_FRAME_NO_MODULE;

	uintptr_t fde = object.eh_frame_header ? search_header(peek, object.eh_frame_header, pc)
					       : search_executable_index(pc);

	if (fde && read_fde(peek, fde, entry) && pc >= entry->start && pc < entry->end)
		return EH_FRAME_FOUND;
	return EH_FRAME_NO_ENTRY;
}

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
	memset(to, 0, size);
	return SYS(pread64, fd, to, size, offset) == (long)size;
}

/* Section headers are not loaded, so they come from the file. */
static bool find_section(int fd, ElfW(Shdr) *section)
{
	static const char wanted[] = ".eh_frame";
	char name[sizeof wanted];
	ElfW(Ehdr) elf;
	ElfW(Shdr) names;

	if (!read_at(fd, &elf, sizeof elf, 0) ||
	    !read_at(fd, &names, sizeof names, elf.e_shoff + elf.e_shstrndx * sizeof names))
		return false;
	for (size_t i = 0; i < elf.e_shnum; i++)
		if (read_at(fd, section, sizeof *section, elf.e_shoff + i * sizeof *section) &&
		    read_at(fd, name, sizeof name, names.sh_offset + section->sh_name) &&
		    memcmp(name, wanted, sizeof wanted) == 0)
			return true;
	return false;
}

bool eh_frame_index_executable(uintptr_t bias)
{
	struct peek peek = { 0 };
	ElfW(Shdr) section = { 0 };
	int fd = sys_open(process.executable, O_RDONLY);
	bool indexed = fd >= 0 && find_section(fd, &section);

	if (fd >= 0)
		SYS(close, fd);

	uintptr_t at = bias + section.sh_addr, end = at + section.sh_size;

	while (indexed && at < end) {
		struct cursor record = open_record(&peek, at);
		struct unwind_entry entry;

		if (record.failed)
			break;
		if (read_fde(&peek, at, &entry) && entry.end > entry.start)
			indexed = tally_add(&executable_index,
					    (struct tally_key){ entry.start, at, 0 }, 0);
		at = (uintptr_t)record.end;
	}
	tally_sort(&executable_index);
	return indexed;
}
