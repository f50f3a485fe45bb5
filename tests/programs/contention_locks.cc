// The standard library's locks, which are several calls deep unless they are optimised.
#include <atomic>
#include <csignal>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unistd.h>

std::mutex guarded, first_scoped, second_scoped;
std::shared_mutex shared;
static std::atomic<int> waiters;

template <typename Lock> static void wait_for(Lock *lock)
{
	std::thread([lock] {
		waiters++;
		lock->lock();
	}).detach();
}

__attribute__((noinline)) void stop_with_waiters()
{
	for (std::mutex *mutex : { &guarded, &first_scoped, &second_scoped }) {
		wait_for(mutex);
		while (__atomic_load_n(&mutex->native_handle()->__data.__lock, __ATOMIC_SEQ_CST) <
		       2)
			usleep(1000);
	}
	wait_for(&shared);
	while (waiters < 4)
		usleep(1000);
	ualarm(300000, 0);
	pause();
}

__attribute__((noinline)) void take_all()
{
	std::lock_guard<std::mutex> a(guarded);		 // takes guarded
	std::scoped_lock b(first_scoped, second_scoped); // takes first_scoped second_scoped
	std::shared_lock<std::shared_mutex> c(shared);	 // takes shared

	stop_with_waiters();
}

int main()
{
	take_all();
}
