#include "tool/figures/jumps.h"

#include "tool/elf/machine.h"

static struct exits exits_of(struct jumps *jumps, uint32_t position)
{
	uint32_t known = index_add(&jumps->scanned, position, 0);

	if (known < jumps->exits.count)
		return *AT(jumps->exits, known);

	const struct module *module = module_of(jumps->profile, position);
	uint64_t start = AT(jumps->profile->functions, position)->address, target;
	const struct symbol *symbol = symbols_find(&module->symbols, start);
	size_t size = symbol && !symbol->is_plt_stub ? symbol->end - symbol->start : 0;
	const uint8_t *code = binary_bytes(&module->binary, start, size);
	unsigned machine = module->binary.header.e_machine;
	struct exits exits = { .first = jumps->addresses.count };

	/* Every byte is tried as an instruction; a false one rarely names a function's start. */
	for (size_t at = 0; code && (at = machine_next_exit(machine, code, size, at)) < size;
	     at++) {
		exits.has_pointer |= machine_jumps_by_pointer(machine, code, size, at);
		if (machine_jump_target(machine, code + at, size - at, start + at, &target) &&
		    target - start >= size && (symbol = symbols_find(&module->symbols, target)) &&
		    symbol->start == target &&
		    index_add(&jumps->keys, position, target) == jumps->addresses.count)
			PUSH(jumps->addresses, start + at);
	}
	exits.end = jumps->addresses.count;
	PUSH(jumps->exits, exits);
	return exits;
}

const uint64_t *jumps_find(struct jumps *jumps, uint32_t from, uint32_t to)
{
	const struct function *functions = jumps->profile->functions.items;

	if (functions[from].module != functions[to].module || !jumps_target(jumps, from, 0))
		return NULL;

	uint32_t jump = index_find(&jumps->keys, from, functions[to].address);

	return jump == NONE ? NULL : AT(jumps->addresses, jump);
}

const struct symbol *jumps_target(struct jumps *jumps, uint32_t from, size_t number)
{
	struct exits exits = exits_of(jumps, from);

	return number < exits.end - exits.first
		       ? symbols_find(&module_of(jumps->profile, from)->symbols,
				      AT(jumps->keys.keys, exits.first + number)->b)
		       : NULL;
}

bool jumps_has_pointer(struct jumps *jumps, uint32_t from)
{
	return exits_of(jumps, from).has_pointer;
}

void jumps_free(struct jumps *jumps)
{
	free(jumps->exits.items);
	free(jumps->addresses.items);
	index_free(&jumps->scanned);
	index_free(&jumps->keys);
}
