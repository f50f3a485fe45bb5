#include "profil/unwind/unwind.h"

#include "profil/unwind/expression.h"
#include "profil/unwind/row_cache.h"

static void start(struct unwind *unwind, uintptr_t pc)
{
	unwind->address = pc;
	unwind->view = (struct stack_view){ 0 };
	unwind->in_plt_stub = frame_is_plt_stub(&unwind->view.peek, pc);
	for (int i = 0; i < UNWIND_RECIPES; i++)
		unwind->recipes[i].address = 0;
}

static void read_context(struct unwind *unwind, const ucontext_t *context)
{
	unwind->address = frame_pc(context);
	frame_read_registers(context, unwind->registers.values);
	unwind->registers.known = (UINT64_C(1) << REGISTER_COUNT) - 1;
}

void unwind_start_at_signal(struct unwind *unwind, const ucontext_t *context)
{
	start(unwind, frame_pc(context));
	read_context(unwind, context);
}

void unwind_start_at_copy(struct unwind *unwind, uintptr_t pc, uintptr_t sp, const void *stack,
			  size_t size)
{
	start(unwind, pc);
	unwind->registers.known = 0;
	registers_set(&unwind->registers, STACK_POINTER, sp);
	unwind->view.copy = stack;
	unwind->view.copied_from = sp;
	unwind->view.copied_size = size;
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
		if (!expression_evaluate((struct cursor){ expression,
							  expression + rule->expression_size,
							  false },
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

static bool restore_caller(struct unwind *unwind, const struct recipe *recipe)
{
	const struct row *row = &recipe->row;
	uintptr_t restored[REGISTER_COUNT], cfa;
	uint64_t found = 0;

	if (!apply(unwind, &row->cfa, 0, &cfa))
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

/* Enter the frame that the return column leads to, unless it is garbage. */
static bool enter_caller(struct unwind *unwind, bool was_interrupted, bool is_doubtful)
{
	uintptr_t pc;

	if (!registers_get(&unwind->registers, RETURN_COLUMN, &pc))
		return false;
	pc = frame_plain_address(pc);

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
	unwind->registers.known &= ~(UINT64_C(1) << RETURN_COLUMN);
	if (result == EH_FRAME_NO_MODULE || address == 0)
		return false;
	if ((is_doubtful || (result == EH_FRAME_NO_ENTRY && !was_interrupted)) &&
	    !frame_follows_call(&unwind->view.peek, pc))
		return false;
	unwind->address = address;
	return true;
}

bool unwind_step(struct unwind *unwind)
{
	if (unwind->in_plt_stub)
		return leave_plt_stub(unwind) && enter_caller(unwind, false, true);
	if (look_up(unwind, unwind->address) != EH_FRAME_FOUND)
		return false;

	const struct recipe *recipe = recipe_slot(unwind, unwind->address);
	bool is_doubtful = recover_frame_pointer(unwind, recipe);

	return restore_caller(unwind, recipe) &&
	       enter_caller(unwind, recipe->is_signal_frame, is_doubtful);
}
