/* Which features are on, and in what order their hooks are called. */
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/message.h"
#include "base/process/settings.h"
#include "features/detail/contents.h"
#include "features/patch/patch.h"
#include "features/waits/recorder.h"
#include "libgmon/exit_paths.h"
#include "libgmon/runtime.h"
#include "libgmon/session.h"

extern const struct feature patch_feature, wall_clock_feature, sched_feature, detail_feature,
	detail_file_feature, latency_feature, marks_feature, control_feature;

const struct feature *_Atomic features[16];
struct features_want features_want;

/* Those that give data to the detail file come before it, and those that act on it after. */
void features_start(void)
{
	const struct feature *_Atomic *next = features;

	if (settings.detail && !contents_start()) {
		message_say("no detail file will be written: out of memory");
		settings.detail = settings.sched = false;
	}
	if (settings_ask_for_counts() || settings_ask_for_timing())
		*next++ = &patch_feature;
	if (settings.wall_clock)
		*next++ = &wall_clock_feature;
	if (settings.sched)
		*next++ = &sched_feature;
	if (settings.detail && waits_library_is_loaded())
		*next++ = &waits_feature;
	if (settings.detail) {
		*next++ = &detail_feature;
		*next++ = &latency_feature;
		*next++ = &detail_file_feature;
		*next++ = &marks_feature;
		*next++ = &control_feature;
	}
	FEATURES_CALL(start);
}

static void begin_as_asked(uintptr_t low, uintptr_t high)
{
	if (patch_wants_gmon_out()) {
		exit_paths_wants_gmon_out = true;
		session_begin(image.object.start, image.object.text_end);
	} else if (settings.detail) {
		session_begin(low, high);
	}
}

void features_begin_session_if_asked(void)
{
	static atomic_flag has_asked = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&has_asked) && !session_is_running() &&
	    (settings_ask_for_detail() || settings_ask_for_counts() || settings_ask_for_timing()))
		runtime_start_and(begin_as_asked, 0, 0);
}
