/*
 * Where a sample counts in a gmon.out.  gprof shows one image, so time outside it goes to the
 * nearest caller inside it.  The runtime applies this to a stack as it walks it, and gmon split to
 * the stacks of a detail file.
 */
#ifndef FORMAT_CHARGE_H
#define FORMAT_CHARGE_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Whether a frame takes the time of the frames below it that took none.  A PLT stub is in the image
 * but gprof has no name for it.  If no frame does, the time goes to the image's stand-in, _start,
 * so that gprof's total is still the whole of the time.
 */
static inline bool charge_stops_at(bool is_in_image, bool is_plt_stub)
{
	return is_in_image && !is_plt_stub;
}

/*
 * gprof's bins hold two bytes, and it gives all of a bin to a function that starts at its second.
 * So time at what may be a function's last byte, such as the end of a call, counts one byte sooner.
 */
static inline uint64_t charge_address(uint64_t address, bool may_be_last_byte)
{
	return address - may_be_last_byte;
}

#endif
