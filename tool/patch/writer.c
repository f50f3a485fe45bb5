#include "tool/patch/writer.h"

enum { RED_ZONE = 128 };

void writer_set_depth(struct writer *writer, unsigned depth)
{
	if (depth != writer->depth)
		image_set_depth(writer->image, depth);
	writer->depth = depth;
}

void writer_step_over_red_zone(struct writer *writer)
{
	if (writer->import) /* No caller leaves anything there for another file's function. */
		return;
	PUT_MOVING(writer, "\x48\x8d\x64\x24\x80", RED_ZONE); /* lea -128(%rsp), %rsp */
	if (writer->saves_flags) {
		PUT_MOVING(writer, "\x50", WORD);	      /* push %rax */
		IMAGE_PUT(writer->image, "\x9f\x0f\x90\xc0"); /* lahf; seto %al */
		PUT_MOVING(writer, "\x50", WORD);
	}
}

void writer_step_back(struct writer *writer)
{
	if (writer->import)
		return;
	if (writer->saves_flags) {
		PUT_MOVING(writer, "\x58", -WORD);	  /* pop %rax */
		IMAGE_PUT(writer->image, "\x04\x7f\x9e"); /* add $127, %al, to overflow; sahf */
		PUT_MOVING(writer, "\x58", -WORD);
	}
	PUT_MOVING(writer, "\x48\x8d\xa4\x24\x80\0\0\0", -RED_ZONE); /* lea 128(%rsp), %rsp */
}

void writer_put_hook_call(struct writer *writer, uint64_t callee)
{
	struct image *image = writer->image;

	writer_step_over_red_zone(writer);
	PUT_MOVING(writer, "\x41\x53", WORD); /* push %r11 */
	IMAGE_PUT(image, "\xff\xb4\x24");     /* pushq depth(%rsp): the caller */
	image_put_number(image, writer->depth, 4);
	writer_set_depth(writer, writer->depth + WORD);
	IMAGE_PUT(image, "\xff\x15"); /* call *hook(%rip) */
	image_put_near(image, PLAN_ENTRY_HOOK);
	PUSH(writer->stubs->entries, (struct plan_entry){ image_size(image), (uint32_t)callee });
	PUT_MOVING(writer, "\x41\x5b", -WORD); /* pop %r11 */
	PUT_MOVING(writer, "\x41\x5b", -WORD);
	writer_step_back(writer);
}
