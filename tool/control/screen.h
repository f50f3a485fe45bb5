/* The terminal, taken over for gmon top and given back however that ends. */
#ifndef TOOL_CONTROL_SCREEN_H
#define TOOL_CONTROL_SCREEN_H

#include <stddef.h>

enum { SCREEN_NO_KEY = 0, SCREEN_INTERRUPTED = -1, SCREEN_REDRAW = -2 };

/* From now on, signals that would end or stop the command wait for screen_wait(). */
void screen_catch_signals(void);

void screen_enter(void);

/* Harmless if it was not entered. */
void screen_leave(void);

/* Clear it, and return how many lines it has. */
size_t screen_clear(void);

/* Wait for at most SECONDS.  Returns a key, or one of the constants above. */
int screen_wait(double seconds);

#endif
