#include "tool/patch/progress.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/plan.h"
#include "tool/util/clock.h"
#include "tool/util/escape.h"
#include "tool/util/file.h"
#include "tool/util/list.h"

enum { REDRAW_NS = 200 * 1000 * 1000 };

static int terminal = -1;
static char *subject;
static uint64_t total;
static _Atomic uint64_t done;
static _Atomic int64_t drawn_at;
static atomic_bool is_drawn;

uint64_t progress_code_size(const char *path)
{
	uint64_t modified, size = 0;
	const int fd = file_open_regular(path, &modified);
	GElf_Phdr segment;

	if (fd < 0)
		return 0;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		size += segment.p_type == PT_LOAD && segment.p_flags & PF_X ? segment.p_filesz : 0;
	elf_end(elf);
	close(fd);
	return size;
}

void progress_begin(const char *path, size_t files, uint64_t code_bytes)
{
	const char *name = getenv(PLAN_PLANNERS_MARK);

	name = name ? name : ttyname(STDERR_FILENO);
	terminal = name && *name == '/' ? open(name, O_WRONLY | O_NOCTTY | O_NONBLOCK) : -1;
	if (terminal < 0 || !isatty(terminal))
		return;

	char *file = as_file_name(basename(path));

	subject = files > 1 ? format_string("%.30s and %zu more", file, files - 1)
			    : format_string("%.40s", file);
	total = PROGRESS_PASSES * code_bytes;
	drawn_at = clock_ns(CLOCK_MONOTONIC);
	free(file);
}

/* A job in the background, or one that has been interrupted, must leave the terminal alone. */
static bool has_terminal(void)
{
	const pid_t foreground = tcgetpgrp(terminal);

	return foreground < 0 || foreground == getpgrp();
}

void progress_add(uint64_t bytes)
{
	if (total == 0)
		return;

	const uint64_t percent = 100 * (atomic_fetch_add(&done, bytes) + bytes) / total;
	const int64_t now = clock_ns(CLOCK_MONOTONIC);
	int64_t last = drawn_at;

	if (now - last < REDRAW_NS || !atomic_compare_exchange_strong(&drawn_at, &last, now) ||
	    !has_terminal())
		return;
	is_drawn = true;
	dprintf(terminal, "\rgmon: planning patches for %s: %d%%\033[K\r", subject,
		percent < 99 ? (int)percent : 99);
}

void progress_end(void)
{
	if (is_drawn && has_terminal())
		dprintf(terminal, "\033[K");
	if (terminal >= 0)
		close(terminal);
	free(subject);
}
