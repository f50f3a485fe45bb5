#include "profil/sample/tick_errors.h"

#include "base/os/clock.h"
#include "base/process/settings.h"

enum { WINDOW_TICKS = 512, SIGMAS_SQUARED = 16 };

bool tick_errors_add_up(struct tick_errors *errors, int64_t switches, int64_t error_ns, int percent)
{
	int64_t error = error_ns / NS_PER_US;

	if (errors->ticks % WINDOW_TICKS == 0 || error_ns < -NS_PER_SECOND) {
		*errors = (struct tick_errors){ switches, .ticks = 1 };
		return false;
	}
	errors->ticks++;
	errors->sum_us += error;
	errors->squares += error * error;

	int64_t noticeable = errors->ticks * settings.tick_ns / NS_PER_US * percent / 100;

	return errors->sum_us * errors->sum_us > SIGMAS_SQUARED * errors->squares &&
	       errors->sum_us * errors->sum_us > noticeable * noticeable;
}
