// Leaves functions by every way but returning, without -pg.  Prints how many destructors ran.
#include <csetjmp>
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

#ifdef __clang__
#define COUNTED __attribute__((noinline))
#else
#define COUNTED __attribute__((noipa))
#endif

#ifndef CANCELLATIONS
#define CANCELLATIONS 10
#endif

static long destroyed;
static volatile long sink;
static std::jmp_buf landing;

struct guard {
	~guard()
	{
		__atomic_add_fetch(&destroyed, 1, __ATOMIC_RELAXED);
	}
};

extern "C" COUNTED void thrower(long n)
{
	if (n % 2)
		throw n;
}

// Its call is among the instructions that a patch moves.
extern "C" COUNTED void guarded(long n)
{
	guard cleanup;
	thrower(n);
}

struct shape {
	virtual long sides() const = 0;
};

struct square : shape {
	COUNTED long sides() const override
	{
		return 4;
	}
};

extern "C" COUNTED long ask(const shape &thing)
{
	return thing.sides();
}

extern "C" COUNTED void jumper()
{
	std::longjmp(landing, 1);
}

extern "C" COUNTED void sleeper()
{
	guard cleanup;
	for (;;)
		pause();
}

extern "C" COUNTED void *cancelled(void *)
{
	guard cleanup;
	void (*volatile hidden)() = sleeper;
	hidden();
	return nullptr;
}

int main()
{
	void (*volatile hidden)(long) = guarded;
	long caught = 0;

	for (long i = 0; i < 1000; i++) {
		try {
			i % 3 ? hidden(i) : guarded(i);
		} catch (long) {
			caught++;
		}
		sink = ask(square());
	}
	for (volatile int i = 0; i < 1000; i = i + 1)
		if (!setjmp(landing))
			jumper();
	for (int i = 0; i < CANCELLATIONS; i++) {
		pthread_t id;
		pthread_create(&id, nullptr, cancelled, nullptr);
		pthread_cancel(id);
		pthread_join(id, nullptr);
	}
	std::printf("%ld %ld\n", caught, destroyed);
}
