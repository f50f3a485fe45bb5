#include "base/os/pages.h"
#include "libgmon/output/contents.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/procfs.h"
#include "base/process/settings.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/output/cpu_accounting.h"
#include "libgmon/output/sched_spool.h"
#include "profil/collect/samples.h"

#define PUT(type, numbers, strings)                                                                \
	detail_put(writer, type, numbers, COUNT_OF(numbers), strings, COUNT_OF(strings))
#define PUT_NUMBERS(type, numbers) detail_put(writer, type, numbers, COUNT_OF(numbers), NULL, 0)

static struct detail_writer *writer;

static struct detail_string string_of(const char *string)
{
	return (struct detail_string){ string, strlen(string) };
}

static uint64_t positive(int64_t ns)
{
	return ns > 0 ? (uint64_t)ns : 0;
}

static uint64_t since_start(int64_t moment)
{
	return positive(moment - call_totals.started_at);
}

static void put_process(enum detail_ending ending, int signal, const struct cpu_account *account)
{
	char command[DETAIL_LONGEST_STRING];
	long command_size = procfs_read("/proc/thread-self/cmdline", command, sizeof command);
	const uint64_t numbers[PROCESS_NUMBERS] = {
		[PROCESS_PID] = (uint64_t)process.pid,
		[PROCESS_PARENT_PID] = (uint64_t)process.parent_pid,
		[PROCESS_STARTED_UNIX_NS] = positive(call_totals.started_at_unix),
		[PROCESS_STARTED_MONOTONIC_NS] = positive(call_totals.started_at),
		[PROCESS_ELAPSED_NS] = since_start(clock_now()),
		[PROCESS_RATE] = (uint64_t)settings.rate,
		[PROCESS_WALL_CLOCK] = settings.wall_clock,
		[PROCESS_ENDING] = ending,
		[PROCESS_SIGNAL] = (uint64_t)signal,
		[PROCESS_CPU_NS] = positive(account->cpu),
		[PROCESS_SAMPLED_NS] = positive(account->sampled),
		[PROCESS_PROFILER_NS] = positive(account->profiler),
		[PROCESS_PAUSED_NS] = positive(account->paused),
		[PROCESS_HAS_LOG] = settings.sched,
		[PROCESS_RANK] = (uint64_t)process_rank() + 1,
		[PROCESS_CPU_BEFORE_NS] = positive(call_totals.process_cpu_before),
		[PROCESS_CHILDREN_CPU_NS] = positive(process_children_cpu()),
		[PROCESS_HOOK_NS] = positive(account->hook),
	};
	const struct detail_string strings[PROCESS_STRINGS] = {
		[PROCESS_NAME] = string_of(process_name()),
		[PROCESS_HOST] = string_of(process_host()),
		[PROCESS_COMMAND] = { command, positive(command_size) },
	};

	PUT(DETAIL_PROCESS, numbers, strings);
}

static void put_module(const struct module *module)
{
	const struct elf_object *elf = &module->elf;
	const uint64_t numbers[MODULE_NUMBERS] = {
		[MODULE_BIAS] = elf->bias,
		[MODULE_TEXT_LOW] = elf->start - elf->bias,
		[MODULE_TEXT_HIGH] = elf->text_end ? elf->text_end - elf->bias : 0,
		[MODULE_STAND_IN] = elf->stand_in ? elf->stand_in - elf->bias : 0,
		[MODULE_LOADED_NS] = since_start(module->loaded_at),
		[MODULE_UNLOADED_NS] =
			module->unloaded_at ? since_start(module->unloaded_at) + 1 : 0,
	};
	const struct detail_string strings[MODULE_STRINGS] = {
		[MODULE_PATH] = string_of(modules_path(module)),
		[MODULE_BUILD_ID] = { elf->build_id, elf->build_id_size },
	};

	PUT(DETAIL_MODULE, numbers, strings);
}

/* The kernel knows the split only by ticks, so scale it to the exact total, as getrusage() does. */
static uint64_t user_share(uint64_t cpu, uint64_t user_ticks, uint64_t ticks)
{
	while (ticks >= UINT64_C(1) << 31) {
		ticks /= 2;
		user_ticks /= 2;
	}
	if (user_ticks >= ticks)
		return cpu;
	return cpu / ticks * user_ticks + cpu % ticks * user_ticks / ticks;
}

