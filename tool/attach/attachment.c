#include "tool/attach/attachment.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tool/attach/access.h"
#include "tool/attach/encode.h"
#include "tool/util/clock.h"

#define LONGEST_ROUND_SECONDS 0.04

/* A round period would find a loop that keeps time in the same few places. */
#define PERIOD_FACTOR 0.98713

bool attachment_read_pids(const char *typed, number_list *pids)
{
	static const char separators[] = ", \t\r\n";
	const size_t before = pids->count;

	for (char *end; *(typed += strspn(typed, separators)); typed = end) {
		long pid = strtol(typed, &end, 10);

		if (*typed < '0' || *typed > '9' || pid > INT_MAX)
			return false;
		PUSH(*pids, (int)pid);
	}
	return pids->count > before;
}

static struct target *find_target(const struct attachment *attachment, pid_t pid)
{
	EACH(target, attachment->targets)
		if ((*target)->pid == pid)
			return *target;
	return NULL;
}

static struct target *add_target(struct attachment *attachment, pid_t pid)
{
	struct target *target = allocate(1, sizeof *target);

	target->pid = pid;
	PUSH(attachment->targets, target);
	return target;
}

/* /proc has what the records did not tell: all from before the start, and what was lost. */
static void catch_up(struct target *target, uint64_t moment)
{
	number_list tids = proc_threads(target->pid);

	EACH(tid, tids)
		if (!target_task(target, *tid) && proc_clocks(target->pid, *tid, NULL))
			target_add_task(target, *tid, NULL, moment);
	target_read_mappings(target);
	free(tids.items);
}

void attachment_open(struct attachment *attachment, const number_list *pids, uint64_t rate)
{
	*attachment = (struct attachment){ .rate = rate };
	/* 'ulimit -f' holds for the copies of files in memory too. */
	signal(SIGXFSZ, SIG_IGN);
	EACH(typed, *pids) {
		pid_t pid = access_check(*typed);

		if (!find_target(attachment, pid))
			add_target(attachment, pid)->was_named = true;
	}
	events_start(&attachment->events, (uint64_t)(PERIOD_FACTOR * 1e9 / (double)rate));
	/* Opening its files takes time, in which the rings should not yet fill. */
	EACH(target, attachment->targets)
		target_read_mappings(*target);
	EACH(target, attachment->targets)
		events_follow(&attachment->events, (*target)->pid);
}

static void free_files(struct attachment *attachment)
{
	EACH(file, attachment->files) {
		free((char *)file->path);
		free(file->bytes);
	}
	attachment->files.count = 0;
}

/* One that the user did not name began later, and so did its children. */
static uint64_t count_left_out(const struct attachment *attachment, const struct target *target)
{
	uint64_t count = 0;

	EACH(child, target->children)
		count += target->was_named && child->pid != getpid() && child->first.state != 'Z' &&
			 !find_target(attachment, child->pid);
	return count;
}

void attachment_begin(struct attachment *attachment)
{
	uint64_t now = (uint64_t)clock_ns(CLOCK_MONOTONIC);
	struct record record;

	while (events_next(&attachment->events, now, &record))
		continue;
	free_files(attachment);
	attachment->began = now;
	attachment->began_unix = (uint64_t)clock_ns(CLOCK_REALTIME);
	attachment->round = (struct round){ 0, now, now };
	attachment->samples = 0;
	EACH(target, attachment->targets) {
		target_begin(*target, now, false);
		catch_up(*target, now);
		(*target)->recording.children_left_out = count_left_out(attachment, *target);
	}
}

/* A child that no sample hit gets no file.  Its time is in its parent's total for children. */
static void add_file(struct attachment *attachment, struct target *target, struct round round,
		     enum detail_ending ending)
{
	struct recording *recording = &target->recording;
	const struct events *events = &attachment->events;
	uint64_t *numbers = recording->numbers;

	numbers[PROCESS_RATE] = attachment->rate;
	target_end(target, round, ending);
	/* A thread's event on each CPU may be nearly a period into its next sample. */
	recording_split_times(recording, 1000000000 / attachment->rate, events->sees_kernel,
			      attachment->has_ever_lost
				      ? UINT64_MAX
				      : events->rings.all.count * events->period_ns);
	numbers[PROCESS_STARTED_UNIX_NS] =
		attachment->began_unix + target->began - attachment->began;
	numbers[PROCESS_SAMPLED_NS] =
		(uint64_t)((double)recording->samples * 1e9 / (double)attachment->rate);
	numbers[PROCESS_RUN] = attachment->began_unix / 1000;
	numbers[PROCESS_HAS_MODES] = events->sees_kernel;
	numbers[PROCESS_ATTACHED] =
		events->sees_kernel ? ATTACHED_WITH_KERNEL : ATTACHED_WITHOUT_KERNEL;
	if (target->executable && (recording->samples || recording->lost || target->was_named))
		PUSH(attachment->files, encode_recording(recording));
}

static struct round round_until(const struct attachment *attachment, uint64_t moment)
{
	return (struct round){ attachment->round.number, attachment->round.start, moment };
}

static void remove_if_ended(struct attachment *attachment, struct target *target, uint64_t moment)
{
	if (target->tasks.count > 0)
		return;
	add_file(attachment, target, round_until(attachment, moment), ENDING_EXIT);
	KEEP(each, attachment->targets, *each != target);
	target_free(target);
	free(target);
}

