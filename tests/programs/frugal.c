/* A program that copes when things fail.  Its exit status is the number of threads it could make.
 */
#include "subject.h"

#define TEN(what) what what what what what what what what what what

/* 100 calls from as many sites, so that the table has to grow. */
COUNTED void *many_sites(void *unused)
{
	TEN(TEN(leaf();))
	NO_TAIL_CALL();
	return unused;
}

int main(void)
{
	pthread_t id;
	int threads = 0;

	many_sites(NULL);
	REPEAT(2)
		if (pthread_create(&id, NULL, many_sites, NULL) == 0)
			threads += pthread_join(id, NULL) == 0;
	work(10);
	return threads;
}
