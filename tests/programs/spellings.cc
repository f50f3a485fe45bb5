/* Functions whose names are hard to read or to tell apart.  Each is called once. */
#include <string>
#include <vector>

#define APART __attribute__((noipa))
#define BODY                                                                                       \
	{                                                                                          \
		__asm__ volatile("");                                                              \
	}

/* As other languages' compilers write them. */
#define FOREIGN(name, symbol)                                                                      \
	APART void name() __asm__(symbol);                                                         \
	void name() BODY

FOREIGN(old_rust, "_ZN1m13Grid$LT$T$GT$3sum17heae2ae85b8e9c4efE")
FOREIGN(new_rust, "_RNvMCskK7mfDs1mzF_1mINtB2_4GridhE4sizeB2_")
FOREIGN(fortran, "__physics_MOD_step")
FOREIGN(d, "_D6shapes__T3BoxTiZQh4growMFNaNbNiNfiZi")
FOREIGN(c_like_ada, "plain__name")

namespace
{
struct table {
	APART void get(const std::string &) const BODY APART void put(int) BODY APART
		void put(double) BODY template <class T>
		APART void operator<<(T) BODY
};
} // namespace

template <class A, class B>
APART void both(A, B) BODY template <class T>
APART void alone(const std::vector<T> &) BODY

	int main()
{
	table one;
	auto first = [&]() __attribute__((always_inline))
	{
		one.put(1);
	};
	auto second = [&]() __attribute__((always_inline))
	{
		one.put(1.0);
	};

	old_rust();
	new_rust();
	fortran();
	d();
	c_like_ada();
	one.get({});
	first();
	second();
	one << 1;
	both(1, 'c');
	both(1, 2.0);
	alone(std::vector<std::string>());
}
