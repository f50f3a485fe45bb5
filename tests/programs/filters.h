/* Seccomp filters for the programs under test. */
#ifndef TESTS_FILTERS_H
#define TESTS_FILTERS_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "subject.h"

/* The COUNT system calls in NUMBERS get the action IF_LISTED, and the rest get OTHERWISE. */
UNCOUNTED void install_filter(const unsigned *numbers, size_t count, unsigned if_listed,
			      unsigned otherwise)
{
	struct sock_filter steps[128] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0) };
	unsigned short length = 1;

	for (size_t i = 0; i < count; i++) {
		steps[length++] =
			(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, numbers[i], 0, 1);
		steps[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, if_listed);
	}
	steps[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, otherwise);
	REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ length, steps }) ==
		0);
}

#define FILTER(if_listed, otherwise, ...)                                                          \
	install_filter((const unsigned[]){ __VA_ARGS__ },                                          \
		       sizeof((const unsigned[]){ __VA_ARGS__ }) / sizeof(unsigned), if_listed,    \
		       otherwise)

#endif
