#include "tool/attach/address_space.h"

#include <string.h>

struct code_file *address_space_map(struct address_space *space, pid_t tid,
				    const struct proc_mapping *mapping)
{
	struct code_file *file = files_find(tid, mapping);
	const struct region added = { mapping->start, mapping->end,
				      file ? files_bias(file, mapping) : 0, file };
	const size_t rank = RANK(space->regions, added.start);
	struct address_space before = *space;

	if (rank && memcmp(AT(space->regions, rank - 1), &added, sizeof added) == 0)
		return file;
	*space = (struct address_space){ 0 };
	EACH(region, before.regions) {
		struct region below = *region, above = *region;

		below.end = below.end < mapping->start ? below.end : mapping->start;
		above.start = above.start > mapping->end ? above.start : mapping->end;
		if (below.start < below.end)
			PUSH(space->regions, below);
		if (above.start < above.end)
			PUSH(space->regions, above);
	}
	PUSH(space->regions, added);
	SORT_BY_KEY(space->regions);
	/* A JIT compiler maps all the time, which changes no file's unwind rules. */
	if (!file) {
		space->session = before.session;
		before.session = NULL;
	}
	address_space_free(&before);
	return file;
}

bool address_space_find(const struct address_space *space, uint64_t address, struct place *place)
{
	size_t rank = RANK(space->regions, address);
	const struct region *region = rank ? AT(space->regions, rank - 1) : NULL;
	bool is_code = region && address < region->end;

	*place = is_code ? (struct place){ region->file, address - region->bias }
			 : (struct place){ NULL, address };
	return is_code;
}

struct address_space address_space_copy(const struct address_space *space)
{
	struct address_space copy = { 0 };

	EACH(region, space->regions)
		PUSH(copy.regions, *region);
	return copy;
}

void address_space_free(struct address_space *space)
{
	dwfl_end(space->session);
	free(space->regions.items);
	*space = (struct address_space){ 0 };
}
