#include "tool/attach/unwind.h"

#include <string.h>

#ifdef __x86_64__
#define SYSTEM_CALL "\x0f\x05"
enum { RED_ZONE = 128, USES_FRAME_RECORDS = false };
#else
#define SYSTEM_CALL "\x01\x00\x00\xd4"
enum { RED_ZONE = 0, USES_FRAME_RECORDS = true };
#endif

/* libdwfl's callbacks are tied to a session, and these differ for each sample. */
static struct {
	const struct address_space *space;
	const struct user_state *user;
	uint64_t first[REGISTERS]; /* of the first frame that libdwfl is given */
	uint64_t without_rules;	   /* where libdwfl was stopped for want of them, or 0 */
	struct stack *stack;
	bool has_left_the_copy, has_missed_a_word;
} walk;

/* Pointer authentication signs a return address in upper bits, whose number the kernel chooses. */
static uint64_t without_signature(uint64_t word)
{
#ifdef __aarch64__
	register uint64_t x30 __asm__("x30") = word;

	__asm__("hint #7" : "+r"(x30)); /* xpaclri */
	word = x30;
#endif
	return word;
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
	const uint64_t sp = walk.user->registers[SP_REGISTER];
	const uint64_t offset = address - sp, size = walk.user->stack_size;

	(void)session, (void)unused;
	/* In an epilogue, rules still point at what has been popped.  Only this one matters. */
	if (sp - address - 1 < (uint64_t){ RED_ZONE }) {
		*word = walk.user->registers[FRAME_REGISTER];
		return true;
	}
	if (offset >= size || size - offset < sizeof *word) {
		walk.has_missed_a_word = true;
		walk.has_left_the_copy |= address > sp;
		return false;
	}
	memcpy(word, walk.user->stack + offset, sizeof *word);
	*word = without_signature(*word);
	return true;
}

