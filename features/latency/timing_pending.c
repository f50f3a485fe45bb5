/* Until features/latency/ has the measurement. */
#include "features/latency/timing.h"

__attribute__((weak)) uint32_t timing_add_function(uintptr_t address)
{
	return address != 0;
}
__attribute__((weak)) void timing_enter(uint32_t function, uintptr_t frame,
					uintptr_t return_address, bool is_tail)
{
	(void)function, (void)frame, (void)return_address, (void)is_tail;
}
__attribute__((weak)) void timing_leave(uintptr_t frame)
{
	(void)frame;
}
