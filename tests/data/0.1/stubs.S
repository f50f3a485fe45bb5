/*
 * The stubs that release 0.1 links into programs, with STUB_IS_IN_EXECUTABLE or STUB_IS_IN_LIBRARY.
 * Those programs must count exactly on every later library, so this file never changes.
 */
#define MCOUNT_GATE __libgmon_gate_1
#define MCOUNT_SLOW_ENTRY __libgmon_count
#define VIEW_HOT_SLOTS 0
#define VIEW_HOT_MASK 8
#define VIEW_ALL_SLOTS 16
#define VIEW_ALL_MASK 24
#define VIEW_PAUSES 28
#define SHORTCUT_MASK 0
#define SHORTCUT_TLS_OFFSET 8
#define NO_HOT_SLOTS (-0x40000000)
#define SLOT_CALLEE 0
#define SLOT_CALLER 8
#define SLOT_COUNT 16
#define SLOT_SIZE 32
#define HOT_SHIFT 3
#define HOT_WAYS 2
#define HASH_CALLER 0x2c1b3c6d
#define HASH_MIX 0x61c88647
#define HASH_SHIFT 16
#define WARM_COUNT 256
#define STUB_BLOCK 256
#define STUB_MARK 0x6e6f6d6762696ccc

.macro EXPORT name
#ifdef STUB_IS_IN_LIBRARY
	.weak \name
#else
	.globl \name
#endif
#if defined STUB_IS_IN_LIBRARY || defined STUB_IS_IN_EXECUTABLE
	.hidden \name
#endif
	.type \name, %function
\name:
.endm

.macro END_BLOCK name
	.cfi_endproc
	.org \name + STUB_BLOCK - 8
	.quad STUB_MARK
	.size \name, . - \name
.endm

#ifdef __x86_64__
#include <cet.h>

.macro SAVE_RAX
	push %rax
	.cfi_adjust_cfa_offset 8
.endm

.macro RESTORE_RAX
	pop %rax
	.cfi_adjust_cfa_offset -8
.endm

.macro LOAD_GATE
	mov MCOUNT_GATE@GOTPCREL(%rip), %r11
	mov (%r11), %r11
	test %r11, %r11
.endm

.macro CHECK_SLOT otherwise
	cmp %r11, SLOT_CALLER(%rax)
	mov %rax, %r11
	cmove 8(%rsp), %r11
	cmp %r11, SLOT_CALLEE(%rax)
	jne \otherwise
.endm

.macro COUNT_AND_RETURN
	incq SLOT_COUNT(%rax)
2:	RESTORE_RAX
9:	ret
	.cfi_adjust_cfa_offset 8
.endm

.macro FIND_HOME caller
#ifdef STUB_IS_IN_EXECUTABLE
	SAVE_RAX
	mov \caller, %r11
	lea (, %r11, 1 << HOT_SHIFT), %eax
	and shortcut + SHORTCUT_MASK(%rip), %eax

	add %fs:hot_slots@tpoff, %rax
	jle 7f
#else
	LOAD_GATE
	jz 9f
	SAVE_RAX
	mov \caller, %eax
	shl $HOT_SHIFT, %eax
	and %fs:VIEW_HOT_MASK(%r11), %eax
	add %fs:VIEW_HOT_SLOTS(%r11), %rax
	mov \caller, %r11
#endif
.endm

.macro PROBE caller
	FIND_HOME \caller
	CHECK_SLOT 3f
	COUNT_AND_RETURN

3:	add $SLOT_SIZE, %rax
	mov \caller, %r11
	CHECK_SLOT 7f
	COUNT_AND_RETURN

7:	LOAD_GATE
	jz 2b
	cmpl $0, %fs:VIEW_PAUSES(%r11)
	jne 2b
	imul $HASH_CALLER, \caller, %eax
	add 8(%rsp), %eax
	imul $HASH_MIX, %rax, %rax
	shr $HASH_SHIFT, %rax
	and %fs:VIEW_ALL_MASK(%r11), %eax
	add %fs:VIEW_ALL_SLOTS(%r11), %rax
4:	mov \caller, %r11
	CHECK_SLOT 5f
	movzwl SLOT_COUNT(%rax), %r11d
	cmp $WARM_COUNT, %r11d
	je 6f
	COUNT_AND_RETURN
