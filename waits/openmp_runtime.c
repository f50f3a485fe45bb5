#include "waits/openmp_runtime.h"

#include <dlfcn.h>
#include <string.h>

#include "base/os/dynamic.h"

enum { MOST_RUNTIMES = 16 };

atomic_uint openmp_generation;

struct object {
	struct link_map map; /* only its address, name and dynamic section */
	uintptr_t start, size;
	void *definition;
};

struct search {
	const char *name;
	struct openmp_origin origin;
	int rank; /* of USER */
	struct object caller, user, runtimes[MOST_RUNTIMES];
	size_t count;
};

static bool holds(const struct object *object, const void *address)
{
	return (uintptr_t)address - object->start < object->size;
}

static struct object object_of(const struct dl_phdr_info *info)
{
	struct object object = { .map.l_addr = info->dlpi_addr,
				 .map.l_name = (char *)info->dlpi_name };

	for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum;
	     at++) {
		uintptr_t start = info->dlpi_addr + at->p_vaddr;

		if (at->p_type == PT_DYNAMIC)
			object.map.l_ld = (ElfW(Dyn) *)start;
		if (at->p_type != PT_LOAD)
			continue;
		object.start = object.size ? object.start : start;
		object.size = start + at->p_memsz - object.start;
	}
	return object;
}

static int look_in(struct dl_phdr_info *info, size_t info_size, void *argument)
{
	struct search *search = argument;
	struct object object = object_of(info);

	(void)info_size;
	if (holds(&object, search->origin.caller))
		search->caller = object;
	/* One that comes before this library is a wrapper too, and has passed the call on. */
	if (object.map.l_ld == _DYNAMIC)
		search->count = 0;
	else if (search->count < MOST_RUNTIMES &&
		 (object.definition = dynamic_find_function(&object.map, search->name, false)))
		search->runtimes[search->count++] = object;
	return 0;
}

static bool imports(const struct object *object, const char *name)
{
	struct dynamic_tables tables = loader_read_tables(&object->map);
	const ElfW(Rela) *import;

	for (size_t i = 0; (import = dynamic_relocation(&tables, i)); i++) {
		const ElfW(Sym) *symbol = &tables.symbols[ELF64_R_SYM(import->r_info)];

		if (symbol->st_shndx == SHN_UNDEF &&
		    strcmp(tables.names + symbol->st_name, name) == 0)
			return true;
	}
	return false;
}

/*
 * A tail call returns to whoever called its function, which may be another library.  So the user is
 * the one that imports the name and has the lock, or else the body that is running, or else the
 * first.
 */
static int look_for_user(struct dl_phdr_info *info, size_t info_size, void *argument)
{
	struct search *search = argument;
	struct object object = object_of(info);
	int rank = holds(&object, search->origin.lock)	 ? 3
		   : holds(&object, search->origin.body) ? 2
							 : 1;

	(void)info_size;
	if (rank > search->rank && imports(&object, search->name)) {
		search->rank = rank;
		search->user = object;
	}
	return 0;
}

static void *definition_beside(const struct search *search, uintptr_t address)
{
	for (const struct object *each = search->runtimes; each < search->runtimes + search->count;
	     each++)
		if (address - each->start < each->size)
			return each->definition;
	return NULL;
}

/* The caller has other functions from the runtime, which have no wrapper and may be bound by now.
 */
static void *by_other_imports(const struct search *search, const struct dynamic_tables *tables)
{
	void *found = NULL;

	for (size_t i = 0; i < 2; i++)
		for (size_t j = 0; !found && j < tables->relocation_bytes[i] / sizeof(ElfW(Rela));
		     j++) {
			const ElfW(Rela) *import = &tables->relocations[i][j];
			const char *name = tables->names +
					   tables->symbols[ELF64_R_SYM(import->r_info)].st_name;

			if (strncmp(name, "omp_", 4) == 0 || strncmp(name, "GOMP_", 5) == 0 ||
			    strncmp(name, "__kmpc_", 7) == 0)
				found = definition_beside(
					search,
					*(uintptr_t *)(search->user.map.l_addr + import->r_offset));
		}
	return found;
}

static void *by_global_scope(const char *name)
{
	void *found = NEXT_AS(__typeof__(dlsym), dlsym)(RTLD_NEXT, name);

	if (!found)
		NEXT_AS(__typeof__(dlerror), dlerror)();
	return found;
}

static void *by_needed_files(const struct search *search, const struct dynamic_tables *tables)
{
	for (const ElfW(Dyn) *entry = search->user.map.l_ld; entry && entry->d_tag; entry++)
		for (size_t i = 0; entry->d_tag == DT_NEEDED && i < search->count; i++) {
			const char *path = search->runtimes[i].map.l_name;
			const char *slash = strrchr(path, '/');

			if (strcmp(tables->names + entry->d_un.d_val, slash ? slash + 1 : path) ==
			    0)
				return search->runtimes[i].definition;
		}
	return NULL;
}

void *openmp_bind(struct openmp_binding *binding, const char *name, struct openmp_origin origin)
{
	static atomic_bool had_several;
	struct search search = { .name = name, .origin = origin };
	unsigned generation = openmp_generation;
	int saved_errno = errno;
	void *found;

	dl_iterate_phdr(look_in, &search);
	/* Answers from the time of one runtime took no hints. */
	if (search.count > 1 && !had_several) {
		openmp_generation++;
		had_several = true;
	}
	search.user = search.caller;
	found = definition_beside(&search, (uintptr_t)origin.caller);
	if (!found && search.count > 1) {
		if (!imports(&search.caller, name))
			dl_iterate_phdr(look_for_user, &search);

		struct dynamic_tables tables = loader_read_tables(&search.user.map);

		found = by_other_imports(&search, &tables);
		found = found ? found : by_global_scope(name);
		found = found ? found : by_needed_files(&search, &tables);
	}
	found = found ? found : search.runtimes[0].definition;
	*binding = (struct openmp_binding){ search.caller.start, found,
					    search.rank ? openmp_hints(origin) : 0,
					    (uint32_t)search.caller.size, generation };
	errno = saved_errno;
	return found;
}

WRAPPER(int, dlclose, void *handle)
{
	int result = NEXT_UNARY(dlclose)(handle);

	openmp_generation++;
	return result;
}
