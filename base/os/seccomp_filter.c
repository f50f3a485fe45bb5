#include "base/os/seccomp_filter.h"

#include <stdbool.h>
#include <string.h>

struct machine {
	uint32_t a, x, memory[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, struct sock_filter step,
		     const struct seccomp_data *call)
{
	uint32_t word = step.k;

	if (BPF_MODE(step.code) == BPF_ABS && step.k <= sizeof *call - sizeof word)
		memcpy(&word, (const char *)call + step.k, sizeof word);
	else if (BPF_MODE(step.code) == BPF_MEM)
		word = machine->memory[step.k % BPF_MEMWORDS];
	else if (BPF_MODE(step.code) == BPF_LEN)
		word = sizeof *call;
	return word;
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t operand)
{
	switch (operation) {
	case BPF_ADD:
		return a + operand;
	case BPF_SUB:
		return a - operand;
	case BPF_MUL:
		return a * operand;
	case BPF_DIV:
		return operand ? a / operand : 0;
	case BPF_AND:
		return a & operand;
	case BPF_OR:
		return a | operand;
	case BPF_XOR:
		return a ^ operand;
	case BPF_LSH:
		return a << operand % 32;
	case BPF_RSH:
		return a >> operand % 32;
	default:
		return -a;
	}
}

static size_t steps_to_skip(struct sock_filter step, uint32_t a, uint32_t operand)
{
	unsigned test = BPF_OP(step.code);
	bool holds = (test == BPF_JEQ && a == operand) || (test == BPF_JGT && a > operand) ||
		     (test == BPF_JGE && a >= operand) || (test == BPF_JSET && a & operand);

	if (test == BPF_JA)
		return step.k;
	return holds ? step.jt : step.jf;
}

/* Jumps only go forwards, so it ends.  A program that the kernel would refuse does no harm here. */
static uint32_t run(const struct seccomp_filter *filter, const struct seccomp_data *call)
{
	struct machine machine = { 0 };

	for (size_t at = 0; at < filter->length; at++) {
		struct sock_filter step = filter->steps[at];
		uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;

		switch (BPF_CLASS(step.code)) {
		case BPF_LD:
			machine.a = load(&machine, step, call);
			break;
		case BPF_LDX:
			machine.x = load(&machine, step, call);
			break;
		case BPF_ST:
			machine.memory[step.k % BPF_MEMWORDS] = machine.a;
			break;
		case BPF_STX:
			machine.memory[step.k % BPF_MEMWORDS] = machine.x;
			break;
		case BPF_ALU:
			machine.a = calculate(BPF_OP(step.code), machine.a, operand);
			break;
		case BPF_JMP:
			at += steps_to_skip(step, machine.a, operand);
			break;
		case BPF_RET:
			return BPF_RVAL(step.code) == BPF_A ? machine.a : step.k;
		default:
			if (BPF_MISCOP(step.code) == BPF_TAX)
				machine.x = machine.a;
			else
				machine.a = machine.x;
		}
	}
	return SECCOMP_RET_KILL_PROCESS;
}

uint32_t seccomp_filter_action(const struct seccomp_filter *newest, const struct seccomp_data *call)
{
	/* As signed numbers, actions run from the strictest to the mildest. */
	int32_t strictest = SECCOMP_RET_ALLOW;

	for (const struct seccomp_filter *filter = newest; filter; filter = filter->older) {
		int32_t action = (int32_t)(run(filter, call) & SECCOMP_RET_ACTION_FULL);

		if (action < strictest)
			strictest = action;
	}
	return (uint32_t)strictest;
}
