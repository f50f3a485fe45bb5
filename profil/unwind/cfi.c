#include "profil/unwind/cfi.h"

/* DWARF 5, section 6.4.2, and the GNU extensions. */
enum opcode {
	CFA_NOP,
	CFA_SET_LOC,
	CFA_ADVANCE_LOC1,
	CFA_ADVANCE_LOC2,
	CFA_ADVANCE_LOC4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER_STATE,
	CFA_RESTORE_STATE,
	CFA_DEF_CFA,
	CFA_DEF_CFA_REGISTER,
	CFA_DEF_CFA_OFFSET,
	CFA_DEF_CFA_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_EXTENDED_SF,
	CFA_DEF_CFA_SF,
	CFA_DEF_CFA_OFFSET_SF,
	CFA_VAL_OFFSET,
	CFA_VAL_OFFSET_SF,
	CFA_VAL_EXPRESSION,
	CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFA_NEGATE_RA_STATE,
	CFA_GNU_ARGS_SIZE,
	CFA_GNU_NEGATIVE_OFFSET_EXTENDED,
	/* These three carry an operand in their low six bits. */
	CFA_ADVANCE_LOC = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

enum { DEEPEST_REMEMBERING = 3 };

struct machine {
	const struct unwind_entry *entry;
	struct cursor program;
	uintptr_t location;
	struct row *row;
	struct row initial;
	size_t remembered_count;
	struct row remembered[DEEPEST_REMEMBERING];
};

static uint64_t bit_of(uint64_t number)
{
	return number < REGISTER_COUNT ? UINT64_C(1) << number : 0;
}

static void copy_row(struct row *to, const struct row *from)
{
	to->cfa = from->cfa;
	to->cfa_offset = from->cfa_offset;
	to->has_rule = from->has_rule;
	for (uint64_t left = from->has_rule; left; left &= left - 1)
		to->rules[__builtin_ctzll(left)] = from->rules[__builtin_ctzll(left)];
}

/* Registers that no walk needs, such as vector ones, are passed over. */
static void set_rule(struct machine *machine, uint64_t number, struct rule rule)
{
	if (number < REGISTER_COUNT) {
		machine->row->rules[number] = rule;
		machine->row->has_rule |= bit_of(number);
	}
}

static void restore_rule(struct machine *machine, uint64_t number)
{
	machine->row->has_rule &= ~bit_of(number);
	if (machine->initial.has_rule & bit_of(number))
		set_rule(machine, number, machine->initial.rules[number]);
}

static intptr_t read_factored(struct machine *machine, bool is_signed)
{
	uint64_t number = is_signed ? (uint64_t)cursor_sleb(&machine->program)
				    : cursor_uleb(&machine->program);

	return (intptr_t)(number * (uint64_t)machine->entry->data_factor);
}

static struct rule read_offset(struct machine *machine, enum rule_kind kind, bool is_signed)
{
	return (struct rule){ .kind = kind, .operand = read_factored(machine, is_signed) };
}

static struct rule read_expression(struct machine *machine, enum rule_kind kind)
{
	struct cursor span = cursor_span(&machine->program, cursor_uleb(&machine->program));

	return (struct rule){ .kind = kind,
			      .expression_size = (uint32_t)(span.end - span.at),
			      .operand = (intptr_t)span.at };
}

static struct rule read_register(struct machine *machine)
{
	uint64_t number = cursor_uleb(&machine->program);

	return (struct rule){ .kind = bit_of(number) ? RULE_IN_REGISTER : RULE_UNDEFINED,
			      .base_register = (uint8_t)number };
}

static void run_register_instruction(struct machine *machine, enum opcode opcode)
{
	uint64_t number = cursor_uleb(&machine->program);
	bool is_signed = opcode == CFA_OFFSET_EXTENDED_SF || opcode == CFA_VAL_OFFSET_SF;
	struct rule rule = { .kind = RULE_UNDEFINED };

	switch (opcode) {
	case CFA_RESTORE_EXTENDED:
		restore_rule(machine, number);
		return;
	case CFA_SAME_VALUE:
		machine->row->has_rule &= ~bit_of(number);
		return;
	case CFA_UNDEFINED:
		break;
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_EXTENDED_SF:
		rule = read_offset(machine, RULE_AT_OFFSET, is_signed);
		break;
	case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
		rule = read_offset(machine, RULE_AT_OFFSET, false);
		rule.operand = (intptr_t)(0 - (uintptr_t)rule.operand);
		break;
	case CFA_VAL_OFFSET:
	case CFA_VAL_OFFSET_SF:
		rule = read_offset(machine, RULE_IS_OFFSET, is_signed);
		break;
	case CFA_REGISTER:
		rule = read_register(machine);
		break;
	case CFA_EXPRESSION:
		rule = read_expression(machine, RULE_AT_EXPRESSION);
		break;
	case CFA_VAL_EXPRESSION:
		rule = read_expression(machine, RULE_IS_EXPRESSION);
		break;
	default:
		machine->program.failed = true;
	}
	set_rule(machine, number, rule);
}

static void run_cfa_instruction(struct machine *machine, enum opcode opcode)
{
	struct row *row = machine->row;

	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER)
		row->cfa = read_register(machine);
	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET)
		row->cfa_offset = (intptr_t)cursor_uleb(&machine->program);
	else if (opcode != CFA_DEF_CFA_REGISTER)
		row->cfa_offset = read_factored(machine, true);
	if (row->cfa.kind == RULE_IN_REGISTER)
		row->cfa.operand = row->cfa_offset;
	if (opcode == CFA_DEF_CFA_REGISTER && row->cfa.base_register == FRAME_POINTER)
		row->frame_pointer_set_at = machine->location;
}

