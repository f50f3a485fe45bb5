#include "libgmon/balance.h"

#include "base/clock.h"
#include "base/image.h"
#include "base/losses.h"
#include "base/message.h"
#include "base/settings.h"
#include "libgmon/ledger.h"
#include "profil/perf_source.h"
#include "profil/sampler.h"
#include "profil/samples.h"

static int64_t time_of(uint64_t samples)
{
	return (int64_t)samples * settings.period_ns;
}

static int64_t write_began_at_cpu;

void balance_begin_write(void)
{
	write_began_at_cpu = clock_read_thread(0, THREAD_CPU);
}

struct balance balance_read(void)
{
	/* The process's clock lags for threads that are running; reading a thread's updates it. */
	int64_t writing = clock_read_thread(0, THREAD_CPU) - write_began_at_cpu;
	int64_t samplers = sampler_cpu_time() - ledger.sampler_cpu_before;

	return (struct balance){
		.profiler = samples_profiler_time() + samplers +
			    (sampler_tid() == sys_tid() ? 0 : writing),
		.cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID) - ledger.process_cpu_before,
		.sampled = time_of(sample_totals.running),
		.paused = time_of(sample_totals.paused),
	};
}

static int64_t unexplained(const struct balance *balance)
{
	return balance->cpu - balance->sampled - balance->profiler - balance->paused;
}

bool balance_is_poor(void)
{
	struct balance balance = balance_read();

	return balance.cpu > NS_PER_SECOND && unexplained(&balance) > balance.cpu / 4 * 3;
}

static void add_part(struct text *line, const char *before, int64_t ns, const char *after)
{
	text_add(line, "%s", before);
	text_add_seconds(line, ns);
	text_add(line, " s%s", after);
}

static const char *source_in_words(void)
{
	if (!perf_source_is_in_use())
		return "timer";
	return settings.use_perf && !losses_count(LOSS_THREAD_PERF) ? "perf" : "timer and perf";
}

static void say_counts(void)
{
	const struct tally *arcs = settings.detail ? &ledger.thread_arcs : &ledger.arcs;
	uint64_t calls = 0, threads = ledger.ended_thread_count;

	for (size_t i = 0; i < tally_size(arcs); i++)
		calls += tally_at(arcs, i)->sum;
	FOR_EACH_THREAD_SLOT(slot)
		threads++;
	message_say("%lu calls, and %lu samples at %ld Hz by %s, from %lu thread(s)", calls,
		    sample_totals.running + sample_totals.waiting, settings.rate, source_in_words(),
		    threads);
}

void balance_say(void)
{
	struct balance balance = balance_read();
	char buffer[256];
	struct text line = TEXT_IN(buffer);

	say_counts();
	add_part(&line, "CPU time ", balance.cpu, "");
	add_part(&line, " = ", balance.sampled, " sampled");
	add_part(&line, " + ", balance.profiler, " in the profiler");
	if (balance.paused)
		add_part(&line, " + ", balance.paused, " paused");
	add_part(&line, " + ", unexplained(&balance), " unexplained");
	if (settings.wall_clock)
		add_part(&line, "; also ", time_of(sample_totals.waiting), " waiting");
	message_say("%s", line.string);
	if (image.high && sample_totals.without_caller) {
		line = TEXT_IN(buffer);
		add_part(&line, "", time_of(sample_totals.without_caller),
			 " had no caller in the executable; gprof shows it as _start");
		message_say("%s", line.string);
	}
}
