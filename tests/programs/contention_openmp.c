/* Two OpenMP threads that wait for each other.  Prints what it measured at each place. */
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static omp_lock_t door;
static atomic_int stage;
static double for_critical, for_lock, for_barrier, finished_at;

__attribute__((noinline)) static void hold(void)
{
#pragma omp critical(ledger)
	{
		stage = 1;
		usleep(150000);
	}
	omp_set_lock(&door);
	stage = 2;
	usleep(150000);
	omp_unset_lock(&door);
	usleep(150000);
}

static double time_at_stage(int wanted)
{
	while (stage < wanted)
		usleep(1000);
	return omp_get_wtime();
}

__attribute__((noinline)) static void want(void)
{
	double asked = time_at_stage(1);

#pragma omp critical(ledger)
	for_critical = omp_get_wtime() - asked;
	asked = time_at_stage(2);
	omp_set_lock(&door);
	for_lock = omp_get_wtime() - asked;
	omp_unset_lock(&door);
	for_barrier = -omp_get_wtime();
}

int main(void)
{
	/* LLVM passes each of these to the body as an argument of its own. */
	volatile int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, sum = 0;

	omp_init_lock(&door);
#pragma omp parallel num_threads(2)
	{
		omp_get_thread_num() ? hold() : want();
#pragma omp barrier
		if (omp_get_thread_num()) {
			usleep(200000);
			sum = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
		} else {
			for_barrier += finished_at = omp_get_wtime();
		}
	}
	for_barrier += omp_get_wtime() - finished_at;

	int turns = 0;

#pragma omp parallel num_threads(2)
	{
		double asked = omp_get_wtime();

#pragma omp for schedule(static) reduction(+ : turns)
		for (int i = 0; i < 2; i++)
			turns += 1 + (i ? usleep(150000) : 0);
#pragma omp master
		for_barrier += omp_get_wtime() - asked;
	}
	printf("%f %f %f\n", for_critical, for_lock, for_barrier);
	return sum != 140 || turns != 2;
}
