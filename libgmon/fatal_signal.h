/* Dying of a signal whose action is the default, with a profile and with nothing else changed. */
#ifndef LIBGMON_FATAL_SIGNAL_H
#define LIBGMON_FATAL_SIGNAL_H

/* From now on, write the profile before such a signal ends the process.  Not signal-safe. */
void fatal_signal_take_over(void);

void fatal_signal_start_in_child(void);

#endif
