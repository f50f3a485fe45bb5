/* Running seccomp filters as the kernel would, to learn what a call would do without making it. */
#ifndef BASE_OS_SECCOMP_FILTER_H
#define BASE_OS_SECCOMP_FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

#include "base/os/kernel_names.h"

/* A copy of one that the program has installed.  Never changed or freed once it is in use. */
struct seccomp_filter {
	const struct seccomp_filter *older;
	size_t depth; /* 1 for the oldest */
	size_t length;
	struct sock_filter steps[];
};

/* The strictest action (SECCOMP_RET_...) that NEWEST or an older filter gives CALL.  Signal-safe.
 */
uint32_t seccomp_filter_action(const struct seccomp_filter *newest,
			       const struct seccomp_data *call);

#endif
