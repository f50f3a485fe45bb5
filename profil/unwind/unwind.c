#include "profil/unwind/unwind.h"

#include <elf.h>

#include "base/os/loader.h"
#include "base/process/stub_areas.h"
#include "profil/unwind/expression.h"
#include "profil/unwind/row_cache.h"
#include "profil/unwind/without_tables.h"

static void start(struct unwind *unwind, uintptr_t pc, struct peek_copies *copies)
{
	unwind->address = pc;
	unwind->was_interrupted = true;
	unwind->is_whole = false;
	unwind->view = (struct stack_view){ .peek.copies = copies };
	unwind->in_plt_stub = frame_is_plt_stub(&unwind->view.peek, pc);
	for (int i = 0; i < UNWIND_RECIPES; i++)
		unwind->recipes[i].address = 0;
}

static void read_context(struct unwind *unwind, const ucontext_t *context)
{
	unwind->address = frame_pc(context);
	unwind->was_interrupted = true;
	unwind->registers.context = context;
	frame_read_registers(context, unwind->registers.values);
	unwind->registers.known = (UINT64_C(1) << REGISTER_COUNT) - 1;
}

void unwind_start_at_signal(struct unwind *unwind, const ucontext_t *context)
{
	start(unwind, frame_pc(context), NULL);
	read_context(unwind, context);
}

void unwind_start_at_copy(struct unwind *unwind, uintptr_t pc, uintptr_t sp, const void *stack,
			  size_t size, struct peek_copies *copies)
{
	start(unwind, pc, copies);
	unwind->registers.known = 0;
	unwind->registers.context = NULL;
	registers_set(&unwind->registers, STACK_POINTER, sp);
	unwind->view.copy = stack;
	unwind->view.copied_from = sp;
	unwind->view.copied_size = size;
}

void unwind_start_at_record(struct unwind *unwind, const uintptr_t record[2])
{
	unwind_start_at_copy(unwind, record[1] - 1, (uintptr_t)(record + 2), NULL, 0, NULL);
	unwind->was_interrupted = unwind->in_plt_stub = false;
	registers_set(&unwind->registers, FRAME_POINTER, record[0]);
}

static struct recipe *recipe_slot(struct unwind *unwind, uintptr_t address)
{
	return &unwind->recipes[(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) % UNWIND_RECIPES];
}

/* If it is found, the recipe for ADDRESS is then in its slot. */
static enum eh_frame_result look_up(struct unwind *unwind, uintptr_t address)
{
	struct recipe *recipe = recipe_slot(unwind, address);
	struct unwind_entry entry;

	if (address && recipe->address == address)
		return EH_FRAME_FOUND;
	/* A blocked thread's walk needs more than the cache keeps. */
	if (!unwind->view.copy && row_cache_get(address, &recipe->row)) {
		recipe->is_signal_frame = false;
		recipe->address = address;
		return EH_FRAME_FOUND;
	}

	enum eh_frame_result result = eh_frame_find(&unwind->view.peek, address, &entry);

	if (result != EH_FRAME_FOUND)
		return result;
	recipe->is_signal_frame = entry.is_signal_frame;
	recipe->address = cfi_row_at(&entry, address, &recipe->row) ? address : 0;
	if (recipe->address && !recipe->is_signal_frame)
		row_cache_put(address, &recipe->row, address != unwind->address);
	return recipe->address ? EH_FRAME_FOUND : EH_FRAME_NO_ENTRY;
}

static bool apply(struct unwind *unwind, const struct rule *rule, uintptr_t cfa, uintptr_t *value)
{
	const uint8_t *expression = (const uint8_t *)rule->operand;

	*value = cfa;
	switch (rule->kind) {
	case RULE_IN_REGISTER:
		if (!registers_get(&unwind->registers, rule->base_register, value))
			return false;
		__attribute__((fallthrough));
	case RULE_AT_OFFSET:
	case RULE_IS_OFFSET:
		*value += (uintptr_t)rule->operand;
		break;
	case RULE_AT_EXPRESSION:
	case RULE_IS_EXPRESSION:
		if (!expression_evaluate(
			    (struct cursor){ .at = expression,
					     .end = expression + rule->expression_size },
			    &unwind->registers, &unwind->view, value))
			return false;
		break;
	default:
		return false;
	}
	if (rule->kind == RULE_AT_OFFSET || rule->kind == RULE_AT_EXPRESSION)
		return stack_view_word(&unwind->view, *value, value);
	return true;
}

