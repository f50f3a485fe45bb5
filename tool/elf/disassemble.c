#include "tool/elf/disassemble.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/util/say.h"

static FILE *memory_file(void)
{
	FILE *file = fdopen(memfd_create("listing", MFD_CLOEXEC), "w+");

	if (!file)
		fail("cannot make a file for objdump: %s", strerror(errno));
	return file;
}

static void run_objdump(unsigned machine, uint64_t address, FILE *code, FILE *listing)
{
	const char *chosen = getenv("OBJDUMP");
	char *program = format_string("%s", chosen && *chosen ? chosen : "objdump");
	char *start = format_string("--adjust-vma=0x%" PRIx64, address);
	char *arguments[] = { program,
			      "--disassemble-all",
			      "--disassemble-zeroes",
			      "--no-show-raw-insn",
			      "--target=binary",
			      machine == EM_AARCH64 ? "--architecture=aarch64"
						    : "--architecture=i386:x86-64",
			      start,
			      "/dev/stdin",
			      NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;
	int status = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(code), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);

	int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ);

	if (error)
		fail("cannot run %s: %s; it comes with binutils", program, strerror(error));
	if (waitpid(child, &status, 0) == child && status != 0)
		fail("%s failed; for another CPU's code, set OBJDUMP to one such as "
		     "%s-linux-gnu-objdump",
		     program, machine == EM_AARCH64 ? "aarch64" : "x86_64");
	posix_spawn_file_actions_destroy(&actions);
	free(program);
	free(start);
}

/* LINE is "ADDRESS:<tab>TEXT", or else a heading. */
static void add_line(instruction_list *instructions, char *line)
{
	char *text;
	uint64_t address = strtoull(line, &text, 16);

	if (text == line || strncmp(text, ":\t", 2) != 0)
		return;
	text += 2;
	text[strcspn(text, "\n")] = '\0';
	for (char *tab; (tab = strchr(text, '\t'));)
		*tab = ' ';

	char *last = strrchr(text, ' '), *end = NULL;
	uint64_t target = last && strncmp(last, " 0x", 3) == 0 ? strtoull(last, &end, 16) : 0;

	PUSH(*instructions,
	     (struct instruction){ address, format_string("%s", text),
				   end && !*end && !strchr(text, '#') ? target : 0 });
}

/* objdump is given the bare bytes, so that the listing is the same when the binary is gone. */
instruction_list disassemble(const struct binary *binary, const struct symbol *symbol)
{
	instruction_list instructions = { 0 };
	uint64_t size = symbol->end - symbol->start;
	const uint8_t *bytes = binary_bytes(binary, symbol->start, size);
	unsigned machine = binary->header.e_machine;

	if (!bytes)
		return instructions;
	if (machine != EM_X86_64 && machine != EM_AARCH64)
		fail("instructions can be listed only for x86-64 and aarch64");

	FILE *code = memory_file(), *listing = memory_file();
	char *line = NULL;
	size_t capacity = 0;

	if (fwrite(bytes, 1, size, code) != size || fflush(code) != 0)
		fail("cannot make a file for objdump: %s", strerror(errno));
	run_objdump(machine, symbol->start, code, listing);
	rewind(listing);
	while (getline(&line, &capacity, listing) > 0)
		add_line(&instructions, line);
	free(line);
	fclose(code);
	fclose(listing);
	return instructions;
}