5:	add $SLOT_SIZE, %rax
	cmpq $0, SLOT_CALLEE - SLOT_SIZE(%rax)
	jne 4b
6:	RESTORE_RAX
.endm

.macro SLOW_PATH caller
	mov \caller, %r11
	jmp *MCOUNT_SLOW_ENTRY@GOTPCREL(%rip)
.endm

	.text
	.balign STUB_BLOCK
EXPORT _mcount
EXPORT mcount
	.cfi_startproc
	_CET_ENDBR
	PROBE 8(%rbp)
	SLOW_PATH 8(%rbp)
	END_BLOCK mcount

EXPORT __fentry__
	.cfi_startproc
	_CET_ENDBR
	PROBE 16(%rsp)

	mov (%rsp), %r11
	cmpw $0x5a41, (%r11)
	je count_nested
	SLOW_PATH 8(%rsp)
	END_BLOCK __fentry__

count_nested:
	.cfi_startproc
	PROBE 24(%rsp)
	SLOW_PATH 16(%rsp)
	END_BLOCK count_nested

#ifdef STUB_IS_IN_EXECUTABLE
EXPORT __monstartup
	.cfi_startproc
	_CET_ENDBR
	lea shortcut(%rip), %rdx
	movq $hot_slots@tpoff, SHORTCUT_TLS_OFFSET(%rdx)
	jmp *__libgmon_start@GOTPCREL(%rip)
	.cfi_endproc
	.size __monstartup, . - __monstartup

	.bss
	.balign 8
shortcut:
	.zero 16

	.section .tdata, "awT", @progbits
	.balign 8
	.type hot_slots, @tls_object
hot_slots:
	.quad NO_HOT_SLOTS
#endif

	.section .note.GNU-stack, "", @progbits
#else
.macro CHECK_SLOT otherwise
	ldp x13, x14, [x12, #SLOT_CALLEE]
	cmp x13, x17
	ccmp x14, x16, #0, eq
	b.ne \otherwise
.endm

.macro LOAD_U32 register, value
	movz \register, #(\value & 0xffff)
	movk \register, #(\value >> 16), lsl #16
.endm

	.text
	.balign STUB_BLOCK
EXPORT _mcount
	.cfi_startproc
	hint #34
	adrp x9, :got:MCOUNT_GATE
	ldr x9, [x9, :got_lo12:MCOUNT_GATE]
	ldr x9, [x9]
	cbz x9, 4f
	mov x17, x30
	ldr x30, [x29, #8]
	.cfi_register x30, x17
	hint #7
	mov x16, x30
	mov x30, x17
	.cfi_restore x30
	mrs x10, tpidr_el0
	add x9, x9, x10
	ldp x10, x11, [x9, #VIEW_HOT_SLOTS]
	and w12, w11, w16, lsl #HOT_SHIFT
	add x12, x12, x10
	CHECK_SLOT 2f
1:	add x12, x12, #SLOT_COUNT
7:	ldxr x13, [x12]
	add x13, x13, #1
	stxr w14, x13, [x12]
	cbnz w14, 7b
	ret

2:	add x12, x12, #SLOT_SIZE
	CHECK_SLOT 8f
	b 1b

8:	ldp x10, x11, [x9, #VIEW_ALL_SLOTS]
	lsr x12, x11, #32
	cbnz x12, 4f
	LOAD_U32 w15, HASH_CALLER
	madd w15, w15, w16, w17
	LOAD_U32 w12, HASH_MIX
	umull x12, w12, w15
	and x12, x11, x12, lsr #HASH_SHIFT
	add x12, x12, x10
3:	CHECK_SLOT 5f
	ldr x13, [x12, #SLOT_COUNT]
	and w13, w13, #0xffff
	cmp w13, #WARM_COUNT
	b.ne 1b
	b 6f
5:	add x12, x12, #SLOT_SIZE
	cbnz x13, 3b
6:	mov x0, x16
	adrp x16, :got:MCOUNT_SLOW_ENTRY
	ldr x16, [x16, :got_lo12:MCOUNT_SLOW_ENTRY]
	br x16
4:	ret
	END_BLOCK _mcount

#ifdef STUB_IS_IN_EXECUTABLE
EXPORT __monstartup
	.cfi_startproc
	hint #34
	mov x2, #0
	b __libgmon_start
	.cfi_endproc
	.size __monstartup, . - __monstartup
#endif

	.section .note.GNU-stack, "", %progbits
#endif
