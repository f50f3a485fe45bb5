/* Drives the functions of entries.S, each of which it calls directly and through a pointer. */
#include <dlfcn.h>
#include <execinfo.h>

#include "subject.h"

#define ORDINARY(X)                                                                                \
	X(plain)                                                                                   \
	X(reads_memory_first)                                                                      \
	X(branches_first)                                                                          \
	X(calls_first)                                                                             \
	X(calls_pointer_first)                                                                     \
	X(loops_early)                                                                             \
	X(loops_to_start)                                                                          \
	X(loops_from_afar)                                                                         \
	X(has_two_entries)                                                                         \
	X(is_short)                                                                                \
	X(falls_through)
#define ODD(X)                                                                                     \
	X(holds_data) X(compares_itself) X(has_early_case) X(has_no_room) X(computes_its_jump)

#define DECLARE(function) long function(long);
#define TRY(function)                                                                              \
	REQUIRE(function(3) == 4);                                                                 \
	hidden = function;                                                                         \
	REQUIRE(hidden(5) == 6);

ORDINARY(DECLARE)
ODD(DECLARE)

typedef void route(void);
route by_jump, by_condition, by_dead_flags, by_dead_register, see_state;
void with_state(unsigned long flags, route *way);
void set_trap_flag(int is_on);

enum { REGISTERS = 15, STATUS_FLAGS = 0x8d5, FLAGS_OF_EQUAL = 0x44, TRAP_FLAG = 0x100 };

unsigned long seen[2 * REGISTERS + 1];
static long (*volatile hidden)(long);
static route *const routes[] = { by_jump, by_condition, see_state, by_dead_flags,
				 by_dead_register };

static void shapes(void)
{
	REPEAT(1000) {
		ORDINARY(TRY)
		ODD(TRY)
	}
}

/* All of this loop is moved. */
static void spins(void)
{
	hidden = loops_early;
	FOR_CPU_US(300000)
	hidden(1000000);
}

static void check_state(unsigned long flags, size_t way)
{
	with_state(flags, routes[way]);
	for (unsigned long i = 0; i < REGISTERS; i++)
		REQUIRE(seen[i] == 100 + i && seen[REGISTERS + 1 + i] == 200 + i);
	REQUIRE((seen[REGISTERS] & STATUS_FLAGS) == (way < 3 ? flags : FLAGS_OF_EQUAL));
}

/* A new thread's first call from a site takes the slow way. */
static void *try_flags(void *way)
{
	for (unsigned long flags = STATUS_FLAGS; flags; flags = (flags - 1) & STATUS_FLAGS)
		check_state(flags, (size_t)way);
	return NULL;
}

static void state(void)
{
	/* In turn, since they share the route and what was seen. */
	for (size_t way = 0; way < COUNT_OF(routes); way++)
		pthread_join(start_thread(try_flags, (void *)way), NULL);
}

static void *outermost;
static long steps_in_stubs;

static void on_step(int signal)
{
	void *frames[64];
	int depth = backtrace(frames, COUNT_OF(frames));
	Dl_info place;

	(void)signal;
	outermost = outermost ? outermost : frames[depth - 1];
	REQUIRE(frames[depth - 1] == outermost);
	steps_in_stubs += dladdr(frames[2], &place) && strstr(place.dli_fname, "stubs");
}

COUNTED void step_through(int is_traced)
{
	set_trap_flag(is_traced);
	ORDINARY(TRY)
	for (size_t way = 0; way < COUNT_OF(routes); way++)
		with_state(is_traced ? TRAP_FLAG : 0, routes[way]);
	set_trap_flag(0);
}

/*
 * The unwinder of exceptions and cancellation must get through from every instruction.  A new arc
 * blocks signals, so all are made first.  The last round is with counting off, or all are
 * from the one that the operand gives.
 */
static void steps(void)
{
	void (*control)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "moncontrol");

	signal(SIGTRAP, on_step);
	raise(SIGTRAP);
	for (volatile int round = 0; round < 3; round++) {
		control(round < number_or(0, 2));
		step_through(round > 0);
	}
	printf("%ld\n", steps_in_stubs);
}

MAIN_WITH_MODES(MODE(shapes), MODE(spins), MODE(state), MODE(steps))
