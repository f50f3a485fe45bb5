#include "tool/control/screen.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, with no cursor and with long lines cut off. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"
#define CLEAR "\033[H\033[J"

enum { USUAL_LINES = 24 };

static bool is_entered, reads_keys;
static struct termios usual_mode;
static int signals = -1;

void screen_catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		sigaddset(&set, numbers[i]);
	/* As nohup asks. */
	if (signal(SIGHUP, SIG_DFL) == SIG_IGN && signal(SIGHUP, SIG_IGN) != SIG_ERR)
		sigdelset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_CLOEXEC);
	atexit(screen_leave);
}

void screen_enter(void)
{
	is_entered = true;
	reads_keys = tcgetattr(STDIN_FILENO, &usual_mode) == 0;
	if (reads_keys) {
		struct termios mode = usual_mode;

		mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		mode.c_cc[VMIN] = 1;
		tcsetattr(STDIN_FILENO, TCSANOW, &mode);
	}
	/* So that each picture is one write, and does not flicker. */
	static char buffer[1 << 16];

	fflush(stdout);
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	fputs(ENTER, stdout);
}

void screen_leave(void)
{
	if (!is_entered)
		return;
	fputs(LEAVE, stdout);
	fflush(stdout);
	if (reads_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &usual_mode);
	is_entered = reads_keys = false;
}

size_t screen_clear(void)
{
	struct winsize size = { 0 };

	fputs(CLEAR, stdout);
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size.ws_row ? size.ws_row : USUAL_LINES;
}

static int take_signal(void)
{
	struct signalfd_siginfo info = { 0 };
	bool was_entered = is_entered;

	(void)!read(signals, &info, sizeof info);
	if (info.ssi_signo == SIGTSTP) {
		screen_leave();
		raise(SIGSTOP);
		if (was_entered)
			screen_enter();
	}
	return info.ssi_signo == SIGTSTP || info.ssi_signo == SIGWINCH ? SCREEN_REDRAW
								       : SCREEN_INTERRUPTED;
}

int screen_wait(double seconds)
{
	struct pollfd sources[] = { { signals, POLLIN, 0 },
				    { reads_keys ? STDIN_FILENO : -1, POLLIN, 0 } };
	unsigned char key;

	if (poll(sources, 2, seconds > 0 ? (int)(seconds * 1e3) + 1 : 0) <= 0)
		return SCREEN_NO_KEY;
	if (sources[0].revents)
		return take_signal();
	return read(STDIN_FILENO, &key, 1) == 1 ? key : SCREEN_INTERRUPTED;
}