/*
 * /proc gives a blocked thread's stack pointer but not its frame pointer, which every -pg function
 * needs.  Work it out from the prologue.  Returns whether it did, so that the result is checked.
 */
static bool recover_frame_pointer(struct unwind *unwind, const struct recipe *recipe)
{
	const struct rule *cfa = &recipe->row.cfa;
	uintptr_t known, offset;

	if (cfa->kind != RULE_IN_REGISTER || cfa->base_register != FRAME_POINTER ||
	    registers_get(&unwind->registers, FRAME_POINTER, &known) ||
	    !frame_pointer_offset(&unwind->view.peek, recipe->row.frame_pointer_set_at, &offset))
		return false;
	registers_set(&unwind->registers, FRAME_POINTER,
		      unwind->registers.values[STACK_POINTER] + offset);
	return true;
}

/*
 * After a step by a frame record, aarch64 has the frame pointer but not the stack pointer.  The
 * former points to where the function saved its caller's, and the rules say where that is.
 */
static bool find_cfa(struct unwind *unwind, const struct row *row, uintptr_t *cfa)
{
	const struct rule *saved = &row->rules[FRAME_POINTER];

	if (apply(unwind, &row->cfa, 0, cfa))
		return true;
	if (registers_get(&unwind->registers, STACK_POINTER, cfa) ||
	    !(row->has_rule >> FRAME_POINTER & 1) || saved->kind != RULE_AT_OFFSET ||
	    !registers_get(&unwind->registers, FRAME_POINTER, cfa))
		return false;
	*cfa -= (uintptr_t)saved->operand;
	return true;
}

static bool restore_caller(struct unwind *unwind, const struct recipe *recipe)
{
	const struct row *row = &recipe->row;
	uintptr_t restored[REGISTER_COUNT], cfa;
	uint64_t found = 0;

	if (!find_cfa(unwind, row, &cfa))
		return false;
	/* Stacks grow down, but a signal frame or a jump buffer may lead to another stack. */
	if (!recipe->is_signal_frame && !(row->has_rule >> STACK_POINTER & 1) &&
	    cfa < unwind->registers.values[STACK_POINTER])
		return false;
	for (uint64_t left = row->has_rule; left; left &= left - 1) {
		int number = __builtin_ctzll(left);

		if (apply(unwind, &row->rules[number], cfa, &restored[number]))
			found |= UINT64_C(1) << number;
	}
	if (found >> RETURN_COLUMN & 1 && row->rules[RETURN_COLUMN].kind == RULE_AT_OFFSET)
		unwind->return_slot = cfa + (uintptr_t)row->rules[RETURN_COLUMN].operand;
	unwind->registers.known &= ~row->has_rule;
	registers_set(&unwind->registers, STACK_POINTER, cfa);
	for (; found; found &= found - 1)
		registers_set(&unwind->registers, (unsigned)__builtin_ctzll(found),
			      restored[__builtin_ctzll(found)]);
	return true;
}

static bool leave_plt_stub(struct unwind *unwind)
{
	uintptr_t *sp = &unwind->registers.values[STACK_POINTER];
	uintptr_t return_address;

	unwind->in_plt_stub = false;
	if (CALL_PUSH_SIZE == 0)
		return true;
	if (!stack_view_word(&unwind->view, *sp, &return_address))
		return false;
	registers_set(&unwind->registers, RETURN_COLUMN, return_address);
	*sp += CALL_PUSH_SIZE;
	return true;
}

/* makecontext() starts a stack with a return address that no call left: a function's first byte. */
static bool starts_function(struct unwind *unwind, uintptr_t pc)
{
	struct unwind_entry entry;

	return eh_frame_find(&unwind->view.peek, pc, &entry) == EH_FRAME_FOUND &&
	       entry.start == pc && !frame_follows_call(&unwind->view.peek, pc);
}