static void remember_or_restore(struct machine *machine, bool remember)
{
	if (machine->remembered_count == (remember ? DEEPEST_REMEMBERING : 0))
		machine->program.failed = true;
	else if (remember)
		copy_row(&machine->remembered[machine->remembered_count++], machine->row);
	else
		copy_row(machine->row, &machine->remembered[--machine->remembered_count]);
}

static void run_instruction(struct machine *machine)
{
	struct cursor *program = &machine->program;
	uint8_t byte = cursor_byte(program), operand = byte & 0x3f;
	enum opcode opcode = byte & 0xc0 ? byte & 0xc0 : byte;

	switch (opcode) {
	case CFA_NOP:
	case CFA_NEGATE_RA_STATE: /* every return address is stripped, signed or not */
	case CFA_NEGATE_RA_STATE_WITH_PC:
		break;
	case CFA_GNU_ARGS_SIZE:
		cursor_uleb(program);
		break;
	case CFA_SET_LOC:
		machine->location = cursor_pointer(program, machine->entry->pointer_encoding);
		break;
	case CFA_ADVANCE_LOC:
		machine->location += operand * machine->entry->code_factor;
		break;
	case CFA_ADVANCE_LOC1:
	case CFA_ADVANCE_LOC2:
	case CFA_ADVANCE_LOC4:
		machine->location += cursor_unsigned(program, 1U << (opcode - CFA_ADVANCE_LOC1)) *
				     machine->entry->code_factor;
		break;
	case CFA_OFFSET:
		set_rule(machine, operand, read_offset(machine, RULE_AT_OFFSET, false));
		break;
	case CFA_RESTORE:
		restore_rule(machine, operand);
		break;
	case CFA_REMEMBER_STATE:
	case CFA_RESTORE_STATE:
		remember_or_restore(machine, opcode == CFA_REMEMBER_STATE);
		break;
	case CFA_DEF_CFA_EXPRESSION:
		machine->row->cfa = read_expression(machine, RULE_IS_EXPRESSION);
		break;
	case CFA_DEF_CFA:
	case CFA_DEF_CFA_SF:
	case CFA_DEF_CFA_REGISTER:
	case CFA_DEF_CFA_OFFSET:
	case CFA_DEF_CFA_OFFSET_SF:
		run_cfa_instruction(machine, opcode);
		break;
	default:
		run_register_instruction(machine, opcode);
	}
}

static bool run_until(struct machine *machine, struct cursor program, uintptr_t pc)
{
	machine->program = program;
	while (cursor_has_more(&machine->program) && machine->location <= pc)
		run_instruction(machine);
	return !machine->program.failed;
}

/* Assembly may name any register as the return column, but a walk reads only the usual one. */
static void move_return_column(struct machine *machine)
{
	uint64_t column = machine->entry->return_column;
	struct rule rule = { .kind = RULE_IN_REGISTER, .base_register = (uint8_t)column };

	if (machine->row->has_rule & bit_of(column))
		rule = machine->row->rules[column];
	set_rule(machine, RETURN_COLUMN, rule);
}

bool cfi_row_at(const struct unwind_entry *entry, uintptr_t pc, struct row *row)
{
	/* Set field by field: the rows are large, and only what has_rule names is ever read. */
	struct machine machine;

	machine.entry = entry;
	machine.location = entry->start;
	machine.row = row;
	machine.initial.has_rule = 0;
	machine.remembered_count = 0;
	row->cfa = (struct rule){ .kind = RULE_UNDEFINED };
	row->cfa_offset = 0;
	row->frame_pointer_set_at = 0;
	row->has_rule = 0;
	if (!run_until(&machine, entry->common_program, pc))
		return false;
	copy_row(&machine.initial, row);
	if (!run_until(&machine, entry->program, pc))
		return false;
	move_return_column(&machine);
	return true;
}
