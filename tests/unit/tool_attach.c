/* How gmon attach splits a thread's time between user code and the kernel. */
#include "unit.h"

#include "tool/attach/recording.h"

/* In milliseconds, of which a sample stands for one. */
struct example {
	uint64_t cpu, user_by_ticks, user_samples, kernel_samples;
	bool sees_kernel;
	uint64_t missed, kernel;
};

enum { MS = 1000000, SLICES = 2 };

static void check(struct example example)
{
	static struct stack stack = { .depth = 1 };
	struct recording recording = { 0 };
	uint64_t in_slices = 0;

	recording_add_thread(&recording, 1, "idle", 0);

	const uint32_t thread = recording_add_thread(&recording, 2, "busy", 0);

	for (uint64_t i = 0; i < example.user_samples + example.kernel_samples; i++) {
		stack.mode = i < example.user_samples ? MODE_USER : MODE_SYSTEM_CALL;
		recording_add_sample(&recording, thread, i % SLICES, &stack);
	}
	for (uint64_t i = 0; i < SLICES; i++)
		recording_add_times(
			&recording, thread, i,
			(uint64_t[SLICE_NUMBERS]){ [SLICE_CPU_NS] = example.cpu * MS / SLICES,
						   [SLICE_USER_NS] =
							   example.user_by_ticks * MS / SLICES });
	recording_split_times(&recording, MS, example.sees_kernel, example.missed * MS);

	const uint64_t *numbers = AT(recording.threads, thread)->numbers;

	EACH(slice, recording.slices)
		in_slices += slice->numbers[SLICE_USER_NS];
	assert_int_equal((numbers[THREAD_KERNEL_NS] + MS / 2) / MS, example.kernel);
	assert_int_equal(numbers[THREAD_USER_NS] + numbers[THREAD_KERNEL_NS], example.cpu * MS);
	assert_int_equal((in_slices + MS / 2) / MS, example.cpu - example.kernel);
	recording_free(&recording);
}

TEST(samples_of_the_kernel_overrule_ticks)
{
	check((struct example){ 1000, 700, 500, 500, true, .kernel = 500 });
	check((struct example){ 1000, 300, 550, 550, true, .kernel = 500 });
	check((struct example){ 1000, 700, 400, 400, true, .kernel = 460 });
}

TEST(what_user_samples_leave_over_is_the_kernels)
{
	check((struct example){ 1000, 600, 400, .missed = 2, .kernel = 598 });
	check((struct example){ 1000, 600, 800, .missed = 2, .kernel = 200 });
}

TEST(ticks_stand_where_samples_may_be_missing)
{
	check((struct example){ 4, 3, 0, .missed = 8, .kernel = 1 });
	check((struct example){ 1000, 1000, 400, .missed = 2, .kernel = 0 });
}

RUN_TESTS(cmocka_unit_test(samples_of_the_kernel_overrule_ticks),
	  cmocka_unit_test(what_user_samples_leave_over_is_the_kernels),
	  cmocka_unit_test(ticks_stand_where_samples_may_be_missing))
