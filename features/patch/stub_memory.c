#include "features/patch/stub_memory.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include "base/os/kernel_names.h"
#include "base/os/link.h"
#include "base/process/lock.h"
#include "base/process/message.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/thread_hold.h"

/* Below the lowest, a null pointer with an offset should still fault. */
enum { LOWEST_ADDRESS = 1024 * 1024, STEPS_IN_REACH = 64 };

enum { HEAD, STUBS, DYNAMIC, UNWIND_INDEX, STACK, SEGMENTS };

struct empty_library {
	Elf64_Ehdr header;
	Elf64_Phdr segments[SEGMENTS];
	Elf64_Dyn dynamic[6];
	Elf64_Sym no_symbol;
	uint32_t hash[4];
	char no_name[8];
};

static bool is_in_reach(const struct elf_object *elf, uintptr_t start, size_t size, size_t reach)
{
	uintptr_t low = start < elf->start ? start : elf->start;
	uintptr_t high = start + size > elf->end ? start + size : elf->end;

	return high - low < reach;
}

static uintptr_t try_near(const struct elf_object *elf, uintptr_t wish, size_t size, size_t reach)
{
	long start = SYS(mmap, wish & -process.page_size, size, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start > 0 && is_in_reach(elf, (uintptr_t)start, size, reach))
		return (uintptr_t)start;
	if (start > 0)
		SYS(munmap, start, size);
	return 0;
}

/* The heap grows up from the end of the executable, so try below; and above, as far off as can be.
 */
static uintptr_t reserve(const struct elf_object *elf, size_t size, size_t reach)
{
	size_t step = reach / STEPS_IN_REACH;
	uintptr_t start = 0;

	for (size_t gap = 0; !start && gap < reach && elf->start >= LOWEST_ADDRESS + size + gap;
	     gap += step)
		start = try_near(elf, elf->start - size - gap, size, reach);
	for (size_t gap = step; !start && gap + size < reach; gap += step)
		start = try_near(elf, elf->start + reach - size - gap, size, reach);
	return start;
}

static struct empty_library describe_library(uintptr_t start, struct stub_request request)
{
	const size_t page = process.page_size, dynamic = offsetof(struct empty_library, dynamic);
	const size_t index = page + request.unwind_index;
	struct empty_library library = {
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
					 EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = (uint16_t)CPU_AUDIT_ARCH, /* which begins as ELF's number */
			    .e_version = EV_CURRENT,
			    .e_phoff = offsetof(struct empty_library, segments),
			    .e_ehsize = sizeof(Elf64_Ehdr),
			    .e_phentsize = sizeof(Elf64_Phdr),
			    .e_phnum = SEGMENTS },
		.segments = {
			[HEAD] = { PT_LOAD, PF_R | PF_W, 0, start, 0, sizeof library, page, page },
			[STUBS] = { PT_LOAD, PF_R | PF_X, 0, start + page, 0, 0, request.size, page },
			[DYNAMIC] = { PT_DYNAMIC, PF_R | PF_W, dynamic, start + dynamic, 0,
				      sizeof library.dynamic, sizeof library.dynamic, 8 },
			[UNWIND_INDEX] = { PT_GNU_EH_FRAME, PF_R, 0, start + index, 0, 0,
					   request.size - request.unwind_index, 4 },
			/* Without this, the loader would make every stack executable. */
			[STACK] = { .p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W },
		},
		.dynamic = {
			{ DT_HASH, { start + offsetof(struct empty_library, hash) } },
			{ DT_SYMTAB, { start + offsetof(struct empty_library, no_symbol) } },
			{ DT_SYMENT, { sizeof(Elf64_Sym) } },
			{ DT_STRTAB, { start + offsetof(struct empty_library, no_name) } },
			{ DT_STRSZ, { 1 } },
		},
		.hash = { 1, 1 },
	};

	return library;
}

/*
 * A debugger opens this path too, so it names the process by number.  The loader takes a path that
 * it has seen for the same library, so each is spelt in a way of its own.
 */
static bool name_descriptor(struct text *path, int fd)
{
	static unsigned libraries_made;
	char pid[24] = "";

	if (SYS(readlinkat, AT_FDCWD, "/proc/self", pid, sizeof pid - 1) < 0)
		return false;
	text_add(path, "/proc/%s/fd/", pid);
	for (unsigned bits = ++libraries_made; bits; bits /= 2)
		text_add(path, bits % 2 ? "./" : ".//");
	text_add(path, "%d", fd);
	return true;
}

static struct link_map *load_library(const struct empty_library *library)
{
	/* By name, since a static link warns of any use of dlopen(). */
	__typeof__(dlopen) *open_library = link_next("dlopen");
	int fd = (int)SYS(memfd_create, "gmon-stubs", MFD_CLOEXEC);
	char buffer[160];
	struct text path = TEXT_IN(buffer);
	struct link_map *map = NULL;

	if (fd < 0)
		return NULL;
	if (SYS(write, fd, library, sizeof *library) == sizeof *library &&
	    name_descriptor(&path, fd))
		map = open_library(path.string, RTLD_NOW | RTLD_LOCAL);
	SYS(close, fd);
	/* The descriptor's number will be another file's, which a symbolizer must not open. */
	if (map) {
		signal_mask previous = lock_enter();

		modules_rename(map, "[gmon stubs]");
		lock_leave(previous);
	}
	return map;
}

/* The loader takes a library's first address as a wish.  Returns where it put it, or 0. */
static uintptr_t place_library(const struct elf_object *elf, uintptr_t wish,
			       struct stub_request request)
{
	const size_t size = process.page_size + request.size;
	struct empty_library library = describe_library(wish, request);

	SYS(munmap, wish, size);

	struct link_map *map = load_library(&library);

	if (map && is_in_reach(elf, wish + map->l_addr, size, request.reach))
		return wish + map->l_addr;
	if (map)
		((__typeof__(dlclose) *)link_next("dlclose"))(map);
	else /* That clears what dlerror() would say. */
		link_next("dlopen");
	return 0;
}

bool stub_memory_map(struct patched *module, struct stub_request request)
{
	request.size = (request.size + process.page_size - 1) & -process.page_size;

	const size_t size = process.page_size + request.size;
	uintptr_t start = reserve(&module->elf, size, request.reach);

	if (!start)
		return patched_fail(module, "there is no free memory near it for the stubs");
	thread_hold_enter_program();
	if (link_first("dlopen") && !(start = place_library(&module->elf, start, request)) &&
	    request.may_be_plain)
		start = reserve(&module->elf, size, request.reach);
	thread_hold_leave_program();
	if (module->is_lasting && !thread_hold_is_on())
		return patched_fail(module, "%s", thread_hold_why_off());
	if (!start)
		return patched_fail(module, "the loader could not load the stubs near it; that "
					    "takes memfd_create() and /proc");

	long result = SYS(mprotect, start, size, PROT_READ | PROT_WRITE);

	if (result < 0)
		return patched_fail(module, "there is no memory for the stubs: %s",
				    message_cause((int)result));
	module->area.start = start + process.page_size;
	module->area.size = request.size;
	return true;
}

bool stub_memory_seal(struct patched *module)
{
	long result = SYS(mprotect, module->area.start, module->area.size, PROT_READ | PROT_EXEC);

	return result == 0 || patched_fail(module, "this process may not make new code: %s",
					   message_cause((int)result));
}