static bool give_registers(Dwfl_Thread *thread, void *unused)
{
	(void)unused;
	dwfl_thread_state_register_pc(thread, walk.first[PC_REGISTER]);
	return dwfl_thread_state_registers(thread, 0, PC_REGISTER, walk.first);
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

static bool has_rules(uint64_t pc)
{
	Dwfl_Module *module = dwfl_addrmodule(walk.space->session, pc);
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

/* A frame pointer may hold anything, and Go's rules lead to stale words once it switches stacks. */
static bool add_frame(uint64_t address)
{
	struct stack *stack = walk.stack;
	struct place *next = &stack->frames[stack->depth];
	const bool is_added = stack->depth < MOST_DEPTH &&
			      !files_switches_stacks(next[-1].file, next[-1].address) &&
			      address_space_find(walk.space, address, next);

	stack->depth += is_added;
	return is_added;
}

static int take_frame(Dwfl_Frame *frame, void *is_first)
{
	bool was_interrupted;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, &was_interrupted))
		return DWARF_CB_ABORT;
	pc -= !was_interrupted;
	if (!*(bool *)is_first && !add_frame(pc))
		return DWARF_CB_ABORT;
	*(bool *)is_first = false;
	walk.without_rules = USES_FRAME_RECORDS && !has_rules(pc) ? pc : 0;
	return walk.without_rules ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool follows_system_call(struct place place)
{
	const size_t size = sizeof SYSTEM_CALL - 1;
	const uint8_t *code =
		place.file ? binary_bytes(&place.file->binary, place.address - size, size) : NULL;

	return code && memcmp(code, SYSTEM_CALL, size) == 0;
}

/* On aarch64, a signal's handler returns to two instructions that make a system call. */
static bool is_signal_return(struct place call)
{
	return follows_system_call(
		(struct place){ call.file, call.address + 1 + 2 * sizeof(uint32_t) });
}

/* Moves *RECORD on to the caller's: to 0 after the last, or to 1 if the chain is broken. */
static bool read_frame_record(uint64_t *record, uint64_t *return_address)
{
	const uint64_t at = *record;

	if (!at || !give_word(NULL, at + sizeof at, return_address, NULL))
		return false;
	if (!give_word(NULL, at, record, NULL) || (*record && *record <= at))
		*record = 1;
	return true;
}

/*
 * On aarch64, a frame record does not tell where its frame ends, so rules are of no use after code
 * that has none, as the vDSO has not.  libdwfl would use them, and give that code's frame twice.
 * Returns whether the walk came to the end of the records, or of the copy.
 */
static bool follow_frame_records(void)
{
	uint64_t first = walk.first[FRAME_REGISTER], record = first, address;

	while (read_frame_record(&record, &address))
		if (address - 1 == walk.without_rules) {
			first = record;
			break;
		}
	walk.has_left_the_copy = walk.has_missed_a_word = false;
	for (record = first; read_frame_record(&record, &address);) {
		/* The kernel's record for a signal has the link register, which may be stale. */
		if (is_signal_return(walk.stack->frames[walk.stack->depth - 1]) &&
		    !read_frame_record(&record, &address))
			break;
		if (!add_frame(address - 1))
			break;
	}
	return !record || walk.has_left_the_copy;
}

/* Where LEAF's return address would be if it had no frame; 0 unless what is there fits. */
static uint64_t frameless_return(struct place leaf)
{
	struct place caller;
	uint64_t address = 0;

#ifdef __x86_64__
	if (walk.user->stack_size >= sizeof address)
		memcpy(&address, walk.user->stack, sizeof address);
	if (!leaf.file || !address_space_find(walk.space, address - 1, &caller) || !caller.file ||
	    has_rules(walk.first[PC_REGISTER]))
		return 0;

	const struct symbol *called = files_called_before(caller.file, caller.address + 1),
			    *own = files_symbol_at(leaf.file, leaf.address);

	return called && own &&
			       (called == own ||
				(called->is_plt_stub && called->name && own->name &&
				 strcmp(called->name, own->name) == 0))
		       ? address
		       : 0;
#else
	uint64_t record = walk.first[FRAME_REGISTER];
	const uint64_t link = walk.first[LINK_REGISTER];

	/* A function with a frame has that address in its record, or has made a call since. */
	if (has_rules(walk.first[PC_REGISTER]) ||
	    (read_frame_record(&record, &address) && address == link) ||
	    !address_space_find(walk.space, link - 1, &caller))
		return 0;
	return caller.file != leaf.file ||
			       (leaf.file && files_symbol_at(leaf.file, leaf.address) !=
						     files_symbol_at(leaf.file, caller.address))
		       ? link
		       : 0;
#endif
}

/* The frame pointer leads past the caller of a function that has no frame, as a leaf often has not.
 */
static void leave_frameless_leaf(void)
{
	const uint64_t address = frameless_return(*walk.stack->frames);

	if (!address || !add_frame(address - 1))
		return;
	walk.first[PC_REGISTER] = address - 1;
#ifdef __x86_64__
	walk.first[SP_REGISTER] += sizeof address;
#endif
}

void unwind_sample(struct address_space *space, const struct record *sample, struct stack *stack)
{
	const struct user_state *user = &sample->user;
	struct place *innermost = stack->frames;

	/* During an exec or an exit, the registers are of code that is gone. */
	stack->depth = address_space_find(space, user->registers[PC_REGISTER], innermost) ||
		       !sample->is_in_kernel;
	stack->mode = !sample->is_in_kernel		? MODE_USER
		      : follows_system_call(*innermost) ? MODE_SYSTEM_CALL
							: MODE_FAULT;
	innermost->address -= stack->mode == MODE_SYSTEM_CALL;
	stack->ending = STACK_WITHOUT_RULES;
	if (!stack->depth || !user->is_64_bit)
		return;
	if (!space->session)
		begin_session(space);
	walk.space = space;
	walk.user = user;
	walk.stack = stack;
	for (size_t i = 0; i < REGISTERS; i++)
		walk.first[i] = without_signature(user->registers[i]);
	leave_frameless_leaf();
	walk.without_rules = 0;
	walk.has_left_the_copy = walk.has_missed_a_word = false;

	/* It takes a return address that it cannot read for the end of the stack. */
	bool has_ended = dwfl_getthread_frames(space->session, 1, take_frame, &(bool){ true }) == 0;

	if (walk.without_rules)
		has_ended = follow_frame_records();

	struct place last = stack->frames[stack->depth - 1];

	/* The stale word there may be 0, which looks like the end. */
	if (files_switches_stacks(last.file, last.address))
		stack->ending = STACK_SWITCHED;
	else if (has_ended && walk.has_left_the_copy)
		stack->ending = STACK_TOO_DEEP;
	else if (has_ended && !walk.has_missed_a_word)
		stack->ending = STACK_WHOLE;
	if (stack->ending != STACK_WHOLE && last.file &&
	    files_is_outermost(last.file, last.address))
		stack->ending = STACK_WHOLE;
	else if (stack->depth == MOST_DEPTH)
		stack->ending = STACK_TOO_DEEP;
}
