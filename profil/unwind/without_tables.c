/*
 * A function with a frame pointer keeps it at a frame record: its caller's frame pointer, and then
 * its own return address.  A function without one leaves that register alone, or uses it for data.
 * Following it blindly would then skip the caller, and give the caller's time to another function.
 * So each return address is checked against the call before it, which says where it led.
 */
#include "profil/unwind/without_tables.h"

#include "base/os/loader.h"
#include "profil/unwind/eh_frame.h"

enum { WORD = sizeof(uintptr_t), LARGEST_FRAME = 1 << 20, SEARCHED_WORDS = 512 };

/* Compilers leave the frame pointer out of small functions that call nothing. */
enum { LONGEST_LEAF = 8192, CALL_ALIGNMENT = 16 };

struct frame {
	uintptr_t address, sp;
	const void *module; /* NULL for generated code */
	struct stack_view *view;
};

struct record {
	uintptr_t at, callers_record, return_address;
	uintptr_t callee; /* of the call before the return address; 0 if that is indirect */
};

static const void *module_of(struct stack_view *view, uintptr_t address)
{
	struct loaded_object object;

	return loader_find(&view->peek, address, &object) ? (const void *)object.start : NULL;
}

/* Whether ADDRESS may be in FRAME's function: it is in the same module, and has no entry either. */
static bool is_alike(const struct frame *frame, uintptr_t address)
{
	struct unwind_entry entry;

	return address && module_of(frame->view, address) == frame->module &&
	       eh_frame_find(&frame->view->peek, address, &entry) != EH_FRAME_FOUND;
}

/* Data may be unmapped while it is being read, so code outside the modules needs more evidence. */
static bool is_return_into_module(const struct frame *frame, uintptr_t address)
{
	return module_of(frame->view, address) && frame_follows_call(&frame->view->peek, address);
}

static bool is_above(uintptr_t record, uintptr_t floor)
{
	return record % WORD == 0 && record - floor < LARGEST_FRAME;
}

static bool read_record(const struct frame *frame, const struct registers *registers,
			struct record *record)
{
	struct peek *peek = &frame->view->peek;
	uintptr_t saved;

	if (!registers_get(registers, FRAME_POINTER, &record->at) ||
	    !is_above(record->at, frame->sp) ||
	    !stack_view_word(frame->view, record->at, &record->callers_record) ||
	    !stack_view_word(frame->view, record->at + WORD, &saved))
		return false;
	record->return_address = frame_plain_address(saved);
	if (!module_of(frame->view, record->return_address) &&
	    (frame->view->copy || !is_above(record->callers_record, record->at + WORD)))
		return false;
	if (!frame_follows_call(peek, record->return_address))
		return false;
	record->callee = frame_callee(peek, record->return_address);
	return true;
}

/* Whether SAVED is the return address of a call that may have come after RECORD was made. */
static bool is_nearer_caller(const struct frame *frame, const struct record *record,
			     uintptr_t saved)
{
	uintptr_t address = frame_plain_address(saved);

	if (!is_return_into_module(frame, address) || is_alike(frame, address) ||
	    address == record->return_address)
		return false;
	/* Dead calls leave return addresses too, so ask for more where nothing else is amiss. */
	return record->callee || !frame->module ||
	       is_alike(frame, frame_callee(&frame->view->peek, address));
}

/* A record that was made for a call to other code is FRAME's only if that code jumped here. */
static bool is_own_record(const struct frame *frame, const struct record *record, uintptr_t link)
{
	uintptr_t at = record->at, word;

	if (is_alike(frame, record->callee))
		return true;
	for (int i = 0; i < SEARCHED_WORDS && (at -= WORD) >= frame->sp; i++)
		if (!stack_view_word(frame->view, at, &word) ||
		    is_nearer_caller(frame, record, word))
			return false;
	return !is_nearer_caller(frame, record, link);
}

/* glibc's clone() ends its entry at the system call, and before 2.32 signals can arrive there. */
static bool has_outrun_entry(const struct frame *frame, uintptr_t function)
{
	enum { LONGEST_TAIL = 16 };
	struct unwind_entry entry;

	return eh_frame_find(&frame->view->peek, function, &entry) == EH_FRAME_FOUND &&
	       frame->address - entry.end < LONGEST_TAIL;
}

/* Whether the function has no frame, yet or any more, so that LINK is its return address. */
static bool returns_to(const struct frame *frame, uintptr_t link, const struct record *record)
{
	struct peek *peek = &frame->view->peek;

	if (!is_return_into_module(frame, link))
		return false;
	if (frame_is_return(peek, frame->address))
		return true;

	uintptr_t callee = frame_callee(peek, link);

	if (callee)
		return frame->address - callee < LONGEST_LEAF &&
		       (is_alike(frame, callee) || has_outrun_entry(frame, callee)) &&
		       !frame_is_made_between(peek, callee, frame->address);
	return !is_alike(frame, link) && !is_alike(frame, record->callee) &&
	       link != record->return_address && (frame->sp + CALL_PUSH_SIZE) % CALL_ALIGNMENT == 0;
}

/* Where the call left the return address, if the function has pushed only the frame pointer. */
static uintptr_t read_link(struct frame *frame, const struct registers *registers)
{
	uintptr_t link = 0, fp;

	if (CALL_PUSH_SIZE == 0) {
		registers_get(registers, RETURN_COLUMN, &link);
	} else if (stack_view_word(frame->view, frame->sp, &link) &&
		   registers_get(registers, FRAME_POINTER, &fp) && link == fp) {
		frame->sp += WORD;
		stack_view_word(frame->view, frame->sp, &link);
	}
	return frame_plain_address(link);
}

bool without_tables_restore_caller(uintptr_t address, bool was_interrupted,
				   struct registers *registers, struct stack_view *view)
{
	struct frame frame = { address, registers->values[STACK_POINTER], module_of(view, address),
			       view };
	struct record record;
	uintptr_t link = was_interrupted ? read_link(&frame, registers) : 0;

	if (!read_record(&frame, registers, &record))
		record = (struct record){ 0 };
	if (returns_to(&frame, link, &record)) {
		registers_set(registers, RETURN_COLUMN, link);
		registers_set(registers, STACK_POINTER, frame.sp + CALL_PUSH_SIZE);
		return true;
	}
	if (!record.at || !is_own_record(&frame, &record, link))
		return false;
	registers->known = 0;
	registers_set(registers, FRAME_POINTER, record.callers_record);
	registers_set(registers, RETURN_COLUMN, record.return_address);
	registers_set(registers, STACK_POINTER, record.at + WORD + WORD);
	/* Where a call pushes nothing, the record may lie anywhere in its frame. */
	if (CALL_PUSH_SIZE == 0)
		registers_forget(registers, STACK_POINTER);
	return true;
}
