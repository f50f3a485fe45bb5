#include "tool/elf/machine.h"

#include <elf.h>
#include <string.h>

enum { ARM_B = 0x05, ARM_BL = 0x25 };

int32_t machine_s32(const uint8_t *bytes)
{
	return (int32_t)(bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
			 (uint32_t)bytes[3] << 24);
}

static uint64_t sign_extended(uint32_t field, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return ((field & (2 * sign - 1)) ^ sign) - sign;
}

static uint64_t displacement(const uint8_t *bytes)
{
	return (uint64_t)(int64_t)machine_s32(bytes);
}

static bool arm_branch(const uint8_t *code, uint32_t opcode, uint64_t address, uint64_t *target)
{
	uint32_t word = (uint32_t)machine_s32(code);

	*target = address + 4 * sign_extended(word, 26);
	return address % 4 == 0 && word >> 26 == opcode;
}

bool machine_call_target(unsigned machine, const uint8_t *code, uint64_t return_address,
			 uint64_t *target)
{
	if (machine == EM_AARCH64)
		return arm_branch(code + 1, ARM_BL, return_address - 4, target);
	*target = return_address + displacement(code + 1);
	return machine == EM_X86_64 && code[0] == 0xe8;
}

/* Whether the SIZE bytes of CODE are one call through a register or memory, which is ff /2. */
static bool is_indirect_call(const uint8_t *code, size_t size)
{
	unsigned mode = code[1] >> 6, base = code[1] & 7;
	size_t has_index = mode != 3 && base == 4;

	if (has_index && size > 2)
		base = code[2] & 7;

	size_t offset = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;

	return code[0] == 0xff && (code[1] & 0x38) == 0x10 && size == 2 + has_index + offset;
}

bool machine_may_end_hook(unsigned machine, const uint8_t *code)
{
	const uint8_t *end = code + LONGEST_CALL, *direct = end - LONGEST_DIRECT_CALL;
	uint32_t last = (uint32_t)machine_s32(end - 4);

	if (machine == EM_AARCH64)
		return last >> 26 == ARM_BL || (last & 0xfffffc1f) == 0xd63f0000; /* blr */
	for (size_t size = 2; size <= LONGEST_CALL; size++)
		if (is_indirect_call(end - size, size))
			return true;
	return machine != EM_X86_64 || *direct == 0xe8 || memcmp(direct, "\x0f\x1f\x44", 3) == 0;
}

bool machine_jump_target(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
			 uint64_t *target)
{
	if (machine == EM_AARCH64)
		return size >= 4 && arm_branch(code, ARM_B, address, target);
	if (size >= 2 && (code[0] == 0xeb || code[0] >> 4 == 7))
		*target = address + 2 + sign_extended(code[1], 8);
	else if (size >= 5 && code[0] == 0xe9)
		*target = address + 5 + displacement(code + 1);
	else if (size >= 6 && code[0] == 0x0f && code[1] >> 4 == 8)
		*target = address + 6 + displacement(code + 2);
	else
		return false;
	return machine == EM_X86_64;
}

size_t machine_next_exit(unsigned machine, const uint8_t *code, size_t size, size_t at)
{
	enum { SHORT_REACH = 130, WIDE = 1, SHORT = 2, ESCAPE = 4, GROUP_5 = 8 };
	/* Tables, since a test of each opcode would be mispredicted too often. */
	static const uint8_t first[256] = {
		[0x0f] = ESCAPE, [0x70 ... 0x7f] = SHORT, [0xe8] = WIDE,
		[0xe9] = WIDE,	 [0xeb] = SHORT,	  [0xff] = GROUP_5
	};
	static const uint8_t second[32] = { [0x80 >> 3] = ESCAPE,  [0x88 >> 3] = ESCAPE,
					    [0x20 >> 3] = GROUP_5, [0x60 >> 3] = GROUP_5,
					    [0xa0 >> 3] = GROUP_5, [0xe0 >> 3] = GROUP_5 };

	for (; machine == EM_X86_64 && at + 1 < size; at++) {
		const unsigned any =
			at < SHORT_REACH || size - at < SHORT_REACH ? WIDE | SHORT : WIDE;

		if (first[code[at]] & (any | second[code[at + 1] >> 3]))
			break;
	}
	return at;
}

