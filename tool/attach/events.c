#include "tool/attach/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tool/util/index.h"
#include "tool/util/say.h"

enum {
	LARGE_STACK = 32 * 1024,
	/* A thread that starts during one listing is found by the next, or has inherited. */
	MOST_LISTINGS = 4,
	/* PERF_FORMAT_LOST, from Linux 6.0. */
	FORMAT_LOST = 1 << 4,
	/* For the files that the process has mapped, and for /proc. */
	SPARE_DESCRIPTORS = 256,
};

#define LONGEST_PAUSE_SECONDS 0.02

/* Where each of DWARF's registers is among those of the mask. */
#ifdef __x86_64__
#define REGISTER_MASK UINT64_C(0xff01ff)
#define PLACE_OF(i) ((const int[]){ 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8 })[i]
#else
#define REGISTER_MASK ((UINT64_C(1) << 33) - 1)
#define PLACE_OF(i) (i)
#endif

static int open_event(const struct events *events, pid_t tid, int cpu)
{
	/* An event of this process's own holds each ring, since any thread may end. */
	const bool samples = tid != 0;
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER3,
		.config = samples ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_DUMMY,
		.sample_period = samples ? events->period_ns : 0,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			       (samples ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
		.read_format = events->tells_losses ? FORMAT_LOST : 0,
		.inherit = samples,
		.exclude_kernel = !events->sees_kernel,
		.exclude_hv = 1,
		.mmap = samples,
		.comm = samples,
		.task = samples,
		.sample_id_all = 1,
		.mmap2 = samples,
		.use_clockid = 1,
		.sample_regs_user = samples ? REGISTER_MASK : 0,
		.sample_stack_user = (uint32_t)events->stack_bytes,
		.clockid = CLOCK_MONOTONIC,
	};

	return (int)syscall(SYS_perf_event_open, &event, tid, cpu, -1, 0);
}

static _Noreturn void fail_for_refusal(int cause)
{
	FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	char text[16] = "";
	long level = setting && fgets(text, sizeof text, setting) ? strtol(text, NULL, 10) : 0;

	if (level > 2 && cause == EACCES)
		say("cannot attach: that takes perf events, which kernel.perf_event_paranoid = %ld "
		    "refuses",
		    level);
	else
		say("cannot attach: that takes perf events, which a sandbox, a container or this "
		    "kernel refuses (%s)",
		    strerror(cause));
	fail("%s, or start the program with 'gmon run --paused'",
	     level > 2 && cause == EACCES
		     ? "use sudo, or set 'sysctl kernel.perf_event_paranoid=2'"
		     : "attach from outside it, with sudo or kernel.perf_event_paranoid at 2");
}

/* How long a buffer of BYTES can be left unread, with room to spare. */
static double patience_for(const struct events *events, size_t bytes)
{
	return (double)bytes / (double)events->stack_bytes * (double)events->period_ns / 1e9 / 4;
}

void events_start(struct events *events, uint64_t period_ns)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	*events = (struct events){ .period_ns = period_ns,
				   .sees_kernel = true,
				   .tells_losses = true };
	for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
		int fd = open_event(events, 0, cpu);

		if (fd < 0 && errno == EINVAL) {
			events->tells_losses = false;
			fd = open_event(events, 0, cpu);
		}
		if (fd < 0 && events->sees_kernel) {
			events->sees_kernel = false;
			fd = open_event(events, 0, cpu);
		}
		if (fd < 0)
			fail_for_refusal(errno);
		PUSH(events->rings.all, (struct ring){ .cpu = cpu, .fd = fd });
	}
	rings_map(&events->rings);
	/* Each sample takes the room of a whole stack, and a ring should last for 0.1 s. */
	events->stack_bytes = LARGE_STACK;
	if (patience_for(events, events->rings.ring_bytes) < 0.025)
		events->stack_bytes /= 2;
	rings_start_moving(&events->rings, fmin(patience_for(events, events->rings.ring_bytes),
						LONGEST_PAUSE_SECONDS));
}

static void follow_thread(struct events *events, pid_t pid, pid_t tid)
{
	EACH(ring, events->rings.all) {
		int fd = open_event(events, tid, ring->cpu);

		if (fd < 0 && errno == ESRCH)
			return;
		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0)
			fail("cannot sample thread %d of process %d: %s", tid, pid,
			     strerror(errno));
		PUSH(events->fds, fd);
	}
}

static void check_descriptors(const struct events *events, pid_t pid, size_t threads)
{
	size_t needed =
		events->fds.count + (threads + 1) * events->rings.all.count + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && needed > limit.rlim_cur)
		fail("cannot sample process %d: %zu threads on %zu CPUs take %zu descriptors, and "
		     "the limit is %zu; raise it with 'ulimit -n', which may need root",
		     pid, threads, events->rings.all.count, needed, (size_t)limit.rlim_cur);
}

