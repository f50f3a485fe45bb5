/* A program as it could be written against release 0.3, whose profile is beside it. */
#include <libgmon.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t shelf = PTHREAD_MUTEX_INITIALIZER;

static void *fetch(void *unused)
{
	for (int i = 0; i < 3; i++) {
		gmon_span_begin("fetch");
		pthread_mutex_lock(&shelf);
		pthread_mutex_unlock(&shelf);
		gmon_span_end("fetch");
	}
	return unused;
}

int main(void)
{
	pthread_t fetcher;

	pthread_mutex_lock(&shelf);
	if (pthread_create(&fetcher, NULL, fetch, NULL) != 0)
		return 1;
	usleep(30000);
	pthread_mutex_unlock(&shelf);
	return pthread_join(fetcher, NULL);
}
