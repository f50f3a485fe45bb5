/* What .eh_frame and the exception tables say of the code. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "format/leb128.h"
#include "tool/patch/survey.h"

struct reader {
	const uint8_t *next, *end;
	const struct section *section;
	bool has_failed;
};

/* What a CIE says of its FDEs. */
struct common {
	uint64_t offset;
	uint8_t address_form, table_form;
	bool is_augmented, is_understood, has_usual_entry;
};

static uint64_t take_fixed(struct reader *reader, size_t size)
{
	uint64_t number = 0;

	reader->has_failed |= (size_t)(reader->end - reader->next) < size;
	if (!reader->has_failed) {
		memcpy(&number, reader->next, size);
		reader->next += size;
	}
	return number;
}

static uint64_t take_leb128(struct reader *reader)
{
	uint64_t number;

	reader->has_failed |= !leb128_take(&reader->next, reader->end, &number);
	return number;
}

static uint64_t take_number(struct reader *reader, uint8_t form)
{
	switch (form & 0x0f) {
	case DW_EH_PE_uleb128:
		return take_leb128(reader);
	case DW_EH_PE_udata4:
		return take_fixed(reader, 4);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)take_fixed(reader, 4);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return take_fixed(reader, 8);
	default:
		reader->has_failed = true;
		return 0;
	}
}

static uint64_t take_address(struct reader *reader, uint8_t form)
{
	uint64_t here = reader->section->start + (uint64_t)(reader->next - reader->section->bytes);
	uint64_t number = take_number(reader, form);

	reader->has_failed |= (form & 0x70) > DW_EH_PE_pcrel;
	return number && (form & 0x70) == DW_EH_PE_pcrel ? here + number : number;
}

/* The CFA is %rsp + 8, the return address is below it, and that is all. */
static bool is_usual_start(const uint8_t *rules, const uint8_t *end)
{
	static const uint8_t usual[] = { DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1 };

	while (end > rules && end[-1] == DW_CFA_nop)
		end--;
	return end - rules == sizeof usual && memcmp(rules, usual, sizeof usual) == 0;
}

static struct common read_common(struct code *code, const struct section *section,
				 const Dwarf_CIE *cie, uint64_t offset)
{
	struct reader reader = { cie->augmentation_data, cie->initial_instructions, section,
				 false };
	struct common common = {
		.offset = offset,
		.table_form = DW_EH_PE_omit,
		.is_augmented = cie->augmentation[0] == 'z',
		.has_usual_entry =
			is_usual_start(cie->initial_instructions, cie->initial_instructions_end),
	};

	for (const char *letter = cie->augmentation + common.is_augmented; *letter; letter++) {
		if (*letter == 'S')
			common.has_usual_entry = false;
		else if (!common.is_augmented || !strchr("RLP", *letter))
			reader.has_failed = true;
		else if (*letter == 'R')
			common.address_form = (uint8_t)take_fixed(&reader, 1);
		else if (*letter == 'L')
			common.table_form = (uint8_t)take_fixed(&reader, 1);
		else /* The unwinder calls the personality routine. */
			code_mark(code, take_address(&reader, (uint8_t)take_fixed(&reader, 1)),
				  MARK_OPEN);
	}
	common.is_understood = !reader.has_failed;
	return common;
}

static bool mark_landing_pads(struct code *code, uint64_t table, const struct piece *piece)
{
	uint64_t base = piece->start, next = piece->start;
	size_t size;
	const uint8_t *bytes = code_bytes(code, table, &size);

	if (!bytes)
		return false;

	struct reader reader = { bytes, bytes + size, code_section_at(code, table), false };
	uint8_t form = (uint8_t)take_fixed(&reader, 1);

	if (form != DW_EH_PE_omit)
		base = take_address(&reader, form);
	if (take_fixed(&reader, 1) != DW_EH_PE_omit)
		take_leb128(&reader); /* where the types are */
	form = (uint8_t)take_fixed(&reader, 1);
	size = take_leb128(&reader);
	if (size > (size_t)(reader.end - reader.next))
		return false;
	/* With a section for each block, clang gives all their tables one end. */
	for (reader.end = reader.next + size; !reader.has_failed && reader.next < reader.end;) {
		const uint64_t first = piece->start + take_number(&reader, form);
		const uint64_t end = first + take_number(&reader, form);
		const uint64_t pad = take_number(&reader, form);

		take_leb128(&reader); /* the action */
		if (!pad)
			continue;
		code_mark(code, base + pad, MARK_OPEN | MARK_CASE);
		/* A later block's rows count from its own start, and must not overlap these. */
		if (first >= next && end <= piece->end)
			PUSH(code->try_ranges, (struct try_range){ first, end, base + pad });
		next = end > next ? end : next;
	}
	return !reader.has_failed;
}

/* A part such as f.cold begins in its function's frame, and so has rules for its first byte. */
static bool begins_without_rules(struct reader rules)
{
	while (rules.next < rules.end && *rules.next == DW_CFA_nop)
		rules.next++;
	return rules.next == rules.end ||
	       (*rules.next > DW_CFA_advance_loc && *rules.next < DW_CFA_offset) ||
	       (*rules.next >= DW_CFA_advance_loc1 && *rules.next <= DW_CFA_advance_loc4);
}

static void add_piece(struct code *code, struct reader reader, const struct common *common)
{
	struct piece piece = { .start = take_address(&reader, common->address_form) };
	uint64_t size = take_number(&reader, common->address_form), table = 0;
	uint64_t extra = common->is_augmented ? take_leb128(&reader) : 0;
	const struct section *home = code_section_at(code, piece.start);

	if (reader.has_failed || extra > (size_t)(reader.end - reader.next) || !home ||
	    !home->is_text || size == 0 || size > home->start + home->size - piece.start)
		return;

	struct reader rules = { .next = reader.next + extra, .end = reader.end };

	if (common->table_form != DW_EH_PE_omit)
		table = take_address(&reader, common->table_form);
	piece.end = piece.start + size;
	if (reader.has_failed || (table && !mark_landing_pads(code, table, &piece)))
		piece.flaw = OBSTACLE_UNDECODED;
	/* An offset of 0 means no landing pad, so a part that would begin with one begins with a
	 * NOP. */
	piece.has_usual_entry = common->has_usual_entry && begins_without_rules(rules) &&
				!code_has(code, piece.start + 1, MARK_CASE);
	piece.previous = code->pieces.count ? LAST(code->pieces)->start : 0;
	PUSH(code->pieces, piece);
}

void survey_unwind_entries(struct code *code)
{
	const struct section *section = code_section_named(code, ".eh_frame");
	LIST(struct common) commons = { 0 };
	Dwarf_CFI_Entry entry;

	if (!section)
		return;

	Elf_Data data = { .d_buf = (void *)section->bytes, .d_size = section->size };

	for (Dwarf_Off offset = 0, next;
	     dwarf_next_cfi(code->header.e_ident, &data, true, offset, &next, &entry) == 0;
	     offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			PUSH(commons, read_common(code, section, &entry.cie, offset));
			continue;
		}

		size_t rank = RANK(commons, entry.fde.CIE_pointer);
		const struct common *common = rank ? AT(commons, rank - 1) : NULL;

		if (common && common->offset == entry.fde.CIE_pointer && common->is_understood)
			add_piece(code,
				  (struct reader){ entry.fde.start, entry.fde.end, section, false },
				  common);
	}
	SORT_BY_KEY(code->try_ranges);
	free(commons.items);
}
