#include "frame.h"

#include <string.h>

#define STARTS_WITH(code, bytes) (memcmp(code, bytes, sizeof(bytes) - 1) == 0)

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX "\xf2"
#define JUMP_THROUGH_GOT "\xff\x25"

uintptr_t frame_pc(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t frame_plain_address(uintptr_t saved)
{
	return saved;
}

/* glibc's way back has an unwind entry. */
const ucontext_t *frame_signal_context(struct peek *peek, uintptr_t pc, uintptr_t sp)
{
	(void)peek, (void)pc, (void)sp;
	return NULL;
}

void frame_read_registers(const ucontext_t *context, uintptr_t registers[REGISTER_COUNT])
{
	static const uint8_t saved_at[REGISTER_COUNT] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,	 REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (int i = 0; i < REGISTER_COUNT; i++)
		registers[i] = (uintptr_t)context->uc_mcontext.gregs[saved_at[i]];
}

bool frame_is_plt_stub(struct peek *peek, uintptr_t pc)
{
	const uintptr_t alignment = 8, jump_size = 6;
	uint8_t stub[16];
	const uint8_t *jump = stub;

	if (pc % 4 != 0 || !peek_copy(peek, pc & -alignment, stub, sizeof stub))
		return false;
	if (STARTS_WITH(jump, ENDBR64))
		jump += 4;
	if (pc % alignment > (uintptr_t)(jump - stub))
		return false;
	jump += STARTS_WITH(jump, BND_PREFIX);

	/* Then comes the push for lazy binding, or padding. */
	uint8_t next = jump[jump_size];

	return STARTS_WITH(jump, JUMP_THROUGH_GOT) &&
	       (next == 0x68 || next == 0x66 || next == 0x0f);
}

/* The length of the instruction at CODE if it is an indirect call, without prefixes; else 0. */
static size_t indirect_call_size(const uint8_t *code)
{
	unsigned mode = code[1] >> 6, base = code[1] & 7;

	if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
		return 0;
	if (mode == 3)
		return 2;

	bool has_index = base == 4;
	bool is_absolute = mode == 0 && (has_index ? code[2] & 7 : base) == 5;

	return 2U + has_index + (mode == 2 || is_absolute ? 4 : mode);
}

bool frame_follows_call(struct peek *peek, uintptr_t return_address)
{
	enum { LONGEST_CALL = 7, DIRECT_CALL = 5 };
	uint8_t code[LONGEST_CALL + 1] = { 0 };

	if (!peek_copy(peek, return_address - LONGEST_CALL, code, LONGEST_CALL))
		return false;
	for (size_t size = 2; size <= LONGEST_CALL; size++)
		if (indirect_call_size(code + LONGEST_CALL - size) == size)
			return true;
	return code[LONGEST_CALL - DIRECT_CALL] == 0xe8;
}

/* The length of the move or push at CODE, of a kind that compilers put in prologues; else 0. */
static size_t prologue_step(const uint8_t *code, uintptr_t *pushed)
{
	size_t prefix = (code[0] & 0xf0) == 0x40;

	if ((code[prefix] & 0xf8) == 0x50) {
		*pushed += sizeof(uintptr_t);
		return prefix + 1;
	}
	return code[prefix] == 0x89 && code[prefix + 1] >> 6 == 3 ? prefix + 2 : 0;
}

bool frame_pointer_offset(struct peek *peek, uintptr_t function, uintptr_t *offset)
{
	enum { LONGEST_STEP = 8 };
	uint8_t code[64];
	const uint8_t *at = code, *last = code + sizeof code - LONGEST_STEP;
	uintptr_t ignored = 0;
	size_t size = 1;

	if (!peek_copy(peek, function, code, sizeof code))
		return false;
	if (STARTS_WITH(at, ENDBR64))
		at += 4;
	for (; !STARTS_WITH(at, "\x48\x89\xe5"); at += size) /* mov %rsp, %rbp */
		if (at >= last - LONGEST_STEP || !(size = prologue_step(at, &ignored)))
			return false;
	for (*offset = 0; at < last - LONGEST_STEP && (size = prologue_step(at, offset));)
		at += size;

	int32_t locals = 0;

	if (STARTS_WITH(at, "\x48\x83\xec")) /* sub $BYTE, %rsp */
		locals = at[3];
	else if (STARTS_WITH(at, "\x48\x83\xc4\x80")) /* add $-128, %rsp */
		locals = 128;
	else if (STARTS_WITH(at, "\x48\x81\xec")) /* sub $WORD, %rsp */
		memcpy(&locals, at + 3, sizeof locals);
	*offset += (uint32_t)locals;
	return true;
}