void events_follow(struct events *events, pid_t pid)
{
	struct index followed = { 0 };
	bool has_new = true;

	for (int listings = 0; has_new && listings < MOST_LISTINGS; listings++) {
		number_list tids = proc_threads(pid);

		KEEP(tid, tids, index_find(&followed, (uint64_t)*tid, 0) == NONE);
		check_descriptors(events, pid, tids.count);
		EACH(tid, tids) {
			index_add(&followed, (uint64_t)*tid, 0);
			follow_thread(events, pid, *tid);
		}
		has_new = tids.count > 0;
		free(tids.items);
	}
	index_free(&followed);
}

/* It begins a sample, and ends any other record. */
struct origin {
	int32_t pid, tid;
	uint64_t time, event;
};

static bool peek(struct events *events, struct ring *ring, struct perf_event_header *header,
		 struct origin *origin)
{
	if (!rings_have_record(&events->rings, ring))
		return false;
	rings_copy(&events->rings, ring, 0, header, sizeof *header);
	rings_copy(&events->rings, ring,
		   header->type == PERF_RECORD_SAMPLE ? sizeof *header
						      : header->size - sizeof *origin,
		   origin, sizeof *origin);
	return true;
}

static void decode_user_state(struct user_state *user, const uint64_t *words)
{
	uint64_t abi = *words++;

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	for (int i = 0; i < REGISTERS; i++)
		user->registers[i] = words[PLACE_OF(i)];
	user->is_64_bit = abi == PERF_SAMPLE_REGS_ABI_64;
	words += REGISTERS;
	/* The room for the stack, that room, and how much of it is used. */
	user->stack = (const uint8_t *)(words + 1);
	user->stack_size = *words ? words[1 + *words / sizeof *words] : 0;
}

/* WORDS follow the header; see perf_event_open(2).  Both CPUs are little-endian. */
static void decode(struct record *record, struct perf_event_header header, uint64_t *words)
{
	if (header.type == PERF_RECORD_SAMPLE) {
		record->kind = RECORD_SAMPLE;
		record->is_in_kernel =
			(header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
		decode_user_state(&record->user, words + 3);
	} else if (header.type == PERF_RECORD_MMAP2) {
		record->kind = RECORD_MAPPING;
		record->mapping = (struct proc_mapping){ .start = words[1],
							 .end = words[1] + words[2],
							 .offset = words[3],
							 .inode = words[5],
							 .is_code = true,
							 .path = (char *)(words + 8) };
	} else if (header.type == PERF_RECORD_COMM) {
		record->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_NAME;
		record->tid = (pid_t)(words[0] >> 32);
		record->name = (const char *)(words + 1);
	} else if (header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT) {
		record->kind = header.type == PERF_RECORD_FORK ? RECORD_BIRTH : RECORD_EXIT;
		record->pid = (pid_t)words[0];
		record->parent_pid = (pid_t)(words[0] >> 32);
		record->tid = (pid_t)words[1];
		record->parent_tid = (pid_t)(words[1] >> 32);
	} else if (header.type == PERF_RECORD_LOST) {
		record->kind = RECORD_LOSS;
		record->lost = words[1];
	}
}

/* A ring tells of a loss only with its next record, which may never come. */
static uint64_t lost_by_events(const struct events *events)
{
	uint64_t lost = 0, values[2];

	EACH(fd, events->fds)
		if (read(*fd, values, sizeof values) == sizeof values)
			lost += values[1];
	return lost;
}

/* Of ALL that are known to be lost, those that have not been told. */
static uint64_t newly_lost(struct events *events, uint64_t all)
{
	const uint64_t before = events->told_lost;

	events->told_lost = all > before ? all : before;
	return events->told_lost - before;
}

bool events_next(struct events *events, uint64_t until, struct record *record)
{
	static uint64_t words[UINT16_MAX / sizeof(uint64_t) + 1];
	struct perf_event_header header = { 0 }, next_header;
	struct origin origin = { .time = until }, next;
	struct ring *earliest = NULL;

	EACH(ring, events->rings.all) {
		if (peek(events, ring, &next_header, &next) && next.time <= origin.time) {
			earliest = ring;
			header = next_header;
			origin = next;
		}
	}
	if (!earliest) {
		*record = (struct record){ .kind = RECORD_LOSS, .time = until };
		if (atomic_exchange(&events->rings.was_full, false))
			record->lost = newly_lost(events, lost_by_events(events));
		return record->lost > 0;
	}
	rings_copy(&events->rings, earliest, sizeof header, words, header.size - sizeof header);
	earliest->taken += header.size;
	*record = (struct record){ .kind = RECORD_OTHER,
				   .pid = origin.pid,
				   .tid = origin.tid,
				   .time = origin.time,
				   .ring = (uint32_t)(earliest - events->rings.all.items),
				   .event = origin.event };
	decode(record, header, words);
	if (record->kind == RECORD_LOSS)
		record->lost = newly_lost(events, events->lost_by_rings += record->lost);
	return true;
}

double events_patience(const struct events *events)
{
	return patience_for(events, events->rings.queue_bytes);
}

void events_stop(struct events *events)
{
	EACH(fd, events->fds)
		close(*fd);
	rings_close(&events->rings);
	free(events->fds.items);
}
