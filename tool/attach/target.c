#include "tool/attach/target.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tool/elf/perf_map.h"
#include "tool/model/profile.h"
#include "tool/util/clock.h"

enum { IDLE_THREADS_PER_ROUND = 32 };

/* The first thread may have ended, and /proc then shows no files under its id. */
static pid_t living_thread(const struct target *target)
{
	return target->tasks.count > 0 ? LAST(target->tasks)->tid : target->pid;
}

void target_read_mappings(struct target *target)
{
	const pid_t tid = living_thread(target);
	mapping_list mappings = proc_mappings(tid);
	const uint64_t inode = proc_executable_inode(tid);

	EACH(mapping, mappings) {
		struct code_file *file =
			mapping->is_code ? address_space_map(&target->space, tid, mapping) : NULL;

		if (file && (!target->executable || mapping->inode == inode))
			target->executable = file;
	}
	proc_mappings_free(&mappings);
}

/* The process's clock includes threads that have ended.  It is gone once the parent has waited. */
static bool read_totals(struct target *target)
{
	struct proc_stat status = proc_stat(target->pid);
	clockid_t clock;

	if (status.state)
		target->last = status;
	if (clock_getcpuclockid(target->pid, &clock) == 0)
		target->last_cpu_ns = greater(target->last_cpu_ns, (uint64_t)clock_ns(clock));
	return status.state;
}

void target_begin(struct target *target, uint64_t moment, bool is_new)
{
	recording_free(&target->recording);
	target->began = moment;
	target->children.count = 0;
	if (!is_new) {
		number_list children = { 0 };

		read_totals(target);
		proc_children(target->pid, &children);
		EACH(child, children)
			PUSH(target->children, (struct earlier_child){ *child, proc_stat(*child) });
		free(children.items);
	}
	target->first = target->last;
	target->first_cpu_ns = target->last_cpu_ns;
}

struct task *target_task(const struct target *target, pid_t tid)
{
	uint32_t known = index_find(&target->tids, (uint64_t)tid, 0);
	uint32_t position = known == NONE ? NONE : *AT(target->positions, known);

	return position == NONE ? NULL : AT(target->tasks, position);
}

static void set_position(struct target *target, pid_t tid, size_t position)
{
	*AT_OR_PUSH(target->positions, index_add(&target->tids, (uint64_t)tid, 0), NONE) =
		(uint32_t)position;
}

/* It is empty during an exec. */
static void read_command(struct target *target, pid_t tid)
{
	struct recording *recording = &target->recording;

	if (recording->command_size > 0)
		return;
	free(recording->command);
	recording->command = proc_command(tid, &recording->command_size);
}

struct task *target_add_task(struct target *target, pid_t tid, const char *name, uint64_t moment)
{
	struct task task = { .tid = tid, .began = moment, .cut_at = moment, .row = NONE };

	if (!name)
		proc_clocks(target->pid, tid, &task.counted);
	snprintf(task.name, sizeof task.name, "%.15s", name ? name : task.counted.name);
	read_command(target, tid);
	set_position(target, tid, target->tasks.count);
	PUSH(target->tasks, task);
	return LAST(target->tasks);
}

static uint32_t row_of(struct target *target, struct task *task)
{
	if (task->row == NONE)
		task->row = recording_add_thread(&target->recording, task->tid, task->name,
						 task->began - target->began);
	return task->row;
}

static uint64_t growth(uint64_t now, uint64_t before)
{
	return now - lesser(now, before);
}

static uint64_t age_ns(const struct proc_stat *status)
{
	return status->birth ? growth((uint64_t)clock_ns(CLOCK_BOOTTIME),
				      status->birth * (1000000000 / sysconf(_SC_CLK_TCK)))
			     : 0;
}

static void seek_perf_map(struct target *target, const struct stack *stack)
{
	const pid_t pid = target->pid;
	bool needs_one = false;

	for (size_t i = 0; i < stack->depth; i++)
		needs_one |= !stack->frames[i].file;
	if (needs_one && !target->has_perf_map && target->last.birth)
		target->has_perf_map =
			perf_map_keep(pid, proc_own_pid(pid), (uid_t)proc_status(pid, "Uid:", 10),
				      (uint64_t)clock_ns(CLOCK_REALTIME) - age_ns(&target->last));
}

void target_add_sample(struct target *target, struct task *task, struct round round,
		       const struct stack *stack, uint64_t ns, bool is_kept)
{
	struct recording *recording = &target->recording;

	*(stack->mode == MODE_USER ? &task->user_ns : &task->kernel_ns) += ns;
	if (!task->has_samples) {
		read_command(target, task->tid);
		seek_perf_map(target, stack);
	}
	task->has_samples = true;
	if (!is_kept || stack->depth == 0 || !target->executable)
		return;
	recording_add_module(recording, target->executable);
	recording_add_sample(recording, row_of(target, task), round.number, stack);
}

