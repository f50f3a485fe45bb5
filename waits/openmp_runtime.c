#include "waits/openmp_runtime.h"

#include <dlfcn.h>
#include <string.h>

#include "base/os/dynamic.h"

enum { MOST_RUNTIMES = 16 };

atomic_uint openmp_unloads;

struct object {
	struct link_map map; /* only its address, name and dynamic section */
	uintptr_t start, size;
	void *definition;
};

struct search {
	const char *name;
	uintptr_t address;
	struct object caller, runtimes[MOST_RUNTIMES];
	size_t count;
};

static int look_in(struct dl_phdr_info *info, size_t info_size, void *argument)
{
	struct search *search = argument;
	struct object object = { .map.l_addr = info->dlpi_addr,
				 .map.l_name = (char *)info->dlpi_name };

	(void)info_size;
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
	if (search->address - object.start < object.size)
		search->caller = object;
	/* One that comes before this library is a wrapper too, and has passed the call on. */
	if (object.map.l_ld == _DYNAMIC)
		search->count = 0;
	else if (search->count < MOST_RUNTIMES &&
		 (object.definition = dynamic_find_function(&object.map, search->name, false)))
		search->runtimes[search->count++] = object;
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
				found = definition_beside(search,
							  *(uintptr_t *)(search->caller.map.l_addr +
									 import->r_offset));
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
	for (const ElfW(Dyn) *entry = search->caller.map.l_ld; entry && entry->d_tag; entry++)
		for (size_t i = 0; entry->d_tag == DT_NEEDED && i < search->count; i++) {
			const char *path = search->runtimes[i].map.l_name;
			const char *slash = strrchr(path, '/');

			if (strcmp(tables->names + entry->d_un.d_val, slash ? slash + 1 : path) ==
			    0)
				return search->runtimes[i].definition;
		}
	return NULL;
}

void *openmp_bind(struct openmp_binding *binding, const char *name, const void *caller)
{
	struct search search = { .name = name, .address = (uintptr_t)caller };
	unsigned unloads = openmp_unloads;
	int saved_errno = errno;
	void *found = NULL;

	dl_iterate_phdr(look_in, &search);
	if (search.count > 1) {
		struct dynamic_tables tables = loader_read_tables(&search.caller.map);

		found = by_other_imports(&search, &tables);
		found = found ? found : by_global_scope(name);
		found = found ? found : by_needed_files(&search, &tables);
	}
	found = found ? found : search.runtimes[0].definition;
	*binding =
		(struct openmp_binding){ search.caller.start, search.caller.size, found, unloads };
	errno = saved_errno;
	return found;
}

WRAPPER(int, dlclose, void *handle)
{
	int result = NEXT_UNARY(dlclose)(handle);

	openmp_unloads++;
	return result;
}
