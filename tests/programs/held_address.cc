/*
 * Functions that load the address of getpid and call it.  They use it as a number only on a path
 * that no direct jump leads to, or as that call's argument, or as a third result.  Prints which of
 * them still saw the true address.
 */
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

extern "C" {
void *in_landing_pad(void), *in_cold_case(void), *at_computed_label(void);
void *as_argument(void), *as_third_result(void);

void throws(void)
{
	throw 1;
}
}

#define BEGIN(name)                                                                                \
	".text; .type " name ", @function\n" name ": .cfi_startproc\n"                             \
	"	push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"                              \
	"	mov getpid@GOTPCREL(%rip), %rbx; call *%rbx\n"
#define RETURN "pop %rbx; ret\n"
#define END(name) ".cfi_endproc; .size " name ", . - " name "\n"

// clang-format off
__asm__(BEGIN("in_landing_pad")
	"	.cfi_personality 0x9b, DW.ref.__gxx_personality_v0; .cfi_lsda 0x1b, 4f\n"
	"1:	call throws\n"
	"2:	xor %eax, %eax; .cfi_remember_state;" RETURN
	"3:	.cfi_restore_state; mov %rax, %rdi; call __cxa_begin_catch@PLT; call __cxa_end_catch@PLT\n"
	"	mov %rbx, %rax;" RETURN
	END("in_landing_pad")
	".section .gcc_except_table, \"a\"; .balign 4\n"
	"4:	.byte 0xff, 0x9b, 12, 1, 4\n"
	"	.byte 1b - in_landing_pad, 2b - 1b, 3b - in_landing_pad, 1\n"
	"	.byte 1, 0; .long 0\n"

	BEGIN("in_cold_case")
	"	lea 1f(%rip), %rdx; movslq (%rdx), %rax; add %rdx, %rax; jmp *%rax\n"
	"2:	xor %eax, %eax; test %eax, %eax; jnz in_cold_case.cold\n"
	"3:	" RETURN
	END("in_cold_case")
	".type in_cold_case.cold, @function\n"
	"in_cold_case.cold: .cfi_startproc; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
	"	jmp 3b\n"
	"4:	mov %rbx, %rax; jmp 3b\n"
	END("in_cold_case.cold")
	".section .rodata; .balign 4\n"
	"1:	.long 4b - 1b, 2b - 1b, 0\n"

	BEGIN("at_computed_label")
	"	lea 1f(%rip), %rax; jmp *%rax\n"
	"1:	mov %rbx, %rax;" RETURN
	END("at_computed_label")

	BEGIN("as_argument")
	"	mov labs@GOTPCREL(%rip), %rdi; call *%rdi;" RETURN
	END("as_argument")

	BEGIN("has_three_results")
	"	mov %rbx, %rcx;" RETURN
	END("has_three_results")

	BEGIN("as_third_result")
	"	call has_three_results; mov %rcx, %rax;" RETURN
	END("as_third_result"));
// clang-format on

int main()
{
	void *volatile address = (void *)getpid;

	try {
		throws();
	} catch (int) {
		printf("%d %d %d %d %d\n", in_landing_pad() == address, in_cold_case() == address,
		       at_computed_label() == address, as_argument() == (void *)labs,
		       as_third_result() == address);
	}
}