static void take_birth(struct attachment *attachment, const struct record *record)
{
	struct target *target = find_target(attachment, record->pid);
	const struct target *parent = find_target(attachment, record->parent_pid);
	const struct task *maker = parent ? target_task(parent, record->parent_tid) : NULL;

	if (!maker || (target && target_task(target, record->tid)))
		return;
	if (!target) {
		target = add_target(attachment, record->pid);
		target->space = address_space_copy(&parent->space);
		target->executable = parent->executable;
		target->last.parent_pid = parent->pid;
		target_begin(target, record->time, true);
	}
	target_add_task(target, record->tid, maker->name, record->time);
}

/* Whichever thread did it goes on as the first, with the clocks that it had. */
static void take_exec(struct attachment *attachment, struct target *target,
		      const struct record *record)
{
	const struct task *first = target_task(target, target->pid);
	struct proc_clocks counted = first ? first->counted : (struct proc_clocks){ 0 };

	counted.cpu_ns += first ? first->user_ns + first->kernel_ns : 0;
	counted.user_ns += first ? first->user_ns : 0;
	add_file(attachment, target, round_until(attachment, record->time), ENDING_EXEC);
	address_space_free(&target->space);
	target->executable = NULL;
	target_begin(target, record->time, true);

	struct task *task = target_add_task(target, target->pid, first ? "" : NULL, record->time);

	if (first)
		task->counted = counted;
	snprintf(task->name, sizeof task->name, "%s", record->name);
}

/* A thread that began while events were being opened can have both inherited ones and its own. */
static bool is_double(const struct attachment *attachment, struct task *task,
		      const struct record *record)
{
	if (!task->events)
		task->events = allocate(attachment->events.rings.all.count, sizeof *task->events);
	if (!task->events[record->ring])
		task->events[record->ring] = record->event;
	return task->events[record->ring] != record->event;
}

static void take_sample(struct attachment *attachment, struct target *target,
			const struct record *record)
{
	static struct stack stack;
	const uint64_t period_ns = attachment->events.period_ns,
		       sample_ns = 1000000000 / attachment->rate;

	if (!target) {
		target = add_target(attachment, record->pid);
		target_begin(target, record->time, false);
		catch_up(target, record->time);
	}

	struct task *task = target_task(target, record->tid);

	task = task ? task : target_add_task(target, record->tid, NULL, record->time);
	if (is_double(attachment, task, record))
		return;

	/* The period is a little short, so now and then a sample is left out. */
	const bool is_kept = (attachment->credit_ns += period_ns) >= sample_ns;

	attachment->credit_ns -= is_kept ? sample_ns : 0;
	attachment->samples += is_kept;
	unwind_sample(&target->space, record, &stack);
	target_add_sample(target, task, attachment->round, &stack,
			  record->time > task->counted_at ? period_ns : 0, is_kept);
}

/* A loss cannot be traced to a process, so the first has it if the next record names none. */
static void take_loss(struct attachment *attachment, struct target *target,
		      const struct record *record)
{
	if (attachment->targets.count > 0)
		(target ? target : *attachment->targets.items)->recording.lost += record->lost;
	attachment->has_lost = attachment->has_ever_lost = true;
}

static void take_record(struct attachment *attachment, const struct record *record)
{
	struct target *target = find_target(attachment, record->pid);
	struct task *task = target ? target_task(target, record->tid) : NULL;

	if (record->kind == RECORD_SAMPLE) {
		take_sample(attachment, target, record);
	} else if (record->kind == RECORD_BIRTH) {
		take_birth(attachment, record);
	} else if (record->kind == RECORD_LOSS) {
		take_loss(attachment, target, record);
	} else if (record->kind == RECORD_EXEC && target) {
		take_exec(attachment, target, record);
	} else if (record->kind == RECORD_MAPPING && target) {
		struct code_file *file =
			address_space_map(&target->space, record->tid, &record->mapping);

		/* An exec maps the program first. */
		target->executable = target->executable ? target->executable : file;
	} else if (record->kind == RECORD_NAME && task) {
		snprintf(task->name, sizeof task->name, "%s", record->name);
	} else if (record->kind == RECORD_EXIT && task) {
		target_end_task(target, task, round_until(attachment, record->time));
		remove_if_ended(attachment, target, record->time);
	}
}

static void make_round(struct attachment *attachment, bool reads_all)
{
	struct round *round = &attachment->round;
	struct record record;

	*round = (struct round){ round->number + 1, round->end,
				 (uint64_t)clock_ns(CLOCK_MONOTONIC) };
	while (events_next(&attachment->events, round->end, &record)) {
		/* The kernel takes a record's time before it has room in the ring. */
		record.time = record.time > round->start ? record.time : round->start;
		take_record(attachment, &record);
	}
	for (size_t i = attachment->targets.count; i-- > 0;) {
		struct target *target = *AT(attachment->targets, i);

		if (attachment->has_lost)
			catch_up(target, round->end);
		target_read_clocks(target, *round, reads_all);
		remove_if_ended(attachment, target, round->end);
	}
	attachment->has_lost = false;
}

bool attachment_step(struct attachment *attachment)
{
	make_round(attachment, false);
	EACH(target, attachment->targets)
		if ((*target)->was_named)
			return true;
	return false;
}

double attachment_patience(const struct attachment *attachment)
{
	return fmin(events_patience(&attachment->events), LONGEST_ROUND_SECONDS);
}

void attachment_end(struct attachment *attachment)
{
	make_round(attachment, true);
	EACH(target, attachment->targets)
		add_file(attachment, *target, attachment->round, ENDING_DETACH);
}

void attachment_close(struct attachment *attachment)
{
	EACH(target, attachment->targets) {
		target_free(*target);
		free(*target);
	}
	free(attachment->targets.items);
	free_files(attachment);
	free(attachment->files.items);
	files_free();
}
