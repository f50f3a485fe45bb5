#include "tool/attach/address_space.h"

#include <string.h>

#ifdef __x86_64__
#define SYSTEM_CALL "\x0f\x05"
#define ADDRESS_BITS UINT64_MAX
#else
#define SYSTEM_CALL "\x01\x00\x00\xd4"
/* Pointer authentication signs a return address in its upper bits. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)
#endif

/* libdwfl's callbacks are tied to a session, and these differ for each sample. */
static struct {
	const struct address_space *space;
	const struct user_state *user;
	struct stack *stack;
	bool has_left_the_copy;
} walk;

struct code_file *address_space_map(struct address_space *space, pid_t tid,
				    const struct proc_mapping *mapping)
{
	struct code_file *file = files_find(tid, mapping);
	struct address_space before = *space;

	*space = (struct address_space){ 0 };
	EACH(region, before.regions) {
		struct region below = *region, above = *region;

		below.end = below.end < mapping->start ? below.end : mapping->start;
		above.start = above.start > mapping->end ? above.start : mapping->end;
		if (below.start < below.end)
			PUSH(space->regions, below);
		if (above.start < above.end)
			PUSH(space->regions, above);
	}
	PUSH(space->regions, (struct region){ mapping->start, mapping->end,
					      file ? files_bias(file, mapping) : 0, file });
	SORT_BY_KEY(space->regions);
	/* A JIT compiler maps all the time, which changes no file's unwind rules. */
	if (!file) {
		space->session = before.session;
		before.session = NULL;
	}
	address_space_free(&before);
	return file;
}

static bool find_place(const struct address_space *space, uint64_t address, struct place *place)
{
	size_t rank = RANK(space->regions, address);
	const struct region *region = rank ? AT(space->regions, rank - 1) : NULL;
	bool is_code = region && address < region->end;

	*place = is_code ? (struct place){ region->file, address - region->bias }
			 : (struct place){ NULL, address };
	return is_code;
}

static int give_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		     char **path, Elf **elf)
{
	(void)module, (void)name, (void)base, (void)path;
	*elf = elf_begin(-1, ELF_C_READ_MMAP, *data);
	return -1;
}

/* A search would leave the rings unread for too long. */
static int give_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)path, (void)link, (void)checksum, (void)found;
	return -1;
}

static pid_t give_thread(Dwfl *session, void *unused, void **state)
{
	(void)session, (void)unused;
	*state = *state ? NULL : &walk;
	return *state != NULL;
}

static bool give_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *unused)
{
	const uint64_t offset = address - walk.user->sp, size = walk.user->stack_size;

	(void)session, (void)unused;
	/* An epilogue's rules can still point at a register that has been popped. */
	if (offset >= size || size - offset < sizeof *word) {
		walk.has_left_the_copy |= address > walk.user->sp;
		return false;
	}
	memcpy(word, walk.user->stack + offset, sizeof *word);
	*word &= ADDRESS_BITS;
	return true;
}

static bool give_registers(Dwfl_Thread *thread, void *unused)
{
	const size_t count = walk.user->register_count - 1;
	Dwarf_Word registers[MOST_REGISTERS];

	(void)unused;
	for (size_t i = 0; i < count; i++)
		registers[i] = walk.user->registers[i] & ADDRESS_BITS;
	dwfl_thread_state_register_pc(thread, walk.user->pc);
	return dwfl_thread_state_registers(thread, 0, (unsigned)count, registers) &&
	       (ADDRESS_BITS != UINT64_MAX ||
		dwfl_thread_state_registers(thread, (int)count, 1, &walk.user->pc));
}

static void begin_session(struct address_space *space)
{
	static const Dwfl_Callbacks of_files = { .find_elf = give_file,
						 .find_debuginfo = give_no_debug_file };
	static const Dwfl_Thread_Callbacks of_threads = { .next_thread = give_thread,
							  .memory_read = give_word,
							  .set_initial_registers = give_registers };
	void **data;

	space->session = allocated(dwfl_begin(&of_files));
	EACH(region, space->regions) {
		const struct code_file *file = region->file;

		if (!file || !file->binary.code)
			continue;
		dwfl_module_info(allocated(dwfl_report_module(space->session, file->path,
							      region->bias + file->low,
							      region->bias + file->high)),
				 &data, NULL, NULL, NULL, NULL, NULL, NULL);
		*data = file->binary.code;
	}
	dwfl_report_end(space->session, NULL, NULL);
	dwfl_attach_state(space->session, NULL, 1, &of_threads, NULL);
}

/* Without rules libdwfl follows the frame pointer, which may hold anything. */
static int take_frame(Dwfl_Frame *frame, void *is_first)
{
	struct stack *stack = walk.stack;
	bool was_interrupted;
	Dwarf_Addr pc;

	if (*(bool *)is_first) {
		*(bool *)is_first = false;
		return DWARF_CB_OK;
	}
	walk.has_left_the_copy |= stack->depth == MOST_DEPTH;
	if (stack->depth == MOST_DEPTH || !dwfl_frame_pc(frame, &pc, &was_interrupted) ||
	    !find_place(walk.space, pc - !was_interrupted, &stack->frames[stack->depth]))
		return DWARF_CB_ABORT;
	stack->depth++;
	return DWARF_CB_OK;
}

static bool follows_system_call(struct place place)
{
	const size_t size = sizeof SYSTEM_CALL - 1;
	const uint8_t *code =
		place.file ? binary_bytes(&place.file->binary, place.address - size, size) : NULL;

	return code && memcmp(code, SYSTEM_CALL, size) == 0;
}

void address_space_unwind(struct address_space *space, const struct record *sample,
			  struct stack *stack)
{
	const struct user_state *user = &sample->user;
	struct place *innermost = stack->frames;

	/* During an exec or an exit, the registers are of code that is gone. */
	stack->depth = find_place(space, user->pc, innermost) || !sample->is_in_kernel;
	stack->mode = !sample->is_in_kernel		? MODE_USER
		      : follows_system_call(*innermost) ? MODE_SYSTEM_CALL
							: MODE_FAULT;
	innermost->address -= stack->mode == MODE_SYSTEM_CALL;
	stack->ending = STACK_WITHOUT_RULES;
	if (!stack->depth || !user->register_count)
		return;
	if (!space->session)
		begin_session(space);
	walk.space = space;
	walk.user = user;
	walk.stack = stack;
	walk.has_left_the_copy = false;

	/* It takes a return address that it cannot read for the end of the stack. */
	bool has_ended = dwfl_getthread_frames(space->session, 1, take_frame, &(bool){ true }) == 0;
	struct place last = stack->frames[stack->depth - 1];

	if (has_ended && walk.has_left_the_copy)
		stack->ending = STACK_TOO_DEEP;
	else if (has_ended)
		stack->ending = STACK_WHOLE;
	if (stack->ending != STACK_WHOLE && last.file &&
	    files_is_outermost(last.file, last.address))
		stack->ending = STACK_WHOLE;
	else if (stack->depth == MOST_DEPTH)
		stack->ending = STACK_TOO_DEEP;
}

struct address_space address_space_copy(const struct address_space *space)
{
	struct address_space copy = { 0 };

	EACH(region, space->regions)
		PUSH(copy.regions, *region);
	return copy;
}

void address_space_free(struct address_space *space)
{
	dwfl_end(space->session);
	free(space->regions.items);
	*space = (struct address_space){ 0 };
}
