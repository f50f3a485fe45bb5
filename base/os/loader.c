/*
 * Without _dl_find_object(), objects are noted in a table from the loader's list.  Any of them may
 * be unloaded unseen, so a note is believed only while the object's headers are still in place.
 */
#include "base/os/loader.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/os/clock.h"
#include "base/os/pages.h"

/* glibc's struct dl_find_object, as it is on both CPUs. */
struct libc_answer {
	uint64_t flags;
	uintptr_t start, end;
	const struct link_map *link_map;
	uintptr_t eh_frame_header;
	uint64_t reserved[7];
};

int libc_find_object(uintptr_t address, struct libc_answer *answer) __asm__("_dl_find_object")
	__attribute__((weak, visibility("default")));

enum { MOST_NOTES = 2048, MOST_OBJECTS = 65536, MOST_SEGMENTS = 17, LEAST_PAGE = 4096 };

/* How long an unchanged end of the list is taken to mean that nothing has been loaded. */
#define LIST_TRUSTED_NS (50 * NS_PER_MS)

struct headers {
	ElfW(Ehdr) elf;
	ElfW(Phdr) segments[MOST_SEGMENTS];
};

struct note {
	struct loaded_object object; /* ends at 0 if the note is unused */
	uintptr_t bias, dynamic;
	uint64_t headers_hash;
	/* The widest space between segments.  In the loader's, the kernel may map others. */
	uintptr_t gap_start, gap_size;
};

/* The version is odd during a write.  Nobody waits: a reader passes over, and a writer gives up. */
static struct slot {
	_Atomic uint64_t version;
	struct note note;
} slots[MOST_NOTES] LARGE;

static atomic_size_t slots_used;

/* The list's last entry when all of it was noted.  A torn reading only fails to match. */
static struct {
	_Atomic uintptr_t address;
	_Atomic uint64_t hash;
	_Atomic int64_t read_at;
} list_end;

static uint64_t hash_words(const void *words, size_t size)
{
	typedef uint64_t __attribute__((may_alias)) word;
	uint64_t hash = 0;

	for (size_t i = 0; i < size / sizeof(word); i++)
		hash = (hash ^ hash >> 29 ^ ((const word *)words)[i]) *
		       UINT64_C(0x9e3779b97f4a7c15);
	return hash;
}

static bool read_slot(struct slot *slot, struct note *note)
{
	uint64_t version = atomic_load_explicit(&slot->version, memory_order_acquire);

	*note = slot->note;
	/* Pairs with the fence in write_slot(). */
	atomic_thread_fence(memory_order_acquire);
	return version % 2 == 0 && version == slot->version;
}

static bool write_slot(struct slot *slot, const struct note *note)
{
	uint64_t version = slot->version & ~UINT64_C(1);

	if (!atomic_compare_exchange_strong(&slot->version, &version, version + 1))
		return false;
	atomic_thread_fence(memory_order_release);
	slot->note = *note;
	atomic_store_explicit(&slot->version, version + 2, memory_order_release);
	return true;
}

static bool holds(const struct note *note, uintptr_t address)
{
	return address >= note->object.start && address < note->object.end &&
	       address - note->gap_start >= note->gap_size;
}

static void add_segment(struct note *note, uintptr_t start, size_t size)
{
	if (!note->object.end) {
		note->object.start = start & -(uintptr_t)LEAST_PAGE;
	} else if (start - note->object.end > note->gap_size) {
		note->gap_start = note->object.end;
		note->gap_size = start - note->object.end;
	}
	note->object.end = start + size;
}

/* Returns the address that the segments give the dynamic section. */
static uintptr_t describe(const ElfW(Phdr) *segments, size_t count, struct note *note)
{
	uintptr_t dynamic = 0;

	note->object.end = note->object.eh_frame_header = note->gap_size = 0;
	for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
		uintptr_t at = note->bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD)
			add_segment(note, at, segment->p_memsz);
		else if (segment->p_type == PT_GNU_EH_FRAME)
			note->object.eh_frame_header = at;
		else if (segment->p_type == PT_DYNAMIC)
			dynamic = at;
	}
	return dynamic;
}

/* The executable is never unloaded, and in a static link it is in no list. */
static const struct note *executable(void)
{
	static struct note note;
	static atomic_bool is_known;

	if (is_known)
		return &note;

	const struct link_map *map = _r_debug.r_map;
	struct note found = { .object.link_map = map, .bias = map ? map->l_addr : 0 };

	describe((const ElfW(Phdr) *)getauxval(AT_PHDR), getauxval(AT_PHNUM), &found);
	/* Threads that race here store the same values. */
	note = found;
	is_known = true;
	return &note;
}

