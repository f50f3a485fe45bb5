#include "tool/elf/gaps.h"

#include "tool/elf/machine.h"
#include "tool/elf/section_walk.h"
#include "tool/elf/symbols.h"

/* Less than SHORTEST_GAP is padding.  Cutting reads all the code, so it waits for a LONG_GAP. */
enum { ALIGNMENT = 16, SHORTEST_GAP = 16, LONG_GAP = 512 };

/* Whether SECTION is code whose bytes are at hand. */
static bool is_code(const struct binary *binary, const GElf_Shdr *section)
{
	return section->sh_flags & SHF_EXECINSTR &&
	       binary_bytes(binary, section->sh_addr, section->sh_size);
}

static void add_gap(symbol_list *gaps, uint64_t start, uint64_t end)
{
	PUSH(*gaps, (struct symbol){ .start = start,
				     .end = end,
				     .is_sized = true,
				     .lacks_unwind_entry = true,
				     .function = NONE });
}

/* Returns the size of the longest. */
static uint64_t find_gaps(symbol_list *gaps, const symbol_list *symbols, uint64_t at, uint64_t end)
{
	size_t rank = RANK(*symbols, at);
	uint64_t longest = 0;

	for (size_t i = rank ? rank - 1 : 0; at < end; i++) {
		const struct symbol *next = i < symbols->count ? AT(*symbols, i) : NULL;
		uint64_t stop = next && next->start < end ? next->start : end;

		if (stop >= at + SHORTEST_GAP) {
			add_gap(gaps, at, stop);
			longest = stop - at > longest ? stop - at : longest;
		}
		at = !next ? end : next->end > at ? next->end : at;
	}
	return longest;
}

/* Every byte is tried as an instruction. */
static void find_entries(address_list *entries, const symbol_list *gaps,
			 const struct binary *binary, const GElf_Shdr *section)
{
	const uint8_t *code = binary_bytes(binary, section->sh_addr, section->sh_size);
	unsigned machine = binary->header.e_machine;
	uint64_t target;

	for (uint64_t at = 0;; at++) {
		at = machine_next_reference(machine, code, section->sh_size, at);
		if (at + LONGEST_DIRECT_CALL > section->sh_size)
			return;

		uint64_t address = section->sh_addr + at;

		if ((machine_call_target(machine, code + at, address + LONGEST_DIRECT_CALL,
					 &target) ||
		     machine_address_taken(machine, code + at, section->sh_size - at, address,
					   &target)) &&
		    target % ALIGNMENT == 0 && symbols_find(gaps, target))
			PUSH(*entries, target);
	}
}

/* Cut the gaps among SYMBOLS at each of CUTS, and empty that. */
static void cut_at(symbol_list *symbols, address_list *cuts)
{
	symbol_list added = { 0 };

	SORT_BY_KEY(*cuts);
	for (size_t i = cuts->count; i-- > 0;) {
		struct symbol *gap = symbols_find(symbols, cuts->items[i]);

		if (gap && gap->start < cuts->items[i]) {
			add_gap(&added, cuts->items[i], gap->end);
			gap->end = cuts->items[i];
		}
	}
	EACH(gap, added)
		PUSH(*symbols, *gap);
	SORT_BY_KEY(*symbols);
	free(added.items);
	free(cuts->items);
	*cuts = (address_list){ 0 };
}

void gaps_cut_at_entries(symbol_list *symbols, const struct binary *binary)
{
	symbol_list gaps = { 0 };
	address_list entries = { 0 };

	EACH(symbol, *symbols)
		if (gaps_has(symbol))
			PUSH(gaps, *symbol);
	EACH_SECTION(at, binary->code)
		if (is_code(binary, &at.header))
			find_entries(&entries, &gaps, binary, &at.header);
	cut_at(symbols, &entries);
	free(gaps.items);
}

bool gaps_fill(symbol_list *symbols, const struct binary *binary)
{
	symbol_list gaps = { 0 };
	bool has_long_gap = false;

	EACH_SECTION(at, binary->code)
		if (is_code(binary, &at.header))
			has_long_gap |=
				find_gaps(&gaps, symbols, at.header.sh_addr,
					  at.header.sh_addr + at.header.sh_size) >= LONG_GAP;
	EACH(gap, gaps)
		PUSH(*symbols, *gap);
	SORT_BY_KEY(*symbols);
	free(gaps.items);
	return has_long_gap;
}

/* Those of CALLEES, which are in order, that have another before them in their gap. */
static address_list find_seconds(const symbol_list *symbols, const address_list *callees)
{
	address_list seconds = { 0 };

	for (size_t i = 1; i < callees->count; i++)
		if (callees->items[i - 1] < callees->items[i] &&
		    symbols_find(symbols, callees->items[i - 1]) ==
			    symbols_find(symbols, callees->items[i]))
			PUSH(seconds, callees->items[i]);
	return seconds;
}

/* A callee's address is past its function's prologue, so an entry is the better place to cut. */
void gaps_part_callees(symbol_list *symbols, const struct binary *binary, address_list *callees)
{
	SORT_BY_KEY(*callees);

	address_list seconds = find_seconds(symbols, callees);

	if (seconds.count == 0)
		return;
	free(seconds.items);
	gaps_cut_at_entries(symbols, binary);
	seconds = find_seconds(symbols, callees);
	cut_at(symbols, &seconds);
}