/* Whether the 0xff at CODE + AT is likely to be the top of a negative number. */
static bool ends_negative_number(const uint8_t *code, size_t at)
{
	return (at >= 1 && code[at - 1] == 0xff) ||
	       (at >= 5 && (((code[at - 4] & 0xfe) == 0xe8 && code[at - 5] != 0x89) ||
			    (code[at - 5] == 0x0f && code[at - 4] >> 4 == 8)));
}

/* A switch adds an offset from its table just before the jump, or indexes a table of addresses. */
bool machine_jumps_by_pointer(unsigned machine, const uint8_t *code, size_t size, size_t at)
{
	if (machine == EM_AARCH64)
		return at % 4 == 0 && size - at >= 4 &&
		       ((uint32_t)machine_s32(code + at) & 0xfffffc1f) == 0xd61f0000 &&
		       (at == 0 || code[at - 1] != 0x8b);
	if (machine != EM_X86_64 || size - at < 2 || code[at] != 0xff ||
	    (code[at + 1] & 0x38) != 0x20)
		return false;

	unsigned mode = code[at + 1] >> 6;
	bool has_index = (code[at + 1] & 7) == 4;

	if (mode == 3) {
		at -= at > 0 && code[at - 1] == 0x41; /* r8 to r15 */
		at -= at > 0 && code[at - 1] == 0x3e; /* notrack */
		return !(at >= 3 && (code[at - 3] & 0xf8) == 0x48 && code[at - 2] == 0x01);
	}
	if (size - at < 2u + has_index + (mode != 0) || ends_negative_number(code, at))
		return false;
	/* Pointers are aligned. */
	return mode != 0 ? code[at + 2 + has_index] % 8 == 0
			 : !has_index || (code[at + 2] & 0xc7) != 0xc5;
}

static uint64_t arm_page(uint32_t adrp, uint64_t address)
{
	return (address & ~UINT64_C(0xfff)) +
	       (sign_extended((adrp >> 5) << 2 | (adrp >> 29 & 3), 21) << 12);
}

/* lea OFFSET(%rip), REGISTER; or adrp REGISTER, PAGE and then add REGISTER, REGISTER, OFFSET */
bool machine_address_taken(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
			   uint64_t *target)
{
	if (size < 8)
		return false;

	uint32_t page = (uint32_t)machine_s32(code), add = (uint32_t)machine_s32(code + 4);

	*target = machine == EM_AARCH64 ? arm_page(page, address) + (add >> 10 & 0xfff)
					: address + 7 + displacement(code + 3);
	if (machine == EM_AARCH64)
		return address % 4 == 0 && (page & 0x9f000000) == 0x90000000 &&
		       (add & 0xffc003e0) == (0x91000000 | (page & 0x1f) << 5);
	return machine == EM_X86_64 && (page & 0xc7fffb) == 0x058d48;
}

size_t machine_next_reference(unsigned machine, const uint8_t *code, size_t size, size_t at)
{
	if (machine != EM_X86_64)
		return at;
	while (at + 1 < size && code[at] != 0xe8 && code[at + 1] != 0x8d)
		at++;
	return at;
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static bool arm_plt_slot(const uint8_t *code, uint64_t address, uint64_t *slot)
{
	uint32_t page = (uint32_t)machine_s32(code), load = (uint32_t)machine_s32(code + 4);

	*slot = arm_page(page, address) + (uint64_t)(load >> 10 & 0xfff) * 8;
	return (page & 0x9f00001f) == 0x90000010 && (load & 0xffc003ff) == 0xf9400211;
}

bool machine_plt_slot(unsigned machine, const uint8_t *code, size_t size, uint64_t address,
		      uint64_t *slot)
{
	const size_t jump_size = 6;

	if (machine == EM_AARCH64)
		return arm_plt_slot(code, address, slot);

	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */

	at += code[at] == 0xf2; /* bnd */
	if (machine != EM_X86_64 || at + jump_size > size || code[at] != 0xff ||
	    code[at + 1] != 0x25)
		return false;
	*slot = address + at + jump_size + displacement(code + at + 2);
	return true;
}