/* Enter the frame that the return column leads to, unless it is garbage. */
static bool enter_caller(struct unwind *unwind, bool was_interrupted, bool is_doubtful)
{
	uintptr_t pc;

	if (!registers_get(&unwind->registers, RETURN_COLUMN, &pc))
		return false;
	pc = frame_plain_address(pc);
	/* A copy of a stack lacks what a trampoline's own rules would read. */
	pc = was_interrupted ? pc : stub_areas_true_return(pc);

	uintptr_t address = was_interrupted ? pc : pc - 1;
	enum eh_frame_result result = look_up(unwind, address);
	const ucontext_t *context =
		result == EH_FRAME_FOUND || unwind->view.copy
			? NULL
			: frame_signal_context(&unwind->view.peek, pc,
					       unwind->registers.values[STACK_POINTER]);

	if (context) {
		read_context(unwind, context);
		return true;
	}
	/* Whatever the caller returns to, it has saved; else the walk would stay here for ever. */
	registers_forget(&unwind->registers, RETURN_COLUMN);
	/* A blocked thread may wake, and free the code that it has generated. */
	if (address == 0 || (result == EH_FRAME_NO_MODULE && unwind->view.copy))
		return false;
	if ((is_doubtful || (result != EH_FRAME_FOUND && !was_interrupted)) &&
	    !frame_follows_call(&unwind->view.peek, pc)) {
		/* Hand-written coroutines start with a return address of 0. */
		unwind->is_whole = !is_doubtful && (pc == 0 || starts_function(unwind, pc));
		return false;
	}
	unwind->address = address;
	unwind->was_interrupted = was_interrupted;
	return true;
}

/* The loader's entry point, which calls the libraries' constructors, has no unwind entry. */
static bool is_at_entry_point(struct unwind *unwind)
{
	enum { LONGEST_ENTRY_CODE = 128 };
	struct loaded_object object;
	Elf64_Ehdr header;

	return loader_find(&unwind->view.peek, unwind->address, &object) &&
	       peek_copy(&unwind->view.peek, object.start, &header, sizeof header) &&
	       header.e_entry &&
	       unwind->address - object.start - header.e_entry < LONGEST_ENTRY_CODE;
}

static bool step_without_tables(struct unwind *unwind)
{
	if (without_tables_restore_caller(unwind->address, unwind->was_interrupted,
					  &unwind->registers, &unwind->view))
		return enter_caller(unwind, false, false);
	unwind->is_whole = is_at_entry_point(unwind);
	return false;
}

/* _start and a thread's first function say that they have no return address. */
static bool is_outermost(const struct row *row)
{
	return row->has_rule >> RETURN_COLUMN & 1 &&
	       row->rules[RETURN_COLUMN].kind == RULE_UNDEFINED;
}

static bool step(struct unwind *unwind)
{
	if (unwind->in_plt_stub)
		return leave_plt_stub(unwind) && enter_caller(unwind, false, true);
	if (look_up(unwind, unwind->address) != EH_FRAME_FOUND)
		return step_without_tables(unwind);

	const struct recipe *recipe = recipe_slot(unwind, unwind->address);

	unwind->is_whole = is_outermost(&recipe->row);
	if (unwind->is_whole)
		return false;

	bool is_doubtful = recover_frame_pointer(unwind, recipe);

	return restore_caller(unwind, recipe) &&
	       enter_caller(unwind, recipe->is_signal_frame, is_doubtful);
}

bool unwind_is_at_last_byte(struct unwind *unwind)
{
	return frame_is_return(&unwind->view.peek, unwind->address) &&
	       starts_function(unwind, unwind->address + 1);
}

bool unwind_step(struct unwind *unwind)
{
	unwind->return_slot = 0;
	if (step(unwind))
		return true;
	/* With no padding before it, makecontext()'s return address led into the function before.
	 */
	unwind->is_whole = unwind->is_whole || (!unwind->was_interrupted &&
						starts_function(unwind, unwind->address + 1));
	return false;
}
