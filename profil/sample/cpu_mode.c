#include "profil/sample/cpu_mode.h"

#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "base/util/random.h"

/* Room for the chance in how many ticks hit system calls, which must not pass for faults. */
enum { MOST_UNSAMPLED_TICKS = 16 };

/* No clock says where this tick hit, so faults get the kernel time that calls have left over. */
static bool takes_measured_time(struct stretch *stretch, bool may_be_fault, int64_t *unsampled_ns)
{
	const int64_t tick = settings.tick_ns, limit = MOST_UNSAMPLED_TICKS * tick;
	int64_t left = *unsampled_ns + stretch->measured_kernel_ns - stretch->kernel_ns;
	bool takes = may_be_fault && !stretch->kernel_ns && left >= tick / 2;

	*unsampled_ns = between(-limit, takes ? left - tick : left, limit);
	if (takes) {
		stretch->kernel_ns = stretch->user_ns;
		stretch->user_ns = 0;
	}
	return takes;
}

/* While the signal is blocked, ticks of both kinds gather, and one sample stands for them all. */
static bool hit_kernel(const struct stretch *stretch)
{
	if (stretch->has_event || !stretch->user_ns || !stretch->kernel_ns)
		return stretch->kernel_ns;
	return random_next() % (uint64_t)(stretch->user_ns + stretch->kernel_ns) <
	       (uint64_t)stretch->kernel_ns;
}

enum cpu_mode cpu_mode_of_tick(struct stretch *stretch, struct kernel_entry entry,
			       int64_t *unsampled_ns)
{
	if (stretch->is_measured && stretch->has_faults &&
	    takes_measured_time(stretch, entry.may_be_fault, unsampled_ns))
		return MODE_FAULT;
	if (!hit_kernel(stretch))
		return MODE_USER;
	if (entry.is_at_system_call)
		return MODE_SYSTEM_CALL;
	return entry.may_be_fault && stretch->has_faults ? MODE_FAULT : MODE_INTERRUPT;
}
