#include "frame.h"

#include <string.h>

#define STARTS_WITH(code, bytes) (memcmp(code, bytes, sizeof(bytes) - 1) == 0)

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define MOV_RSP_RBP "\x48\x89\xe5"
#define SUB_BYTE_RSP "\x48\x83\xec"
#define SUB_WORD_RSP "\x48\x81\xec"
#define CMP_R11_RSP_JNE "\x4c\x39\xdc\x75"
#define BND_PREFIX "\xf2"
#define JUMP_THROUGH_GOT "\xff\x25"
#define CALL_THROUGH_GOT "\xff\x15"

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

bool frame_read_extra_register(struct peek *peek, const ucontext_t *context, uint64_t number,
			       uintptr_t *value)
{
	(void)peek, (void)context, (void)number;
	*value = 0;
	return false;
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

/* The length of a ModRM byte with the index byte and displacement that it asks for. */
static size_t operand_size(const uint8_t *modrm)
{
	unsigned mode = modrm[0] >> 6, base = modrm[0] & 7;

	if (mode == 3)
		return 1;

	bool has_index = base == 4;
	bool is_absolute = mode == 0 && (has_index ? modrm[1] & 7 : base) == 5;

	return 1U + has_index + (mode == 2 || is_absolute ? 4 : mode);
}

static bool is_indirect_call(const uint8_t *code)
{
	return code[0] == 0xff && (code[1] >> 3 & 7) == 2;
}

bool frame_follows_call(struct peek *peek, uintptr_t return_address)
{
	enum { LONGEST_CALL = 7, DIRECT_CALL = 5 };
	uint8_t code[LONGEST_CALL + 1] = { 0 };

	if (!peek_copy(peek, return_address - LONGEST_CALL, code, LONGEST_CALL))
		return false;
	for (size_t size = 2; size <= LONGEST_CALL; size++) {
		const uint8_t *call = code + LONGEST_CALL - size;

		if (is_indirect_call(call) && 1 + operand_size(call + 1) == size)
			return true;
	}
	return code[LONGEST_CALL - DIRECT_CALL] == 0xe8;
}

static int32_t read_int32(const uint8_t *code)
{
	int32_t number;

	memcpy(&number, code, sizeof number);
	return number;
}

static uintptr_t read_pointer(struct peek *peek, uintptr_t address)
{
	uintptr_t pointer = 0;

	peek_copy(peek, address, &pointer, sizeof pointer);
	return pointer;
}

/* Both kinds of call, and a stub's jump, end with a distance from their own end. */
uintptr_t frame_callee(struct peek *peek, uintptr_t return_address)
{
	enum { THROUGH_GOT_SIZE = 6 };
	uint8_t code[16];
	const uint8_t *jump = code;

	if (!peek_copy(peek, return_address - THROUGH_GOT_SIZE, code, THROUGH_GOT_SIZE))
		return 0;

	uintptr_t target = return_address + (uintptr_t)read_int32(code + 2);

	if (STARTS_WITH(code, CALL_THROUGH_GOT))
		return read_pointer(peek, target);
	if (code[1] != 0xe8 || !peek_copy(peek, target, code, sizeof code))
		return 0;
	if (STARTS_WITH(jump, ENDBR64))
		jump += 4;
	jump += STARTS_WITH(jump, BND_PREFIX);
	if (!STARTS_WITH(jump, JUMP_THROUGH_GOT))
		return target;
	return read_pointer(
		peek, target + (uintptr_t)(jump - code + THROUGH_GOT_SIZE + read_int32(jump + 2)));
}

bool frame_follows_system_call(struct peek *peek, uintptr_t pc)
{
	uint8_t code[2] = { 0 };

	return peek_copy(peek, pc - sizeof code, code, sizeof code) && code[0] == 0x0f &&
	       code[1] == 0x05;
}

/* The CPU sets this flag when an instruction faults, and never for a system call. */
static bool has_resume_flag(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_EFL] >> 16 & 1;
}

/* A call leaves the address after it in RCX.  One that is to be restarted has the PC before it. */
bool frame_is_in_system_call(struct peek *peek, const ucontext_t *context)
{
	uintptr_t pc = frame_pc(context);
	bool restarts = (uintptr_t)context->uc_mcontext.gregs[REG_RCX] == pc + 2;

	return !has_resume_flag(context) && frame_follows_system_call(peek, restarts ? pc + 2 : pc);
}

/* Some emulators never set the flag, so its absence counts only once it has been seen. */
bool frame_may_be_in_fault(const ucontext_t *context)
{
	static _Atomic bool was_seen;

	if (!was_seen && has_resume_flag(context))
		was_seen = true;
	return has_resume_flag(context) || !was_seen;
}

