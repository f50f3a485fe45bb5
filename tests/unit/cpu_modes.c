/* Where a tick hit, from what the clocks and the registers say. */
#include "unit.h"

#include "base/process/settings.h"
#include "frame.h"
#include "profil/sample/cpu_mode.h"

enum { TICK = 4000000, TICKS = 20000 };

static enum cpu_mode mode_of(struct stretch stretch, bool is_at_system_call, bool may_be_fault)
{
	int64_t unsampled_ns = 0;

	settings.tick_ns = TICK;
	return cpu_mode_of_tick(&stretch, (struct kernel_entry){ is_at_system_call, may_be_fault },
				&unsampled_ns);
}

TEST(a_fault_needs_a_kernel_tick_outside_a_call_and_a_count_that_rose)
{
	struct stretch kernel = { .kernel_ns = TICK, .has_faults = true };

	assert_int_equal(
		mode_of((struct stretch){ .user_ns = TICK, .has_faults = true }, true, true),
		MODE_USER);
	assert_int_equal(mode_of(kernel, true, true), MODE_SYSTEM_CALL);
	assert_int_equal(mode_of(kernel, false, true), MODE_FAULT);
	assert_int_equal(mode_of(kernel, false, false), MODE_INTERRUPT);
	assert_int_equal(mode_of((struct stretch){ .kernel_ns = TICK }, false, true),
			 MODE_INTERRUPT);
}

TEST(ticks_that_gathered_share_their_sample_unless_an_event_has_the_users)
{
	struct stretch mixed = { .user_ns = (int64_t)3 * TICK, .kernel_ns = TICK };
	int calls = 0;

	for (int i = 0; i < TICKS; i++)
		calls += mode_of(mixed, true, false) == MODE_SYSTEM_CALL;
	assert_in_range(calls, TICKS * 23 / 100, TICKS * 27 / 100);
	mixed.has_event = true;
	for (int i = 0; i < 100; i++)
		assert_int_equal(mode_of(mixed, true, false), MODE_SYSTEM_CALL);
}

/* The percentage of ticks that go to faults on a nohz_full CPU, where no register marks them. */
static int measured_faults(uint64_t percent_in_calls, uint64_t percent_in_faults)
{
	uint64_t seed = 1;
	int64_t unsampled_ns = 0;
	int faults = 0;

	settings.tick_ns = TICK;
	for (int i = 0; i < TICKS; i++) {
		bool is_in_call = draw(&seed, 100) < percent_in_calls;
		struct stretch stretch = {
			.user_ns = is_in_call ? 0 : TICK,
			.kernel_ns = is_in_call ? TICK : 0,
			.has_faults = true,
			.is_measured = true,
			.measured_kernel_ns =
				(int64_t)(percent_in_calls + percent_in_faults) * TICK / 100,
		};

		faults += cpu_mode_of_tick(&stretch, (struct kernel_entry){ is_in_call, true },
					   &unsampled_ns) == MODE_FAULT;
		assert_int_equal(stretch.user_ns + stretch.kernel_ns, TICK);
	}
	return (100 * faults + TICKS / 2) / TICKS;
}

TEST(measured_kernel_time_that_calls_leave_over_is_that_of_faults)
{
	assert_int_equal(measured_faults(0, 64), 64);
	assert_in_range(measured_faults(30, 20), 18, 22);
	assert_in_range(measured_faults(50, 0), 0, 2);
}

/* The kernel sets the PC back to a call that a signal has cut short. */
TEST(a_call_that_will_be_restarted_is_a_system_call)
{
	struct peek peek = { 0 };
	ucontext_t context = { 0 };
#ifdef __x86_64__
	static const uint8_t code[] = { 0x90, 0x90, 0x0f, 0x05, 0x90, 0x90 };

	context.uc_mcontext.gregs[REG_RIP] = (greg_t)&code[2];
	assert_false(frame_is_in_system_call(&peek, &context));
	context.uc_mcontext.gregs[REG_RCX] = (greg_t)&code[4];
#else
	static const uint32_t code[] = { 0, 0, 0xd4000001, 0 };

	context.uc_mcontext.pc = (uintptr_t)&code[1];
	assert_false(frame_is_in_system_call(&peek, &context));
	context.uc_mcontext.pc = (uintptr_t)&code[2];
#endif
	assert_true(frame_is_in_system_call(&peek, &context));
}

RUN_TESTS(cmocka_unit_test(a_call_that_will_be_restarted_is_a_system_call),
	  cmocka_unit_test(a_fault_needs_a_kernel_tick_outside_a_call_and_a_count_that_rose),
	  cmocka_unit_test(ticks_that_gathered_share_their_sample_unless_an_event_has_the_users),
	  cmocka_unit_test(measured_kernel_time_that_calls_leave_over_is_that_of_faults))
