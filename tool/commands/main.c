/* The gmon command: finds the subcommand and runs it. */
#include <stdio.h>
#include <string.h>

#include "tool/commands/commands.h"

static const struct command *const commands[] = {
	&run_command,	  &report_command, &annotate_command, &diff_command,
	&threads_command, &sched_command,  &top_command,      &ctl_command,
	&doctor_command,  &pack_command,   &export_command,   &gprof_command,
	&split_command,	  &merge_command,  &dump_command,     &plan_command,
};

static void print_help(FILE *out)
{
	fputs("Usage: gmon COMMAND [OPTION...] [ARGUMENT...]\n"
	      "Profile a program, and read, merge and export its profile.\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\nExamples:\n"
	      "  gmon run -- ./app && gmon report\n"
	      "  gmon annotate FUNCTION\n"
	      "  make && gmon run -- ./app && gmon diff\n"
	      "  gmon export --format html -o profile.html\n"
	      "  gmon run --sched -- ./app && gmon sched\n\n"
	      "See 'gmon COMMAND --help' and gmon(1).\n",
	      out);
}

static const struct command *find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(name, commands[i]->name) == 0)
			return commands[i];
	command_misused(NULL, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

int main(int count, char **arguments)
{
	/* So that each message is one write, and those of parallel ranks do not mix. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (count < 2) {
		print_help(stderr);
		return STATUS_USAGE;
	}

	const char *word = arguments[1];

	if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
		command_show_version();
	if (strcmp(word, "help") == 0 && count > 2)
		return find(arguments[2])->run(2, (char *[]){ arguments[2], "--help", NULL });
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
		print_help(stdout);
		return command_finish(STATUS_OK);
	}
	return command_finish(find(word)->run(count - 1, arguments + 1));
}