bool frame_is_return(struct peek *peek, uintptr_t pc)
{
	uint8_t opcode = 0;

	return peek_copy(peek, pc, &opcode, 1) && opcode == 0xc3;
}

/* This matches bytes without decoding them, so it can err, but only toward true. */
bool frame_is_made_between(struct peek *peek, uintptr_t start, uintptr_t end)
{
	const uint8_t *code = peek_bytes(peek, start, end - start + 1);

	if (!code)
		return true;
	for (; start + 3 <= end; start++, code++)
		if (code[0] == 0x48 &&
		    (STARTS_WITH(code, MOV_RSP_RBP) || STARTS_WITH(code, SUB_BYTE_RSP) ||
		     STARTS_WITH(code, SUB_WORD_RSP)))
			return true;
	return false;
}

/* How far the instruction at CODE lowers the stack pointer to make room for locals; else 0. */
static int32_t room_made(const uint8_t *code)
{
	if (code[0] == 0x50) /* push %rax, which is clang's way to make room for one word */
		return sizeof(uintptr_t);
	if (STARTS_WITH(code, SUB_BYTE_RSP))
		return code[3];
	if (STARTS_WITH(code, "\x48\x83\xc4\x80")) /* add $-128, %rsp */
		return 128;
	return STARTS_WITH(code, SUB_WORD_RSP) ? read_int32(code + 3) : 0;
}

/* A call, a system call or a jump: a prologue is complete before any of them. */
static bool is_branch(const uint8_t *code)
{
	code += code[0] == 0x67; /* a linker's padding, where it has made a call direct */
	return code[0] == 0xe8 || code[0] == 0xe9 || code[0] == 0xeb || code[0] >> 4 == 7 ||
	       is_indirect_call(code) ||
	       (code[0] == 0x0f && (code[1] == 0x05 || code[1] >> 4 == 8));
}

/* The length of a move, or of arithmetic, that compilers may mix into a prologue; else 0. */
static size_t bystander_size(uint8_t rex, const uint8_t *code)
{
	enum { REX_B = 1, REX_W = 8, RSP = 4 };
	uint8_t opcode = code[0];

	if ((opcode & 0xf8) == 0xb8) /* mov $NUMBER, REGISTER */
		return rex & REX_W ? 9 : 5;
	/* cmov, movzx and movsx */
	if (opcode == 0x0f && (code[1] >> 4 == 4 || (code[1] & 0xf6) == 0xb6))
		return 2 + operand_size(code + 2);
	/* With %rsp as its operand, it realigns the stack or is an alloca(). */
	if ((code[1] & 0xc7) == (0xc0 | RSP) && !(rex & REX_B))
		return 0;
	if (opcode == 0x80 || opcode == 0x83 || opcode == 0xc1 || opcode == 0xc6)
		return 1 + operand_size(code + 1) + 1;
	if (opcode == 0x81 || opcode == 0xc7)
		return 1 + operand_size(code + 1) + 4;
	if ((opcode & 0xc4) == 0 || opcode == 0x63 || (opcode >= 0x84 && opcode <= 0x8d))
		return 1 + operand_size(code + 1);
	return 0;
}

bool frame_pointer_offset(struct peek *peek, uintptr_t at, uintptr_t *offset)
{
	/* -fstack-clash-protection makes room a page at a time, for many pages in a loop. */
	enum { MOST_STEPS = 48, PROBED_PAGE = 4096 };
	uintptr_t after_loop = 0;
	uint8_t code[16];

	if (!peek_copy(peek, at - 3, code, 3) || !STARTS_WITH(code, MOV_RSP_RBP))
		return false;
	*offset = 0;
	for (int step = 0; step < MOST_STEPS && peek_copy(peek, at, code, sizeof code); step++) {
		uint8_t rex = code[0] >> 4 == 4 ? code[0] : 0;
		const uint8_t *plain = rex ? code + 1 : code;
		int32_t room = room_made(code);
		size_t size;

		if (room) {
			*offset += (uint32_t)room;
			if (room != PROBED_PAGE)
				return true;
			size = 6;
		} else if ((*plain & 0xf8) == 0x50) { /* push REGISTER */
			*offset += sizeof(uintptr_t);
			size = 1;
		} else if (STARTS_WITH(code, "\x4c\x8d\x9c\x24")) { /* lea WORD(%rsp), %r11 */
			after_loop = *offset - (uintptr_t)read_int32(code + 4);
			size = 7;
		} else if (after_loop && STARTS_WITH(code, CMP_R11_RSP_JNE)) {
			*offset = after_loop;
			size = 4;
		} else if (!(size = bystander_size(rex, plain))) {
			/* A guess could take a stale return address for the caller. */
			return is_branch(plain);
		}
		at += (size_t)(plain - code) + size;
	}
	return false;
}
