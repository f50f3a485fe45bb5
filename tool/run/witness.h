/*
 * A signal does not show whether it was sent to one process or to its group.  The program is in
 * gmon run's group, so it has had the second kind already, and only the first must be passed on.
 * The witness is one more member of the group, which nobody signals by its pid: whatever it has
 * received too was sent to the group.
 *
 * It also does what gmon run cannot do once it is stopped or killed: it stops or kills the program
 * likewise, and continues gmon run if the program is continued alone.
 */
#ifndef TOOL_RUN_WITNESS_H
#define TOOL_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

/* Call this with all signals blocked.  The witness blanks its copy of WORDS, the command line. */
pid_t witness_start(pid_t program, char **words);

/* Whether the signal that this process has just taken, with INFO, went to the whole group. */
bool witness_heard(const siginfo_t *info);

/* Whether it has stopped the program since the last call, as this process had been stopped. */
bool witness_has_stopped_program(void);

/* Stop this process by SIGNAL, as the program has been, until either of them is continued. */
void witness_stop_like_program(int signal);

void witness_end(void);

#endif
