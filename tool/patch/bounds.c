/* Where each piece of code begins and ends, by the unwind entries and the symbols together. */
#include <string.h>

#include "tool/elf/section_walk.h"
#include "tool/patch/survey.h"

struct label {
	uint64_t start, size;
	const char *name;
	bool is_function, is_data;
};

typedef LIST(struct label) label_list;

static void add_labels(struct code *code, label_list *labels, Elf_Scn *section,
		       const GElf_Shdr *table)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(code->elf, table->sh_link, symbol.st_name);
		const struct section *home = code_section_at(code, symbol.st_value);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name)
			continue;
		if (symbol.st_shndx == SHN_UNDEF) {
			code->uses_pg |= code_is_hook(name);
			continue;
		}
		if (!home || !home->is_text || type == STT_TLS || type == STT_SECTION ||
		    symbol.st_shndx == SHN_ABS)
			continue;
		if (table->sh_type == SHT_DYNSYM)
			code_mark(code, symbol.st_value, MARK_OPEN);
		if (type == STT_GNU_IFUNC)
			code_mark(code, symbol.st_value, MARK_EARLY);
		PUSH(*labels, (struct label){ symbol.st_value, symbol.st_size, name,
					      type == STT_FUNC || type == STT_GNU_IFUNC,
					      type == STT_OBJECT });
	}
}

/* Of those at one address, a function comes first, and of those the longest. */
static int compare_labels(const void *left_item, const void *right_item)
{
	const struct label *left = left_item, *right = right_item;

	if (left->is_function != right->is_function)
		return ORDER(right->is_function, left->is_function);
	return left->size != right->size ? ORDER(right->size, left->size)
					 : strcmp(left->name, right->name);
}

/* Nothing is proven of code that two pieces claim. */
static void sort_pieces(struct code *code)
{
	size_t kept = 0;

	SORT_BY_KEY(code->pieces);
	EACH(piece, code->pieces) {
		struct piece *before = kept ? AT(code->pieces, kept - 1) : NULL;

		if (!before || before->end <= piece->start) {
			*AT(code->pieces, kept++) = *piece;
		} else if (before->start != piece->start || before->end != piece->end) {
			before->end = piece->end > before->end ? piece->end : before->end;
			before->flaw = OBSTACLE_UNDECODED;
		}
	}
	code->pieces.count = kept;
}

/*
 * Add the functions among the labels from FIRST up to LAST, which lie between two unwind entries
 * and before END.  A label of another kind may be that of a block which the program copies or
 * checks.
 */
static void add_without_entries(struct code *code, const struct label *first,
				const struct label *last, uint64_t end)
{
	enum obstacle flaw = OBSTACLE_NONE;
	uint64_t covered = 0;

	for (const struct label *label = first; label < last; label++) {
		if (label->is_function && label->size && label->start >= covered)
			covered = label->start + label->size;
		else if (!label->is_function && label->start >= covered)
			flaw = OBSTACLE_DATA;
		/* Such a label comes after a function's at the same address. */
		if (!label->is_function && label > first && label[-1].start == label->start)
			flaw = OBSTACLE_DATA;
	}
	covered = 0;
	for (const struct label *label = first, *next = first; label < last; label++) {
		while (next < last && (next->start <= label->start || !next->is_function))
			next++;
		if (!label->is_function || label->start < covered ||
		    label->size > end - label->start)
			continue;
		covered = label->size	? label->start + label->size
			  : next < last ? next->start
					: end;
		PUSH(code->pieces, (struct piece){ .start = label->start,
						   .end = covered,
						   .has_usual_entry = true,
						   .flaw = flaw });
	}
}

static void add_unwindless(struct code *code, const label_list *labels)
{
	const size_t entries = code->pieces.count;

	for (size_t i = 0, next = 0; i < labels->count;) {
		const struct label *first = AT(*labels, i++);
		const struct section *home = code_section_at(code, first->start);
		uint64_t end = home->start + home->size;

		while (next < entries && AT(code->pieces, next)->end <= first->start)
			next++;
		if (next < entries && AT(code->pieces, next)->start < end)
			end = AT(code->pieces, next)->start;
		if (end <= first->start)
			continue;
		while (i < labels->count && AT(*labels, i)->start < end)
			i++;
		add_without_entries(code, first, labels->items + i, end);
	}
}

static void apply_label(struct code *code, const struct label *label)
{
	struct piece *piece = code_piece_at(code, label->start);

	if (piece && label->is_data)
		piece->flaw = OBSTACLE_DATA;
	if (piece && piece->start == label->start) {
		piece->name = piece->name ? piece->name : label->name;
		return;
	}
	if (label->is_function) {
		code_mark(code, label->start, MARK_OPEN);
		PUSH(code->strays, label->start);
	}
}

/* Assembly may give one function several unwind entries.  Only the first is a way in. */
static void mark_later_entries(struct code *code, const label_list *labels)
{
	uint64_t covered = 0;
	size_t next = 0;

	EACH(piece, code->pieces) {
		for (; next < labels->count && AT(*labels, next)->start < piece->start; next++) {
			const struct label *label = AT(*labels, next);

			if (label->is_function && label->start + label->size > covered)
				covered = label->start + label->size;
		}
		if (!piece->name && piece->start < covered)
			piece->has_usual_entry = false;
	}
}

void survey_bounds(struct code *code)
{
	label_list labels = { 0 };

	EACH_SECTION(at, code->elf)
		if (at.header.sh_type == SHT_SYMTAB || at.header.sh_type == SHT_DYNSYM)
			add_labels(code, &labels, at.section, &at.header);
	SORT_BY_KEY_THEN(labels, compare_labels);
	sort_pieces(code);
	add_unwindless(code, &labels);
	sort_pieces(code);
	EACH(label, labels)
		apply_label(code, label);
	mark_later_entries(code, &labels);
	EACH(piece, code->pieces) {
		piece->owner = NONE;
		code_mark(code, piece->start, MARK_START);
	}
	code_mark(code, code->header.e_entry, MARK_OPEN);
	free(labels.items);
}
