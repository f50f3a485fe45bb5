// C++: std::thread, thread_local destructors, exceptions through the hook, and libgmon.h.
#include <libgmon.h>
#include <thread>
#include <vector>

namespace shapes
{
template <typename T> __attribute__((noinline, used)) T area(T side)
{
	__asm__ volatile("" : "+r"(side));
	if (side == 99)
		throw side;
	return side * side;
}
} // namespace shapes

struct Farewell {
	__attribute__((noinline)) ~Farewell()
	{
		__asm__ volatile("" ::: "memory");
	}
};

static thread_local Farewell farewell;

// Through a pointer, so that it is not cloned under another name.
static int (*volatile area_of)(int) = shapes::area<int>;

static void measure()
{
	static_cast<void>(&farewell);
	try {
		for (volatile int side = 0;; side = side + 1)
			area_of(side);
	} catch (int) {
		gmon_mark("caught");
	}
}

int main()
{
	std::vector<std::thread> threads(4);

	for (auto &thread : threads)
		thread = std::thread(measure);
	for (auto &thread : threads)
		thread.join();
}
