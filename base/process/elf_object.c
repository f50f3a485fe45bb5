#include "base/layout.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/peek.h"
#include "base/process.h"

static size_t round_up(size_t size, size_t step)
{
	return (size + step - 1) & -step;
}

static void read_build_id(const ElfW(Phdr) *notes, struct layout *layout)
{
	size_t step = notes->p_align == 8 ? 8 : 4;
	const char *start = (const char *)(layout->bias + notes->p_vaddr);

	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes->p_memsz;) {
		const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(start + at);
		size_t content = round_up(at + sizeof *note + note->n_namesz, step);

		at = round_up(content + note->n_descsz, step);
		if (at <= round_up(notes->p_memsz, step) && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof "GNU" && memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
		    note->n_descsz <= LONGEST_BUILD_ID) {
			layout->build_id_size = note->n_descsz;
			memcpy(layout->build_id, start + content, note->n_descsz);
		}
	}
}

static void read_init(const ElfW(Phdr) *dynamic, struct layout *layout)
{
	const ElfW(Dyn) *entries = (const ElfW(Dyn) *)(layout->bias + dynamic->p_vaddr);

	for (size_t i = 0; i < dynamic->p_memsz / sizeof *entries && entries[i].d_tag; i++)
		if (entries[i].d_tag == DT_INIT)
			layout->stand_in = layout->bias + entries[i].d_un.d_ptr + 1;
}

static void read_load(const ElfW(Phdr) *segment, struct layout *layout)
{
	uintptr_t start = layout->bias + segment->p_vaddr;

	if (!layout->end) {
		layout->start = start & -process.page_size;
		layout->first_segment_end = round_up(start + segment->p_filesz, process.page_size);
	}
	layout->end = start + segment->p_memsz;
	if (segment->p_flags & PF_X)
		layout->text_end = layout->end;
}

static void describe(const ElfW(Phdr) *segments, size_t count, uintptr_t bias,
		     struct layout *layout)
{
	struct peek peek = { 0 };

	*layout = (struct layout){ .bias = bias };
	for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
		uintptr_t start = bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD)
			read_load(segment, layout);
		else if (segment->p_type == PT_GNU_EH_FRAME)
			layout->has_unwind_index = true;
		else if (segment->p_type == PT_NOTE &&
			 peek_readable(&peek, start, segment->p_memsz))
			read_build_id(segment, layout);
		else if (segment->p_type == PT_DYNAMIC &&
			 peek_readable(&peek, start, segment->p_memsz))
			read_init(segment, layout);
	}
}

bool layout_read(uintptr_t header, uintptr_t bias, struct layout *layout)
{
	struct peek peek = { 0 };
	ElfW(Ehdr) elf;

	if (!peek_copy(&peek, header, &elf, sizeof elf) ||
	    memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
	    !peek_readable(&peek, header + elf.e_phoff, elf.e_phnum * sizeof(ElfW(Phdr))))
		return false;
	describe((const ElfW(Phdr) *)(header + elf.e_phoff), elf.e_phnum, bias, layout);
	return true;
}

struct search {
	uintptr_t address;
	struct layout *found;
	bool past_executable;
};

static int consider_object(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct search *search = argument;
	struct layout layout;

	(void)size;
	describe(object->dlpi_phdr, object->dlpi_phnum, object->dlpi_addr, &layout);
	if (!search->past_executable)
		layout.stand_in = getauxval(AT_ENTRY) + 1;

	bool holds = layout_contains(&layout, search->address);

	if (holds || !search->past_executable)
		*search->found = layout;
	search->past_executable = true;
	return holds || !search->address;
}

void layout_find(uintptr_t address, struct layout *layout)
{
	dl_iterate_phdr(consider_object, &(struct search){ .address = address, .found = layout });
}

static int add_tls_size(struct dl_phdr_info *object, size_t size, void *total)
{
	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_TLS)
			*(size_t *)total +=
				object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
	return 0;
}

size_t layout_tls_size(void)
{
	size_t total = 0;

	dl_iterate_phdr(add_tls_size, &total);
	return total;
}
