/* The unwinder, against libgcc's and against garbage. */
#include "unit.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unwind.h>

#include "profil/unwind/row_cache.h"
#include "profil/unwind/unwind.h"

enum { DEEPEST = 200 };

struct stack {
	size_t depth;
	uintptr_t addresses[DEEPEST];
};

static volatile sig_atomic_t comparisons, disagreements, deepest;
static struct unwind unwind;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument)
{
	struct stack *stack = argument;
	int was_interrupted = 0;
	uintptr_t pc = _Unwind_GetIPInfo(context, &was_interrupted);

	if (pc && stack->depth < DEEPEST)
		stack->addresses[stack->depth++] = pc - !was_interrupted;
	return _URC_NO_REASON;
}

/* Linkers describe PLT stubs badly, and libgcc crashes in a signal's way back that has no entry. */
static bool libgcc_can_judge(void)
{
	uintptr_t readable = (uintptr_t)&unwind;

	return !unwind.in_plt_stub &&
	       !frame_signal_context(&unwind.view.peek, unwind.address, readable) &&
	       !frame_signal_context(&unwind.view.peek, unwind.address - 4, readable);
}

/* libgcc starts in this handler, and so has frames to pass before the interrupted one. */
static void compare(const ucontext_t *context)
{
	struct stack theirs = { 0 };
	size_t at = 0;

	unwind_start_at_signal(&unwind, context);
	if (!libgcc_can_judge())
		return;
	_Unwind_Backtrace(note_frame, &theirs);
	while (at < theirs.depth && theirs.addresses[at] != unwind.address)
		at++;
	for (at++; unwind_step(&unwind); at++) {
		/* Where a signal's way back has no unwind entry, only libgcc lists it. */
		if (at < theirs.depth &&
		    frame_signal_context(&unwind.view.peek, theirs.addresses[at] + 1,
					 (uintptr_t)&theirs))
			at++;
		disagreements += at >= theirs.depth || theirs.addresses[at] != unwind.address;
	}
	disagreements += at != theirs.depth || !unwind.is_whole;
	deepest = (int)at > deepest ? (int)at : deepest;
	comparisons++;
}

/* Set anew each time, so that the test moves on however long a comparison takes. */
static void set_alarm(long microseconds)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

static void on_alarm(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info;
	compare(context);
	set_alarm(250);
}

static int compare_printed(const void *left, const void *right)
{
	char a[32], b[32];
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(a, sizeof a, "%g", *(const double *)left);
	snprintf(b, sizeof b, "%g", *(const double *)right);
	return strcmp(a, b);
}

/* A realigned frame of varying size, which takes DWARF expressions to describe. */
__attribute__((noinline)) static void sort_deep_down(int depth)
{
	_Alignas(64) double numbers[40];
	volatile char varying[depth + 1];

	for (int i = 0; i < 40; i++)
		numbers[i] = 1.0 / (i * 7 % 40 + 1);
	if (depth > 0)
		sort_deep_down(depth - 1);
	else
		qsort(numbers, 40, sizeof *numbers, compare_printed);
	varying[depth] = 0;
	(void)varying[depth];
}

static void sort_in_handler(int signal)
{
	sort_deep_down(signal % 3);
}

TEST(agrees_with_libgcc_wherever_a_signal_lands)
{
	/* Its first use takes locks, so not from a handler. */
	_Unwind_Backtrace(note_frame, &(struct stack){ 0 });
	sigaction(SIGALRM, &(struct sigaction){ .sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO },
		  NULL);
	signal(SIGUSR1, sort_in_handler);
	sort_deep_down(1);
	raise(SIGUSR1);
	set_alarm(1);
	while (comparisons < 2000) {
		sort_deep_down(12);
		raise(SIGUSR1);
	}
	/* And as many again with rules that are remembered. */
	row_cache_allow(0, UINTPTR_MAX);
	while (comparisons < 4000) {
		sort_deep_down(12);
		raise(SIGUSR1);
	}
	signal(SIGALRM, SIG_IGN);
	assert_int_equal(disagreements, 0);
	assert_in_range(deepest, 20, DEEPEST - 1);
}