/* Of a thread that has ended, only its samples tell what it used since the last reading. */
static void cut_slice(struct target *target, struct task *task, struct round round, bool has_ended)
{
	struct proc_clocks *counted = &task->counted, now;
	const bool is_read = !has_ended && proc_clocks(target->pid, task->tid, &now);

	task->misses = is_read ? 0 : task->misses + 1;
	if (!is_read) {
		now = *counted;
		now.cpu_ns += task->user_ns + task->kernel_ns;
		now.user_ns += task->user_ns;
	}

	const uint64_t cpu = growth(now.cpu_ns, counted->cpu_ns);
	/* /proc gives user time in steps of 10 ms, so what does not fit waits for a later slice. */
	const uint64_t user = lesser(growth(now.user_ns, counted->user_ns), cpu);
	const uint64_t waited = growth(now.runqueue_ns, counted->runqueue_ns);
	const uint64_t start = lesser(round.start, growth(round.end, cpu + waited));
	const uint64_t times[SLICE_NUMBERS] = {
		[SLICE_START_NS] = lesser(greater(start, task->cut_at), round.end) - target->began,
		[SLICE_END_NS] = round.end - target->began,
		[SLICE_CPU_NS] = cpu,
		[SLICE_USER_NS] = user,
		[SLICE_RUNQUEUE_NS] = waited,
	};

	if (task->has_samples || cpu || waited)
		recording_add_times(&target->recording, row_of(target, task), round.number, times);
	counted->cpu_ns += cpu;
	counted->user_ns += user;
	counted->runqueue_ns += waited;
	task->user_ns = task->kernel_ns = 0;
	task->has_samples = false;
	task->cut_at = round.end;
	if (is_read)
		task->counted_at = (uint64_t)clock_ns(CLOCK_MONOTONIC);
}

void target_end_task(struct target *target, struct task *task, struct round round)
{
	const size_t position = (size_t)(task - target->tasks.items);

	round.end = greater(round.end, task->cut_at);
	cut_slice(target, task, round, true);
	if (task->tid == target->pid || !*target->recording.name)
		memcpy(target->recording.name, task->name, sizeof task->name);
	if (task->row != NONE || task->began == target->began) {
		const uint32_t own = row_of(target, task);
		struct thread_row *row = AT(target->recording.threads, own);

		row->numbers[THREAD_ENDED_NS] = round.end - target->began;
		row->alive_ns += round.end - task->began;
		if (!row->numbers[THREAD_GROUPED])
			memcpy(row->name, task->name, sizeof row->name);
	}
	free(task->events);
	set_position(target, LAST(target->tasks)->tid, position);
	set_position(target, task->tid, NONE);
	*task = *LAST(target->tasks);
	target->tasks.count--;
}

void target_read_clocks(struct target *target, struct round round, bool all)
{
	const size_t count = target->tasks.count, first = target->next_polled % greater(count, 1);

	target->next_polled = first + IDLE_THREADS_PER_ROUND;
	/* From the last, since one that ends gives its place to that. */
	for (size_t i = count; i-- > 0;) {
		struct task *task = AT(target->tasks, i);

		if (all || task->has_samples ||
		    (i + count - first) % count < IDLE_THREADS_PER_ROUND)
			cut_slice(target, task, round, false);
		/* The record of its exit would have come by now, so that was lost. */
		if (task->misses > 1)
			target_end_task(target, task, round);
	}
	read_totals(target);
}

/* A child that was there before, and has been waited for since, brought its earlier time too. */
static uint64_t children_cpu_ns(const struct target *target)
{
	uint64_t before = target->first.children_cpu_ns;

	EACH(child, target->children)
		if (proc_stat(child->pid).birth != child->first.birth)
			before += child->first.cpu_ns + child->first.children_cpu_ns;
	return growth(target->last.children_cpu_ns, before);
}

void target_end(struct target *target, struct round round, enum detail_ending ending)
{
	struct recording *recording = &target->recording;
	const struct proc_stat *first = &target->first, *last = &target->last;
	uint64_t *numbers = recording->numbers, threads_ns = 0;

	while (target->tasks.count > 0)
		target_end_task(target, LAST(target->tasks), round);
	EACH(row, recording->threads)
		threads_ns += row->numbers[THREAD_CPU_NS];
	/* With the clock gone, lost samples are the only sign of the time that they stood for. */
	if (ending == ENDING_EXIT && !read_totals(target) && recording->lost)
		threads_ns = greater(threads_ns, (recording->samples + recording->lost) *
							 (1000000000 / numbers[PROCESS_RATE]));
	recording_add_module(recording, target->executable);
	numbers[PROCESS_PID] = (uint64_t)target->pid;
	numbers[PROCESS_PARENT_PID] = (uint64_t)last->parent_pid;
	numbers[PROCESS_STARTED_MONOTONIC_NS] = target->began;
	numbers[PROCESS_ELAPSED_NS] = growth(round.end, target->began);
	numbers[PROCESS_ENDING] = ending;
	numbers[PROCESS_CPU_NS] =
		greater(growth(target->last_cpu_ns, target->first_cpu_ns), threads_ns);
	numbers[PROCESS_CHILDREN_CPU_NS] = children_cpu_ns(target);
	numbers[PROCESS_MINOR_FAULTS] = growth(last->minor_faults, first->minor_faults) + 1;
	numbers[PROCESS_MAJOR_FAULTS] = growth(last->major_faults, first->major_faults);
	numbers[PROCESS_AGE_NS] =
		growth(age_ns(first), growth((uint64_t)clock_ns(CLOCK_MONOTONIC), target->began));
	target->last_cpu_ns = target->first_cpu_ns + numbers[PROCESS_CPU_NS];
}

void target_free(struct target *target)
{
	EACH(task, target->tasks)
		free(task->events);
	free(target->tasks.items);
	free(target->positions.items);
	free(target->children.items);
	index_free(&target->tids);
	address_space_free(&target->space);
	recording_free(&target->recording);
}