/* Whether the ELF header is at HEADER.  Tools that edit a library may move the segments' table. */
static bool describe_at(struct peek *peek, uintptr_t header, struct note *note)
{
	struct headers headers;

	if (!peek_copy(peek, header, &headers, sizeof headers) ||
	    memcmp(headers.elf.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	note->headers_hash = hash_words(&headers, sizeof headers);

	size_t count = headers.elf.e_phnum < MOST_SEGMENTS ? headers.elf.e_phnum : MOST_SEGMENTS;

	return (headers.elf.e_phoff == sizeof headers.elf ||
		peek_copy(peek, header + headers.elf.e_phoff, headers.segments,
			  count * sizeof *headers.segments)) &&
	       describe(headers.segments, count, note) == note->dynamic &&
	       note->object.start == header;
}

/*
 * The header is at the bias, unless the object was linked for some address, as prelinked libraries
 * and old vDSOs are.  Then it shares a page with the dynamic section, or with the hash table.
 */
static bool describe_library(struct peek *peek, struct note *note)
{
	ElfW(Dyn) entry;

	if (describe_at(peek, note->bias, note) ||
	    describe_at(peek, note->dynamic & -(uintptr_t)LEAST_PAGE, note))
		return true;
	for (uintptr_t at = note->dynamic; peek_copy(peek, at, &entry, sizeof entry) && entry.d_tag;
	     at += sizeof entry)
		if (entry.d_tag == DT_GNU_HASH || entry.d_tag == DT_HASH)
			return describe_at(peek, entry.d_un.d_ptr & -(uintptr_t)LEAST_PAGE, note);
	return false;
}

static bool is_still_listed(struct peek *peek, const struct note *note)
{
	struct link_map map, before;

	return peek_copy(peek, (uintptr_t)note->object.link_map, &map, sizeof map) &&
	       map.l_addr == note->bias && (uintptr_t)map.l_ld == note->dynamic &&
	       peek_copy(peek, (uintptr_t)map.l_prev, &before, sizeof before) &&
	       before.l_next == note->object.link_map;
}

static bool is_current(struct peek *peek, const struct note *note)
{
	struct headers headers;

	return peek_copy(peek, note->object.start, &headers, sizeof headers) &&
	       hash_words(&headers, sizeof headers) == note->headers_hash &&
	       (!peek->copies || is_still_listed(peek, note));
}

static bool search_notes(struct peek *peek, uintptr_t address, struct loaded_object *object)
{
	struct note note;

	for (struct slot *slot = slots; slot < slots + slots_used; slot++) {
		if (!holds(&slot->note, address))
			continue;
		if (read_slot(slot, &note) && holds(&note, address) && is_current(peek, &note)) {
			*object = note.object;
			return true;
		}
		write_slot(slot, &(struct note){ 0 });
		list_end.address = 0;
	}
	return false;
}

static bool recall(struct note *wanted)
{
	struct note note;

	for (struct slot *slot = slots; slot < slots + slots_used; slot++) {
		if (slot->note.dynamic == wanted->dynamic && read_slot(slot, &note) &&
		    note.dynamic == wanted->dynamic && note.bias == wanted->bias &&
		    note.object.link_map == wanted->object.link_map) {
			*wanted = note;
			return true;
		}
	}
	return false;
}

/* False if another note may have been lost for it: a full table is started again. */
static bool keep(const struct note *note)
{
	size_t used = slots_used;

	for (struct slot *slot = slots; slot < slots + used; slot++)
		if (!slot->note.object.end && write_slot(slot, note))
			return true;
	return atomic_compare_exchange_strong(&slots_used, &used, used % MOST_NOTES + 1) &&
	       write_slot(&slots[used % MOST_NOTES], note) && used < MOST_NOTES;
}

/* The loader adds to the end of its list. */
static bool is_list_unchanged(struct peek *peek)
{
	struct link_map last;

	return list_end.address && clock_now() - list_end.read_at < LIST_TRUSTED_NS &&
	       peek_copy(peek, list_end.address, &last, sizeof last) &&
	       hash_words(&last, sizeof last) == list_end.hash;
}

/* The loader may free an entry or unmap its object at any moment, so the kernel reads them. */
__attribute__((noinline)) static bool search_list(uintptr_t address, struct loaded_object *object)
{
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	const struct link_map *at = executable()->object.link_map;
	struct link_map map;
	bool is_found = false, is_all_noted = true;

	if (is_list_unchanged(&peek))
		return false;
	for (size_t i = 0; i < MOST_OBJECTS && peek_copy(&peek, (uintptr_t)at, &map, sizeof map);
	     i++, at = map.l_next) {
		struct note note = { .object.link_map = at,
				     .bias = map.l_addr,
				     .dynamic = (uintptr_t)map.l_ld };
		bool is_known = i > 0 && recall(&note);

		if (i > 0 && !is_known && (is_known = describe_library(&peek, &note)))
			is_all_noted &= keep(&note);
		if (is_known && holds(&note, address)) {
			*object = note.object;
			is_found = true;
		}
		if (!map.l_next && is_all_noted) {
			list_end.hash = hash_words(&map, sizeof map);
			list_end.read_at = clock_now();
			list_end.address = (uintptr_t)at;
		}
	}
	return is_found;
}

bool loader_find(struct peek *peek, uintptr_t address, struct loaded_object *object)
{
	struct libc_answer answer;

	if (!libc_find_object) {
		*object = executable()->object;
		/* The second search is for a note that another thread has made meanwhile. */
		return holds(executable(), address) || search_notes(peek, address, object) ||
		       search_list(address, object) || search_notes(peek, address, object);
	}
	if (libc_find_object(address, &answer) != 0)
		return false;
	*object = (struct loaded_object){ answer.start, answer.end, answer.eh_frame_header,
					  answer.link_map };
	return true;
}
