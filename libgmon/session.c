#include "libgmon/session.h"

#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/process.h"
#include "libgmon/output/call_totals.h"
#include "mcount/mcount.h"

static atomic_bool running; /* changed under the lock */
static _Atomic pid_t snapshots_held_in;

static void set_recording(bool recording)
{
	bool copied;

	image.recording = recording;
	/* Again if another thread has changed it meanwhile, so that the copies end up agreeing. */
	do {
		copied = image.recording;
		mcount_enable(copied);
	} while (copied != image.recording);
}

void session_begin(uintptr_t low, uintptr_t high)
{
	struct elf_object object;

	elf_object_find(low, &object);

	signal_mask previous = lock_enter();

	if (!running || !image.high) {
		set_recording(false);
		call_totals_reset();
		image.low = low;
		image.high = high;
		image.object = object;
		running = true;
		set_recording(true);
	}
	lock_leave(previous);
}

bool session_is_running(void)
{
	return running;
}

/* Takes the lock and returns true if the caller's process has a session. */
static bool enter(signal_mask *previous)
{
	if (!running || !process_is_profiled())
		return false;
	*previous = lock_enter();
	if (running)
		return true;
	lock_leave(*previous);
	return false;
}

void session_set_recording(bool recording)
{
	/* Programs call this around small regions, so it takes no lock and makes no system call. */
	if (running)
		set_recording(recording);
}

void session_reset(void)
{
	signal_mask previous;

	if (enter(&previous)) {
		call_totals_reset();
		lock_leave(previous);
	}
}

static int write_profile(struct occasion occasion, bool is_last)
{
	signal_mask previous;
	int result = 0;

	if (!enter(&previous))
		return -ENOTSUP;
	if (is_last) {
		running = false;
		set_recording(false);
	}
	if (!occasion.is_periodic || snapshots_held_in != process.pid)
		result = output_write(&occasion);
	lock_leave(previous);
	return result;
}

void session_write(struct occasion occasion)
{
	write_profile(occasion, false);
}

void session_end(struct occasion occasion)
{
	write_profile(occasion, true);
}

int session_dump(const char *path)
{
	return write_profile((struct occasion){ .ending = ENDING_SNAPSHOT, .path = path }, false);
}

void session_snapshot(void)
{
	session_write((struct occasion){ .ending = ENDING_SNAPSHOT, .is_periodic = true });
}

void session_hold_snapshots(bool held)
{
	/* By pid, so that a child forked meanwhile does not inherit the hold. */
	snapshots_held_in = held ? process.pid : 0;
}

void session_retract_snapshots(void)
{
	signal_mask previous;

	if (enter(&previous)) {
		output_retract_snapshots();
		lock_leave(previous);
	}
}
