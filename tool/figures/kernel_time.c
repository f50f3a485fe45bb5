#include "tool/figures/kernel_time.h"

#include <math.h>

const char *const cpu_mode_names[CPU_MODES] = { "unknown", "user", "system call", "page fault",
						"interrupt" };

double time_in_mode(struct time time, enum cpu_mode mode)
{
	const double seconds[CPU_MODES] = {
		[MODE_USER] = time.all - time.kernel,
		[MODE_SYSTEM_CALL] = time.system_call,
		[MODE_FAULT] = time.fault,
		[MODE_INTERRUPT] = time.kernel - time.system_call - time.fault,
	};

	/* A difference of sums may be left over from their rounding. */
	return seconds[mode] > 1e-12 * time.all ? seconds[mode] : 0;
}

double kernel_time_error(const struct profile *profile, struct time part, struct time whole)
{
	return interval_half_width(part, time_in_kernel(whole), kernel_time_rate(profile));
}

char *kernel_time_tag(const struct profile *profile, struct time time, struct time whole)
{
	double least = KERNEL_LEAST_TAGGED_SHARE * time.all;

	if (!kernel_time_is_known(profile, time) || time.kernel < least ||
	    !kernel_time_is_shown(time_in_kernel(time), whole))
		return NULL;
	if (time.fault >= least && time.system_call < least)
		return format_string("%.0f%% page faults", 100 * time.fault / time.all);
	if (time.system_call >= least && time.fault < least)
		return format_string("%.0f%% system calls", 100 * time.system_call / time.all);
	return format_string("%.0f%% in the kernel", 100 * time.kernel / time.all);
}

void kernel_time_put_json(struct json *json, const char *prefix, const struct profile *profile,
			  struct time time, struct time whole, bool is_known)
{
	const struct time parts[] = { time_in_kernel(time), time_in_faults(time) };
	static const char *const names[] = { "kernel", "fault" };
	char key[48];

	is_known &= kernel_time_is_known(profile, time);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		snprintf(key, sizeof key, "%s%s_seconds", prefix, names[i]);
		json_number_or_null(json, key, parts[i].all, is_known);
		snprintf(key, sizeof key, "%s%s_error_seconds", prefix, names[i]);
		json_number_or_null(json, key,
				    ceil(1e6 * kernel_time_error(profile, parts[i], whole)) / 1e6,
				    is_known);
	}
}

char *kernel_time_sentence(const struct profile *profile, struct time whole)
{
	double percent = (whole.all - whole.waiting) / 100;

	if (!kernel_time_is_known(profile, whole) ||
	    !kernel_time_is_shown(time_in_kernel(whole), whole))
		return NULL;

	char *seconds = interval_text(whole.kernel,
				      kernel_time_error(profile, time_in_kernel(whole), whole));
	char *sentence = format_string(
		"Kernel time %s s, %.0f%% of CPU time (page faults %.0f%%, system calls %.0f%%).",
		seconds, whole.kernel / percent, whole.fault / percent,
		whole.system_call / percent);

	free(seconds);
	return sentence;
}

struct memory_use memory_use_of(const struct profile *profile)
{
	struct memory_use use = { .has_faults = true };
	bool has_peak = true, is_part = profile->range.words;

	EACH(thread, profile->threads)
		is_part |= !thread->is_selected && !thread->is_sampler &&
			   process_of(profile, thread)->is_selected;
	if (is_part)
		return (struct memory_use){ 0 };
	EACH(process, profile->processes) {
		const uint64_t *numbers = process->numbers;

		if (!process->is_selected)
			continue;
		use.processes++;
		use.has_faults &= numbers[PROCESS_MINOR_FAULTS] > 0;
		use.minor_faults += numbers[PROCESS_MINOR_FAULTS] - 1;
		use.major_faults += numbers[PROCESS_MAJOR_FAULTS];
		has_peak &= numbers[PROCESS_PEAK_BYTES] > 0;
		use.peak_bytes =
			has_peak ? greater(use.peak_bytes, numbers[PROCESS_PEAK_BYTES]) : 0;
	}
	return use;
}

void memory_use_put_json(struct json *json, const char *key, struct memory_use use)
{
	json_open(json, key, '{');
	json_number_or_null(json, "minor_faults", (double)use.minor_faults, use.has_faults);
	json_number_or_null(json, "major_faults", (double)use.major_faults, use.has_faults);
	json_number_or_null(json, "peak_bytes", (double)use.peak_bytes, use.peak_bytes > 0);
	json_close(json, '}');
}

char *memory_size_text(double bytes)
{
	double mib = bytes / (1 << 20);

	if (mib >= 10240)
		return format_string("%.1f GiB", mib / 1024);
	return format_string("%.*f MiB", mib < 100, mib);
}

char *memory_use_sentence(struct memory_use use)
{
	if (!use.peak_bytes && !use.has_faults)
		return NULL;

	char *size = memory_size_text((double)use.peak_bytes);
	char *all = format_grouped(use.minor_faults + use.major_faults),
	     *major = format_grouped(use.major_faults);
	char *peak = format_string("%s %s", use.processes > 1 ? "largest peak" : "peak", size);
	char *faults = format_string("%s page fault%s (%s major)", all,
				     use.minor_faults + use.major_faults == 1 ? "" : "s", major);
	char *sentence = format_string("Memory: %s%s%s.", use.peak_bytes ? peak : "",
				       use.peak_bytes && use.has_faults ? ", " : "",
				       use.has_faults ? faults : "");

	free(size);
	free(all);
	free(major);
	free(peak);
	free(faults);
	return sentence;
}