static void put_thread(const struct thread_summary *thread)
{
	const struct usage *first = &thread->first, *last = &thread->last;
	uint64_t cpu = positive(last->cpu_ns - first->cpu_ns);
	uint64_t runqueue = positive(last->runqueue_ns - first->runqueue_ns);
	uint64_t user = user_share(cpu, positive(last->user_tick_ns - first->user_tick_ns),
				   positive(last->tick_ns - first->tick_ns));
	const uint64_t numbers[THREAD_NUMBERS] = {
		[THREAD_ID] = thread->id,
		[THREAD_TID] = (uint64_t)thread->tid,
		[THREAD_STARTED_NS] = since_start(first->read_at),
		[THREAD_ENDED_NS] = since_start(last->read_at),
		[THREAD_CPU_NS] = cpu,
		[THREAD_USER_NS] = user,
		[THREAD_KERNEL_NS] = cpu - user,
		[THREAD_RUNQUEUE_NS] = runqueue,
		[THREAD_BLOCKED_NS] =
			positive(last->read_at - first->read_at - (int64_t)(cpu + runqueue)),
	};
	const struct detail_string strings[THREAD_STRINGS] = { string_of(last->name) };

	PUT(DETAIL_THREAD, numbers, strings);
}

static void put_threads(void)
{
	const struct thread_summary *ended = call_totals.ended_threads.items;

	for (size_t i = 0; i < call_totals.ended_threads.count; i++)
		put_thread(&ended[i]);
	FOR_EACH_THREAD_SLOT(slot) {
		struct thread_summary summary = call_totals_summarize(slot->thread);

		put_thread(&summary);
	}
}

static void put_frame(const struct tally_entry *frame)
{
	const uint64_t numbers[FRAME_NUMBERS] = { frame->key.a, place_module(frame->key.b),
						  place_address(frame->key.b) };

	PUT_NUMBERS(DETAIL_FRAME, numbers);
}

static void put_samples(const struct tally_entry *stack)
{
	const struct tally_entry *extra = tally_find(&sample_totals.extra_variance, stack->key);
	const uint64_t numbers[SAMPLES_NUMBERS] = { stack->key.a, stack->key.b, stack->key.c,
						    stack->sum,
						    extra ? stack->sum + extra->sum : 0 };

	PUT_NUMBERS(DETAIL_SAMPLES, numbers);
}

static void put_arc(const struct tally_entry *arc)
{
	const uint64_t numbers[ARC_NUMBERS] = { arc->key.a,
						place_module(arc->key.b),
						place_address(arc->key.b),
						place_module(arc->key.c),
						place_address(arc->key.c),
						arc->sum };

	PUT_NUMBERS(DETAIL_ARC, numbers);
}

static void put_each(const struct tally *tally, void (*put)(const struct tally_entry *))
{
	for (size_t i = 0; i < tally_size(tally); i++)
		put(tally_at(tally, i));
}

static void put_losses(void)
{
	for (enum loss kind = 0; kind < LOSS_KINDS; kind++) {
		const uint64_t numbers[LOST_NUMBERS] = { losses_count(kind) };
		const struct detail_string strings[LOST_STRINGS] = {
			string_of(losses_name(kind)), string_of(losses_description(kind))
		};

		if (numbers[LOST_COUNT])
			PUT(DETAIL_LOSS, numbers, strings);
	}
}

void contents_of_detail_head(struct sink *sink, enum detail_ending ending, int signal,
			     const struct cpu_account *account)
{
	detail_begin(writer, sink);
	put_process(ending, signal, account);
	for (uint32_t id = 1; id <= modules_count(); id++)
		put_module(modules_at(id));
	put_threads();
	put_each(&sample_totals.frames, put_frame);
	put_each(&sample_totals.stacks, put_samples);
	put_each(&call_totals.thread_arcs, put_arc);
	detail_flush(writer);
}

void contents_of_detail_tail(struct sink *sink)
{
	sched_spool_put_rest(sink);
	detail_begin_records(writer, sink);
	put_losses();
	detail_end(writer);
}

bool contents_start_detail(void)
{
	return (writer = pages_allocate(sizeof *writer));
}
