/* The code that gmon.out is about, and whether anything is being recorded. */
#ifndef BASE_PROCESS_IMAGE_H
#define BASE_PROCESS_IMAGE_H

#include <stdatomic.h>

#include "base/process/elf_object.h"

struct image {
	uintptr_t low, high;	  /* as given to monstartup(); both 0 before that */
	struct elf_object object; /* the one that holds them: nearly always the executable */
	atomic_bool recording;
};

/* Changed under the lock, and only while not recording. */
extern struct image image;

static inline bool image_covers(uintptr_t address)
{
	return address >= image.low && address < image.high;
}

#endif
