#include "libgmon/output/output.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/os/valgrind.h"
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "format/gmon_out.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/output/capture.h"
#include "profil/collect/samples.h"
#include "profil/collect/source_choice.h"

enum {
	/* Fewer stacks that were cut short are not worth a line. */
	FEWEST_CUT_SAID = 5,
	SAMPLES_PER_CUT_SAID = 20,
	/* Nor is a housekeeping thread that ticks misjudge. */
	CPU_PER_UNRELIABLE_SAID = 100,
};

/* The caller's stack may be a small one. */
static _Alignas(16) char stack[64 * 1024] LARGE;

static struct delivery gmon_out;

struct write current_write;
static PER_PROCESS struct capture copy;

static struct gmon_out_bin bin_at(const void *histogram, size_t index)
{
	const struct tally_entry *bin = tally_at(histogram, index);

	return (struct gmon_out_bin){ bin->key.a, bin->sum };
}

/* gprof adds a bin's records in an int. */
static void count_overfull_bins(const struct tally *histogram)
{
	uint64_t overfull = 0, known = losses_count(LOSS_FULL_BINS);

	for (size_t i = 0; i < tally_size(histogram); i++)
		overfull += tally_at(histogram, i)->sum > INT32_MAX;
	if (overfull > known)
		losses_add(LOSS_FULL_BINS, overfull - known);
}

/* Turn the totals into gmon.out's records.  Needs the lock. */
static void put_gmon_out(struct sink *sink)
{
	struct tally *bins = &sample_totals.histogram;
	uintptr_t bias = image.object.bias;
	/* A range that was given by hand may reach beyond the object. */
	uintptr_t low = image.low > bias ? image.low - bias : 0;
	uintptr_t high = image.high > bias + low ? image.high - bias : low + 1;
	struct gmon_out_histogram histogram = {
		low, high, (uint32_t)settings.rate, tally_size(bins), bin_at, bins
	};
	struct gmon_out_writer writer;

	tally_sort(bins);
	count_overfull_bins(bins);
	gmon_out_begin(&writer, sink, GMON_OUT_NATIVE);
	for (size_t i = 0; i < tally_size(&call_totals.arcs); i++)
		gmon_out_note_caller(&writer, &histogram, tally_at(&call_totals.arcs, i)->key.a);
	gmon_out_put_histogram(&writer, &histogram);
	for (size_t i = 0; i < tally_size(&call_totals.arcs); i++) {
		const struct tally_entry *arc = tally_at(&call_totals.arcs, i);

		gmon_out_put_arc(&writer, arc->key.a, arc->key.b, arc->sum);
	}
	gmon_out_end(&writer, image.object.stand_in - bias);
}

/* Without memory for a copy, a file is better written under the lock than not at all. */
static void fill_gmon_out(struct sink *sink)
{
	if (copy.is_whole) {
		capture_replay(&copy, sink);
		return;
	}
	lock_acquire();
	put_gmon_out(sink);
	lock_release();
}

static bool is_last_word(const struct occasion *occasion)
{
	return occasion->ending != ENDING_SNAPSHOT || occasion->may_be_last;
}

/* Returns whether there is a gmon.out to write. */
static bool copy_totals(const struct occasion *occasion)
{
	/* First, since no sample explains the time that the rest takes. */
	int64_t began_at_cpu = clock_read_thread(0, THREAD_CPU);

	lock_acquire();

	bool has_gmon_out = image.high && !occasion->detail_only && !occasion->is_view;

	call_totals_update_threads(!occasion->path && is_last_word(occasion));
	FEATURES_CALL(refresh);
	call_totals_collect();
	current_write.account = cpu_accounting_read(began_at_cpu);
	if (has_gmon_out)
		capture_take(&copy, put_gmon_out);
	FEATURES_CALL(copy);
	lock_release();
	return has_gmon_out;
}

void output_to_path(void (*fill)(struct sink *sink))
{
	static struct file file LARGE;
	const char *path = current_write.occasion->path;

	file.fill = fill;
	file.extension = "";
	current_write.result = *path ? file_write(&file, path, REPLACE) : -ENOENT;
}

