#include "tool/attach/unwind.h"

#include <string.h>

#include "tool/elf/machine.h"

#ifdef __x86_64__
#define SYSTEM_CALL "\x0f\x05"
#define ADDRESS_BITS UINT64_MAX
enum { FRAME_REGISTER = 6, SP_REGISTER, RED_ZONE = 128 };
#else
#define SYSTEM_CALL "\x01\x00\x00\xd4"
/* Pointer authentication signs a return address in its upper bits. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)
enum { FRAME_REGISTER = 29, LINK_REGISTER, RED_ZONE = 0 };
#endif

/* libdwfl's callbacks are tied to a session, and these differ for each sample. */
static struct {
	const struct address_space *space;
	const struct user_state *user;
	struct user_state first; /* of the first frame that libdwfl is given */
	struct stack *stack;
	bool has_left_the_copy, has_missed_a_word;
} walk;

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
	/* In an epilogue, rules still point at what has been popped.  Only this one matters. */
	if (walk.user->sp - address - 1 < (uint64_t){ RED_ZONE }) {
		*word = walk.user->registers[FRAME_REGISTER];
		return true;
	}
	if (offset >= size || size - offset < sizeof *word) {
		walk.has_missed_a_word = true;
		walk.has_left_the_copy |= address > walk.user->sp;
		return false;
	}
	memcpy(word, walk.user->stack + offset, sizeof *word);
	*word &= ADDRESS_BITS;
	return true;
}

static bool give_registers(Dwfl_Thread *thread, void *unused)
{
	(void)unused;
	dwfl_thread_state_register_pc(thread, walk.first.pc);
	/* The last is the program counter, which has no number in DWARF. */
	return dwfl_thread_state_registers(thread, 0, (unsigned)walk.first.register_count - 1,
					   walk.first.registers);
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
	if (stack->depth == MOST_DEPTH || !dwfl_frame_pc(frame, &pc, &was_interrupted) ||
	    !address_space_find(walk.space, pc - !was_interrupted, &stack->frames[stack->depth]))
		return DWARF_CB_ABORT;
	stack->depth++;
	return DWARF_CB_OK;
}

static bool has_rules(Dwfl *session, uint64_t pc)
{
	Dwfl_Module *module = dwfl_addrmodule(session, pc);
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias = 0;

	for (int i = 0; module && !frame && i < 2; i++) {
		Dwarf_CFI *rules = (i ? dwfl_module_dwarf_cfi : dwfl_module_eh_cfi)(module, &bias);

		dwarf_cfi_addrframe(rules, pc - bias, &frame);
	}

	const bool has = frame;

	free(frame);
	return has;
}

/*
 * The frame pointer leads past the caller of a function that has no frame, as Go's and musl's
 * leaves have not.  So where its return address would be, one is taken if it follows a call of it.
 */
static void leave_frameless_leaf(struct address_space *space, struct stack *stack)
{
	struct user_state *first = &walk.first;
	struct place leaf = stack->frames[0], caller;
	uint64_t address = 0, target;

#ifdef __x86_64__
	if (first->stack_size >= sizeof address)
		memcpy(&address, first->stack, sizeof address);
#else
	/* If the frame record has it too, the function does have a frame. */
	give_word(NULL, first->registers[FRAME_REGISTER] + sizeof address, &address, NULL);
	walk.has_left_the_copy = walk.has_missed_a_word = false;
	address = address == first->registers[LINK_REGISTER] ? 0 : first->registers[LINK_REGISTER];
#endif
	if (!leaf.file || !address_space_find(space, address - 1, &caller) ||
	    caller.file != leaf.file)
		return;

	const struct binary *binary = &leaf.file->binary;
	const uint8_t *call =
		binary_bytes(binary, caller.address + 1 - LONGEST_DIRECT_CALL, LONGEST_DIRECT_CALL);

	if (!call ||
	    !machine_call_target(binary->header.e_machine, call, caller.address + 1, &target) ||
	    has_rules(space->session, first->pc))
		return;

	const struct symbol *symbol = files_symbol_at(leaf.file, leaf.address);

	if (!symbol || symbol->start != target)
		return;
	stack->frames[stack->depth++] = caller;
	first->pc = address - 1;
#ifdef __x86_64__
	first->registers[SP_REGISTER] += sizeof address;
#endif
}

static bool follows_system_call(struct place place)
{
	const size_t size = sizeof SYSTEM_CALL - 1;
	const uint8_t *code =
		place.file ? binary_bytes(&place.file->binary, place.address - size, size) : NULL;

	return code && memcmp(code, SYSTEM_CALL, size) == 0;
}

void unwind_sample(struct address_space *space, const struct record *sample, struct stack *stack)
{
	const struct user_state *user = &sample->user;
	struct place *innermost = stack->frames;

	/* During an exec or an exit, the registers are of code that is gone. */
	stack->depth = address_space_find(space, user->pc, innermost) || !sample->is_in_kernel;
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
	walk.has_left_the_copy = walk.has_missed_a_word = false;
	walk.first = *user;
	for (size_t i = 0; i < user->register_count; i++)
		walk.first.registers[i] &= ADDRESS_BITS;
	leave_frameless_leaf(space, stack);

	/* It takes a return address that it cannot read for the end of the stack. */
	bool has_ended = dwfl_getthread_frames(space->session, 1, take_frame, &(bool){ true }) == 0;
	struct place last = stack->frames[stack->depth - 1];

	if (has_ended && walk.has_left_the_copy)
		stack->ending = STACK_TOO_DEEP;
	else if (has_ended && !walk.has_missed_a_word)
		stack->ending = STACK_WHOLE;
	if (stack->ending != STACK_WHOLE && last.file &&
	    files_is_outermost(last.file, last.address))
		stack->ending = STACK_WHOLE;
	else if (stack->depth == MOST_DEPTH)
		stack->ending = STACK_TOO_DEEP;
}
