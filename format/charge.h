/*
 * Where a sample counts in a gmon.out.  gprof shows one image, so time outside it goes to the
 * nearest caller inside it.  The runtime applies this to a stack as it walks it, and gmon split to
 * the stacks of a detail file.
 */
#ifndef FORMAT_CHARGE_H
#define FORMAT_CHARGE_H

#include <stdbool.h>

/*
 * Whether a frame takes the time of the frames below it that took none.  A PLT stub is in the image
 * but gprof has no name for it.  If no frame does, the time goes to the image's stand-in, _start,
 * so that gprof's total is still the whole of the time.
 */
static inline bool charge_stops_at(bool is_in_image, bool is_plt_stub)
{
	return is_in_image && !is_plt_stub;
}

#endif
