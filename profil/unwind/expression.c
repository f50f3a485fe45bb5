#include "profil/unwind/expression.h"

/* DWARF 5, section 7.7.1.  There are no branches among these, so every program ends. */
enum opcode {
	OP_DEREF = 0x06,
	OP_CONST1U = 0x08,
	OP_CONST8S = 0x0f,
	OP_CONSTU,
	OP_CONSTS,
	OP_DUP,
	OP_DROP,
	OP_OVER,
	OP_SWAP = 0x16,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_NEG,
	OP_NOT,
	OP_OR,
	OP_PLUS,
	OP_PLUS_UCONST,
	OP_SHL,
	OP_SHR,
	OP_XOR = 0x27,
	OP_EQ = 0x29,
	OP_GE,
	OP_GT,
	OP_LE,
	OP_LT,
	OP_NE,
	OP_LIT0 = 0x30,
	OP_LIT31 = 0x4f,
	OP_BREG0 = 0x70,
	OP_BREG31 = 0x8f,
	OP_BREGX = 0x92,
	OP_NOP = 0x96,
};

enum { DEEPEST_STACK = 16 };

struct evaluation {
	struct cursor program;
	size_t depth;
	uintptr_t stack[DEEPEST_STACK];
};

static void push(struct evaluation *state, uintptr_t value)
{
	if (state->depth < DEEPEST_STACK)
		state->stack[state->depth++] = value;
	else
		state->program.failed = true;
}

static uintptr_t pop(struct evaluation *state)
{
	if (state->depth > 0)
		return state->stack[--state->depth];
	state->program.failed = true;
	return 0;
}

static uintptr_t combine(struct evaluation *state, uint8_t opcode, uintptr_t left, uintptr_t right)
{
	switch (opcode) {
	case OP_AND:
		return left & right;
	case OP_OR:
		return left | right;
	case OP_XOR:
		return left ^ right;
	case OP_PLUS:
		return left + right;
	case OP_MINUS:
		return left - right;
	case OP_MUL:
		return left * right;
	case OP_SHL:
		return right < 64 ? left << right : 0;
	case OP_SHR:
		return right < 64 ? left >> right : 0;
	case OP_EQ:
		return left == right;
	case OP_NE:
		return left != right;
	case OP_GE:
		return (intptr_t)left >= (intptr_t)right;
	case OP_GT:
		return (intptr_t)left > (intptr_t)right;
	case OP_LE:
		return (intptr_t)left <= (intptr_t)right;
	case OP_LT:
		return (intptr_t)left < (intptr_t)right;
	case OP_OVER:
		push(state, left);
		push(state, right);
		return left;
	case OP_SWAP:
		push(state, right);
		return left;
	default:
		state->program.failed = true;
		return 0;
	}
}

static void run_on_top(struct evaluation *state, uint8_t opcode, struct stack_view *view)
{
	uintptr_t top = pop(state);

	switch (opcode) {
	case OP_DROP:
		return;
	case OP_DUP:
		push(state, top);
		break;
	case OP_DEREF:
		state->program.failed |= !stack_view_word(view, top, &top);
		break;
	case OP_NEG:
		top = -top;
		break;
	case OP_NOT:
		top = ~top;
		break;
	case OP_PLUS_UCONST:
		top += cursor_uleb(&state->program);
		break;
	default:
		top = combine(state, opcode, pop(state), top);
	}
	push(state, top);
}

static uintptr_t read_constant(struct cursor *program, uint8_t opcode)
{
	if (opcode == OP_CONSTU)
		return cursor_uleb(program);
	if (opcode == OP_CONSTS)
		return (uintptr_t)cursor_sleb(program);

	/* Unsigned, then signed, for each size. */
	size_t size = 1U << (opcode - OP_CONST1U) / 2;

	return opcode % 2 ? (uintptr_t)cursor_signed(program, size)
			  : cursor_unsigned(program, size);
}

static void push_register(struct evaluation *state, uint64_t number,
			  const struct registers *registers, struct stack_view *view)
{
	uintptr_t base = 0;

	if (!registers_get(registers, number, &base) &&
	    !(registers->context &&
	      frame_read_extra_register(&view->peek, registers->context, number, &base)))
		state->program.failed = true;
	push(state, base + (uintptr_t)cursor_sleb(&state->program));
}

bool expression_evaluate(struct cursor program, const struct registers *registers,
			 struct stack_view *view, uintptr_t *value)
{
	struct evaluation state = { .program = program, .depth = 1, .stack = { *value } };

	while (cursor_has_more(&state.program)) {
		uint8_t opcode = cursor_byte(&state.program);

		if (opcode >= OP_LIT0 && opcode <= OP_LIT31) {
			push(&state, opcode - OP_LIT0);
		} else if (opcode >= OP_CONST1U && opcode <= OP_CONSTS) {
			push(&state, read_constant(&state.program, opcode));
		} else if (opcode >= OP_BREG0 && opcode <= OP_BREG31) {
			push_register(&state, opcode - OP_BREG0, registers, view);
		} else if (opcode == OP_BREGX) {
			push_register(&state, cursor_uleb(&state.program), registers, view);
		} else if (opcode != OP_NOP) {
			run_on_top(&state, opcode, view);
		}
	}
	*value = pop(&state);
	return !state.program.failed;
}
