#include "base/process/stub_areas.h"

static const struct stub_area *_Atomic areas;

struct trampolines stub_areas_trampolines;

void stub_areas_add(struct stub_area *area)
{
	area->next = areas;
	areas = area;
}

enum stub_part stub_areas_part_at(uintptr_t pc)
{
	for (const struct stub_area *area = areas; area; area = area->next) {
		size_t offset = pc - area->start;

		if (offset < area->size)
			return offset / 8 < area->moved_size &&
					       area->moved[offset / 8] >> offset % 8 & 1
				       ? STUB_MOVED_CODE
				       : STUB_COUNTING;
	}
	return STUB_NONE;
}
