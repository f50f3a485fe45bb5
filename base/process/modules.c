#include "base/process/modules.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/os/clock.h"
#include "base/os/loader.h"
#include "base/os/pages.h"
#include "base/os/peek.h"
#include "base/os/valgrind.h"
#include "base/process/handover.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/procfs.h"
#include "base/util/tally.h"
#include "base/util/text.h"

enum { EXECUTABLE = 1, MOST_MODULES = UINT16_MAX };

static struct elf_object executable;
static struct vector modules; /* struct module, by id */
static struct vector loaded;  /* ids, in order of address */
static struct vector paths;   /* terminated strings */

static struct tally ids; /* by hashes of path and build id: the latest module that has them */

/* When the map was last known to be whole; see modules_refresh_for_unload(). */
static struct load_counters counters_seen;

static struct module *module_of(uint32_t id)
{
	return (struct module *)modules.items + id - 1;
}

static uint32_t *loaded_ids(void)
{
	return loaded.items;
}

size_t modules_count(void)
{
	return modules.count;
}

const struct module *modules_at(uint32_t id)
{
	return module_of(id);
}

const char *modules_path(const struct module *module)
{
	return (const char *)paths.items + module->path_offset;
}

/* How many loaded modules start at or before ADDRESS. */
static size_t rank_of(uintptr_t address)
{
	size_t low = 0, high = loaded.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (module_of(loaded_ids()[middle])->elf.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint64_t hash_of(const void *bytes, size_t size)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < size; i++)
		hash = (hash + ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
	return hash;
}

/* A library that is loaded again keeps its id, so that the profile does not grow with time. */
static uint32_t store(struct module *module, const char *path)
{
	struct tally_key key = { hash_of(path, strlen(path)),
				 hash_of(module->elf.build_id, LONGEST_BUILD_ID), 0 };
	struct tally_entry *latest = tally_add(&ids, key, 0);
	uint32_t id = latest ? (uint32_t)latest->sum : 0;

	if (id && module_of(id)->unloaded_at && strcmp(modules_path(module_of(id)), path) == 0) {
		module->path_offset = module_of(id)->path_offset;
		module->loaded_at = module_of(id)->loaded_at;
		*module_of(id) = *module;
		return id;
	}
	module->path_offset = paths.count;
	module->loaded_at = clock_now();
	if (!latest || modules.count == MOST_MODULES ||
	    !vector_append(&paths, 1, path, strlen(path) + 1) ||
	    !vector_append(&modules, sizeof *module, module, 1))
		return 0;
	latest->sum = modules.count;
	return (uint32_t)modules.count;
}

static uint32_t add(struct module *module, const char *path)
{
	uint32_t id = vector_reserve(&loaded, sizeof id, 1) ? store(module, path) : 0;

	if (!id) {
		losses_add(LOSS_DETAIL, 1);
		return 0;
	}

	size_t rank = rank_of(module->elf.start);

	for (size_t i = loaded.count++; i > rank; i--)
		loaded_ids()[i] = loaded_ids()[i - 1];
	loaded_ids()[rank] = id;
	return id;
}

/* The loader may unmap a library or free its link map at any moment, so the kernel reads them. */
static struct peek fresh_peek(void)
{
	static _Alignas(8) char bytes[4 * PATH_MAX] LARGE;
	static struct peek_copies copies;

	copies = (struct peek_copies){ bytes, sizeof bytes, 0 };
	return (struct peek){ .copies = &copies };
}

static bool find_object(uintptr_t address, struct loaded_object *object)
{
	return loader_find(&(struct peek){ .copies = &(struct peek_copies){ 0 } }, address, object);
}

/* Returns a copy of its name, or NULL. */
static const char *read_link_map(struct peek *peek, const void *address, struct link_map *map)
{
	return peek_copy(peek, (uintptr_t)address, map, sizeof *map)
		       ? peek_string(peek, map->l_name)
		       : NULL;
}

static bool names_descriptor(const char *name)
{
	return strncmp(name, "/proc/", strlen("/proc/")) == 0 ||
	       strncmp(name, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

/* The loader keeps a name as it was given, though the directory or descriptor may change. */
static const char *absolute_path(const char *name, const struct elf_object *elf)
{
	static char buffer[PATH_MAX] LARGE;
	if (name[0] == '/' && !names_descriptor(name))
		return name;
	if (procfs_mapped_path(elf->start, elf->first_segment_end, buffer))
		return buffer;
	if (name[0] == '/' || !strrchr(name, '/') || SYS(getcwd, buffer, sizeof buffer) < 0)
		return name;

	struct text path = { buffer, strlen(buffer), sizeof buffer, false };

	text_add(&path, "/%s", name);
	return buffer;
}

/* Another module may lie between its text and its data. */
static bool has_text_at(const struct elf_object *elf, uintptr_t address)
{
	return address >= elf->start && address < elf->text_end;
}

static uint32_t discover(uintptr_t address)
{
	struct loaded_object object;
	struct link_map map;
	struct module module = { 0 };

	if (!find_object(address, &object))
		return 0;

	struct peek peek = fresh_peek();
	const char *name = read_link_map(&peek, object.link_map, &map);

	if (!name || !elf_object_read(&peek, object.start, map.l_addr, &module.elf) ||
	    !has_text_at(&module.elf, address))
		return 0;
	module.link_map = object.link_map;
	module.name_hash = hash_of(name, strlen(name));
	/* An old loader leaves it nameless. */
	if (!*name && object.start == getauxval(AT_SYSINFO_EHDR))
		return add(&module, "linux-vdso.so.1");

	const char *path = absolute_path(name, &module.elf);

	handover_offer(name[0] == '/' ? name : path, path);
	return add(&module, path);
}

place modules_place(uintptr_t address)
{
	size_t rank = rank_of(address);
	uint32_t id = rank ? loaded_ids()[rank - 1] : 0;

	if (!id || !has_text_at(&module_of(id)->elf, address))
		id = discover(address);
	return (place)id << PLACE_ADDRESS_BITS |
	       place_address(address - (id ? module_of(id)->elf.bias : 0));
}

place modules_place_of_data(uintptr_t address)
{
	size_t rank = rank_of(address);
	uint32_t id = rank ? loaded_ids()[rank - 1] : 0;

	if (!id || !elf_object_contains(&module_of(id)->elf, address))
		return 0;
	return (place)id << PLACE_ADDRESS_BITS | place_address(address - module_of(id)->elf.bias);
}

enum presence { STILL_THERE, UNLOADED, REPLACED };

static bool has_same_name(const struct module *module)
{
	struct peek peek = fresh_peek();
	struct link_map map;
	const char *name = read_link_map(&peek, module->link_map, &map);

	return name && hash_of(name, strlen(name)) == module->name_hash;
}

/* A newcomer often gets the very same addresses, so if there MAY_BE_NEW ones, names are read. */
static enum presence check_presence(uint32_t id, bool may_be_new)
{
	const struct module *module = module_of(id);
	struct loaded_object object;

	if (id == EXECUTABLE)
		return STILL_THERE;
	if (!find_object(module->elf.start, &object))
		return UNLOADED;
	if (object.link_map == module->link_map && object.start == module->elf.start &&
	    (!may_be_new || has_same_name(module)))
		return STILL_THERE;
	/* Asked again, because an unload may have finished between the two looks. */
	return find_object(module->elf.start, &object) ? REPLACED : UNLOADED;
}

static void drop_marked(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < loaded.count; i++)
		if (!module_of(loaded_ids()[i])->unloaded_at)
			loaded_ids()[kept++] = loaded_ids()[i];
	loaded.count = kept;
}

static void forget_unloaded(void (*settle)(void), bool may_be_new)
{
	size_t gone = 0;

	for (size_t i = 0; i < loaded.count; i++) {
		enum presence presence = check_presence(loaded_ids()[i], may_be_new);

		if (presence == REPLACED) {
			/* What is still waiting came after dlclose() settled, so most is the
			 * newcomer's. */
			losses_add(LOSS_MODULE_RACE, 1);
			module_of(loaded_ids()[i])->unloaded_at = clock_now();
		}
		if (presence != STILL_THERE) {
			module_of(loaded_ids()[i])->link_map = NULL;
			gone++;
		}
	}
	if (gone == 0)
		return;
	drop_marked();
	settle();
	for (size_t i = 0; i < loaded.count; i++)
		if (loaded_ids()[i] != EXECUTABLE && !module_of(loaded_ids()[i])->link_map)
			module_of(loaded_ids()[i])->unloaded_at = clock_now();
	drop_marked();
}

static void discover_all(void)
{
	struct loaded_object object;
	struct peek peek = fresh_peek();
	struct link_map map;

	if (!find_object(executable.stand_in, &object))
		return;
	map.l_next = (struct link_map *)object.link_map;
	for (size_t steps = 0; steps < MOST_MODULES; steps++) {
		if (!peek_copy(&peek, (uintptr_t)map.l_next, &map, sizeof map))
			break;
		if (find_object((uintptr_t)map.l_ld, &object))
			modules_place(object.start);
	}
}

void modules_refresh(void (*settle)(void))
{
	valgrind_hush(true);
	forget_unloaded(settle, true);
	discover_all();
	valgrind_hush(false);
}

void modules_refresh_for_unload(void (*settle)(void), struct load_counters counters)
{
	if (counters.loads != counters_seen.loads)
		modules_refresh(settle);
	else if (counters.unloads != counters_seen.unloads)
		forget_unloaded(settle, false);
	counters_seen = counters;
}

void modules_rename(struct link_map *library, const char *name)
{
	const size_t length = strlen(name);
	const uint64_t old_hash = hash_of(library->l_name, strlen(library->l_name));

	memcpy(library->l_name, name, length + 1);
	for (size_t i = 0; i < loaded.count; i++) {
		struct module *module = module_of(loaded_ids()[i]);

		/* One that is gone may have had the same record, but not that name as well. */
		if (module->link_map != library || module->name_hash != old_hash)
			continue;
		module->name_hash = hash_of(name, length);
		memcpy((char *)paths.items + module->path_offset, name, length + 1);
	}
}

static void add_executable(void)
{
	add(&(struct module){ .elf = executable }, process.executable);
}

void modules_start(const struct elf_object *elf)
{
	executable = *elf;
	handover_start();
	if (!handover_offer(process.executable, process.executable))
		handover_offer("/proc/self/exe", process.executable);
	add_executable();
}

void modules_restart(void)
{
	vector_abandon(&modules, false);
	vector_abandon(&loaded, false);
	vector_abandon(&paths, false);
	tally_abandon(&ids, false);
	counters_seen = (struct load_counters){ 0 };
	add_executable();
}