static uintptr_t garbage(uint64_t *seed, const uintptr_t *stack, const char *forbidden)
{
	const uintptr_t near[] = { 0,
				   (uintptr_t)qsort,
				   (uintptr_t)snprintf,
				   (uintptr_t)sort_deep_down,
				   (uintptr_t)stack,
				   (uintptr_t)forbidden,
				   UINTPTR_MAX - 4096 };

	return near[draw(seed, sizeof near / sizeof *near)] + draw(seed, 4096);
}

TEST(garbage_never_faults)
{
	enum { WORDS = 512, SIZE = 65536 };
	char *pages = mmap(NULL, (size_t)2 * SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uintptr_t *stack = (uintptr_t *)(pages + SIZE) - WORDS;
	uint64_t seed = 2, steps = 0;
	static ucontext_t context;

	assert_int_equal(mprotect(pages + SIZE, SIZE, PROT_NONE), 0);
	for (int round = 0; round < 20000; round++) {
		uintptr_t *registers = (uintptr_t *)&context.uc_mcontext;

		for (int i = 0; i < WORDS && round % 100 == 0; i++)
			stack[i] = garbage(&seed, stack, pages + SIZE);
		for (int i = 0; i < 34; i++)
			registers[i] = garbage(&seed, stack, pages + SIZE);
		unwind_start_at_signal(&unwind, &context);
		for (int depth = 0; depth < DEEPEST && unwind_step(&unwind); depth++)
			steps++;
	}
	/* So the walks did get somewhere. */
	assert_true(steps > 50);
}

/* A function that is never run, for the sake of its unwind entry. */
#define DESCRIBED(name, body)                                                                      \
	extern const char name[] __attribute__((visibility("hidden")));                            \
	__asm__(".pushsection .text\n.balign 16\n.globl " #name "\n" #name                         \
		":\n.cfi_startproc\n" body "\nnop\n.cfi_endproc\n.popsection")

#ifdef __x86_64__
#define SP "7"
#define RETURN "16"
#define CALL "call *%rax"
#else
#define SP "31"
#define RETURN "30"
#define CALL "blr x0"
#endif

DESCRIBED(caller, CALL "\n.globl after_call\nafter_call:");
extern const char after_call[] __attribute__((visibility("hidden")));

/* Only the stack pointer is known, until the test sets more. */
static void start_at(const void *pc, const uintptr_t *stack, size_t size)
{
	unwind_start_at_copy(&unwind, (uintptr_t)pc, (uintptr_t)stack, stack, size, NULL);
}

static void expect_step_to_caller(const void *sp)
{
	assert_true(unwind_step(&unwind));
	assert_int_equal(unwind.address, (uintptr_t)after_call - 1);
	assert_ptr_equal(unwind.registers.values[STACK_POINTER], sp);
}

/* The escape is DW_CFA_def_cfa_expression, of DW_OP_lit0. */
DESCRIBED(back_from_expression, ".cfi_def_cfa_offset 16\n.cfi_offset " RETURN ", -8\n"
				".cfi_escape 0x0f, 1, 0x30\n.cfi_def_cfa_register " SP);

TEST(cfa_offset_outlasts_an_expression)
{
	const uintptr_t stack[] = { 0, (uintptr_t)after_call };

	start_at(back_from_expression, stack, sizeof stack);
	expect_step_to_caller(stack + 2);
}

/* DW_CFA_def_cfa_expression, of DW_OP_bregx with the stack pointer and 16; then with register 99.
 */
DESCRIBED(by_any_register, ".cfi_offset " RETURN ", -8\n.cfi_escape 0x0f, 3, 0x92, " SP ", 16");
DESCRIBED(by_no_register, ".cfi_offset " RETURN ", -8\n.cfi_escape 0x0f, 3, 0x92, 99, 16");

TEST(an_expression_may_name_a_register_by_number)
{
	const uintptr_t stack[] = { 0, (uintptr_t)after_call };

	start_at(by_any_register, stack, sizeof stack);
	expect_step_to_caller(stack + 2);
	start_at(by_no_register, stack, sizeof stack);
	assert_false(unwind_step(&unwind));
	assert_false(unwind.is_whole);
}

DESCRIBED(returns_by_15, ".cfi_return_column 15\n.cfi_def_cfa_offset 0");
DESCRIBED(saves_15, ".cfi_return_column 15\n.cfi_def_cfa_offset 16\n.cfi_offset 15, -16");

TEST(any_register_may_be_the_return_column)
{
	const uintptr_t stack[] = { (uintptr_t)after_call, 0 };

	start_at(returns_by_15, stack, 0);
	registers_set(&unwind.registers, 15, (uintptr_t)after_call);
	expect_step_to_caller(stack);
	start_at(saves_15, stack, sizeof stack);
	expect_step_to_caller(stack + 2);
}

TEST(signing_opcodes_are_passed_over)
{
	/* Both ways to sign the return address, then DW_CFA_def_cfa. */
	static const uint8_t program[] = { 0x2c, 0x2d, 0x0c, STACK_POINTER, 32 };
	struct unwind_entry entry = { .program = { program, program + sizeof program, false } };
	struct row row;

	assert_true(cfi_row_at(&entry, 0, &row));
	assert_int_equal(row.cfa.operand, 32);
}

/* As longjmp() and setcontext() do, this calls its buffer the CFA. */
DESCRIBED(jumps, ".cfi_def_cfa 0, 0\n.cfi_offset " SP ", 0\n.cfi_offset " RETURN ", 8");

TEST(a_jump_buffer_may_lie_below_the_stack)
{
	const uintptr_t memory[4] = { (uintptr_t)&memory[3], (uintptr_t)after_call };

	start_at(jumps, memory, sizeof memory);
	registers_set(&unwind.registers, 0, (uintptr_t)memory);
	registers_set(&unwind.registers, STACK_POINTER, (uintptr_t)&memory[2]);
	expect_step_to_caller(&memory[3]);
}

/* Pieces of code, and whether each is in a stub that has pushed nothing. */
static const struct {
	bool is_stub;
	size_t size;
	const char *bytes;
} plt[] = {
#ifdef __x86_64__
	{ true, 6, "\xff\x25\0\0\0\0" },	   /* jmp *GOT */
	{ false, 10, "\x68\0\0\0\0\xe9\0\0\0\0" }, /* push; jmp */
	{ true, 4, "\xf3\x0f\x1e\xfa" },	   /* endbr64 */
	{ true, 7, "\xf2\xff\x25\0\0\0\0" },	   /* bnd jmp *GOT */
	{ false, 5, "\x0f\x1f\x44\0\0" },	   /* nop */
#else
	{ false, 4, "\xf0\x7b\xbf\xa9" },				   /* stp, in the header */
	{ false, 12, "\x10\x01\x00\x90\x11\x02\x40\xf9\x10\x02\x00\x91" }, /* adrp; ldr; add */
	{ false, 4, "\x20\x02\x1f\xd6" },				   /* br */
	{ true, 4, "\x5f\x24\x03\xd5" },				   /* bti c */
	{ true, 4, "\x10\x01\x00\x90" },				   /* adrp */
	{ true, 8, "\x11\x02\x40\xf9\x10\x02\x00\x91" },		   /* ldr; add */
	{ true, 4, "\x9f\x21\x03\xd5" },				   /* autia1716 */
	{ true, 4, "\x20\x02\x1f\xd6" },				   /* br */
	{ true, 12, "\x10\x01\x00\x90\x11\x02\x40\xf9\x10\x02\x00\x91" },  /* adrp; ldr; add */
	{ true, 4, "\x20\x02\x1f\xd6" },				   /* br */
	{ false, 4, "\x1f\x20\x03\xd5" },				   /* nop */
#endif
};

TEST(plt_stubs_are_known_in_every_form)
{
	_Alignas(16) char code[128] = { 0 };
	struct peek peek = { 0 };
	size_t count = sizeof plt / sizeof *plt;

	for (size_t i = 0, at = 32; i < count; at += plt[i++].size)
		memcpy(code + at, plt[i].bytes, plt[i].size);
	for (size_t i = 0, at = 32; i < count; at += plt[i++].size)
		assert_int_equal(frame_is_plt_stub(&peek, (uintptr_t)code + at), plt[i].is_stub);
}

#ifdef __x86_64__
/* NAME is a place to be blocked at, in a function that begins with BEFORE. */
#define BLOCKED(name, before, prologue)                                                            \
	DESCRIBED(name##_start, before "\npush %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset 6, -16\n" \
				       "mov %rsp, %rbp\n.cfi_def_cfa_register 6\n" prologue        \
				       "\nsyscall\n.globl " #name "\n" #name ":");                 \
	extern const char name[] __attribute__((visibility("hidden")))

#define PROBE "sub $4096, %rsp\norq $0, (%rsp)\n"

BLOCKED(no_locals, "endbr64", "push %r12\npush %rbx\n.byte 0x67\ncall caller");
BLOCKED(padded, "", "push %rbx\npush %rax\ncpuid");
BLOCKED(mixed, "",
	"push %r12\nmovzbl (%rdi), %r12d\nmov $1, %eax\npush %rbx\nlea 8(%rdi), %rbx\nsub $32, "
	"%rsp");
BLOCKED(shrink_wrapped, "test %edi, %edi\njne 1f\nret\n1:", "sub $32, %rsp");
BLOCKED(probed, "", PROBE PROBE "sub $16, %rsp");
BLOCKED(probed_in_loop, "",
	"lea -16384(%rsp), %r11\n1:" PROBE "cmp %r11, %rsp\njne 1b\nsub $16, %rsp");
BLOCKED(realigned, "", "and $-64, %rsp\nsub $64, %rsp");
BLOCKED(unfamiliar, "", "cpuid\nsub $64, %rsp");
#endif

TEST(frame_pointer_is_worked_out_and_never_guessed)
{
#ifdef __x86_64__
	const struct {
		const char *pc;
		size_t size; /* below the saved frame pointer; 0 if that cannot be known */
	} frames[] = { { no_locals, 16 },      { padded, 16 },	 { mixed, 48 },
		       { shrink_wrapped, 32 }, { probed, 8208 }, { probed_in_loop, 16400 },
		       { realigned, 0 },       { unfamiliar, 0 } };
	static uintptr_t stack[4096];

	/* Stale return addresses, so that a wrong guess would look right. */
	for (size_t i = 0; i < sizeof stack / sizeof *stack; i++)
		stack[i] = (uintptr_t)after_call;
	for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
		start_at(frames[i].pc, stack, sizeof stack);
		if (frames[i].size)
			expect_step_to_caller((char *)stack + frames[i].size + 16);
		else
			assert_false(unwind_step(&unwind));
	}
#else
	skip();
#endif
}

RUN_TESTS(cmocka_unit_test(agrees_with_libgcc_wherever_a_signal_lands),
	  cmocka_unit_test(garbage_never_faults),
	  cmocka_unit_test(cfa_offset_outlasts_an_expression),
	  cmocka_unit_test(an_expression_may_name_a_register_by_number),
	  cmocka_unit_test(any_register_may_be_the_return_column),
	  cmocka_unit_test(signing_opcodes_are_passed_over),
	  cmocka_unit_test(a_jump_buffer_may_lie_below_the_stack),
	  cmocka_unit_test(plt_stubs_are_known_in_every_form),
	  cmocka_unit_test(frame_pointer_is_worked_out_and_never_guessed))