/* Whether gmon run has yet to read the files.  It holds their base open until it does. */
static bool will_be_read(void)
{
	return settings.run_id && current_write.result == 0 &&
	       settings_is_detail_base(settings.detail_base.link);
}

static void say_how_it_went(void)
{
	uint64_t cut = losses_count(LOSS_STACKS_CUT);

	if (settings.verbose || cpu_accounting_is_poor(&current_write.account))
		cpu_accounting_say(&current_write.account);
	/* Many processes would say the same, so gmon run says it once, from their files. */
	if (!settings.verbose && will_be_read())
		return;
	/* At a high rate, one tick in the kernel stands for many samples. */
	if ((int64_t)cut * settings.period_ns <
		    FEWEST_CUT_SAID * most(settings.period_ns, settings.tick_ns) ||
	    cut < current_write.account.samples / SAMPLES_PER_CUT_SAID)
		losses_leave_unsaid(LOSS_STACKS_CUT);
	if (source_choice_all_unreliable_ns() <
	    current_write.account.cpu / CPU_PER_UNRELIABLE_SAID) {
		losses_leave_unsaid(LOSS_THREAD_IN_STEP);
		losses_leave_unsaid(LOSS_KERNEL_IN_STEP);
	}
	/* The machine or a setting causes these, and gmon run has said so. */
	if (settings.run_id && !settings.verbose) {
		losses_leave_unsaid(LOSS_THREAD_PERF);
		losses_leave_unsaid(LOSS_RATE_CUT);
	}
	losses_say();
}

void output_deliver(struct delivery *delivery, const struct destination *wanted,
		    const struct destination *last_resort)
{
	const struct occasion *occasion = current_write.occasion;
	enum delivery_kind kind = occasion->is_periodic ? DELIVERY_PERIODIC
				  : occasion->ending == ENDING_EXEC || occasion->may_be_last
					  ? DELIVERY_PERHAPS_FINAL
					  : DELIVERY_FINAL;
	int result = delivery_write(delivery, kind, wanted, last_resort);

	if (result == 0 && settings.verbose && is_last_word(occasion))
		message_say("wrote %s", delivery->file.path);
	if (current_write.result == 0)
		current_write.result = result;
}

static void write_to_usual_place(void)
{
	struct destination wanted, last_resort;

	destination_choose(&wanted);
	destination_by_pid(&last_resort);
	gmon_out.file.fill = fill_gmon_out;
	gmon_out.file.extension = "";
	output_deliver(&gmon_out, &wanted, &last_resort);
}

static void write_on_stack(void *unused)
{
	const struct occasion *occasion = current_write.occasion;

	(void)unused;
	valgrind_hush(true);

	bool has_gmon_out = copy_totals(occasion);

	if (has_gmon_out && occasion->path)
		output_to_path(fill_gmon_out);
	else if (has_gmon_out)
		write_to_usual_place();
	FEATURES_CALL(write);
	if (!occasion->path && is_last_word(occasion))
		say_how_it_went();
	capture_free(&copy);
	valgrind_hush(false);
}

void output_start(void)
{
	valgrind_note_stack(stack, sizeof stack);
}

bool output_is_allowed(void)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | O_NOCTTY, some_fd = 63;

	return sys_action_allows(SYS_ACTION(openat, AT_FDCWD, stack, flags, 0666)) &&
	       sys_action_allows(SYS_ACTION(write, some_fd, stack, 1)) &&
	       sys_action_allows(SYS_ACTION(close, some_fd)) &&
	       sys_action_allows(SYS_ACTION(renameat2, AT_FDCWD, stack, AT_FDCWD, stack));
}

int output_write(const struct occasion *occasion)
{
	if (!output_is_allowed())
		return -EPERM;
	current_write =
		(struct write){ .occasion = occasion, .result = occasion->path ? -ENOTSUP : 0 };
	output_call_on_stack(write_on_stack);
	return current_write.result;
}

void output_call_on_stack(void (*function)(void *))
{
	cpu_call_on_stack(function, NULL, stack + sizeof stack);
}

void output_retract_snapshots(void *unused)
{
	(void)unused;
	delivery_retract(&gmon_out);
	FEATURES_CALL(retract);
}

void output_start_in_child(void)
{
	delivery_start_in_child(&gmon_out);
}
