/* The gmon command: finds the subcommand and runs it. */
#include <stdio.h>
#include <string.h>

#include "tool/commands/commands.h"

enum { MOST_FOR_A_TASK = 7 };

static const struct {
	const char *title;
	const struct command *commands[MOST_FOR_A_TASK + 1];
} tasks[] = {
	{ "Record a profile",
	  { &run_command, &attach_command, &compare_command, &top_command, &ctl_command } },
	{ "Read it",
	  { &report_command, &annotate_command, &diff_command, &threads_command, &sched_command,
	    &latency_command, &waits_command } },
	{ "Share it", { &export_command, &pack_command } },
	{ "Work with gprof", { &gprof_command, &split_command, &merge_command } },
	{ "Troubleshoot", { &doctor_command, &dump_command, &plan_command } },
};

static void print_help(FILE *out)
{
	fputs("Usage: gmon COMMAND [OPTION...] [ARGUMENT...]\n"
	      "Profile a program, and read, merge and export its profile.\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(tasks); i++) {
		fprintf(out, "\n%s:\n", tasks[i].title);
		for (const struct command *const *each = tasks[i].commands; *each; each++)
			fprintf(out, "  %-10s%s\n", (*each)->name, (*each)->summary);
	}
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
	EACH(command, command_all)
		if (strcmp(name, (*command)->name) == 0)
			return *command;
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

	for (size_t i = 0; i < COUNT_OF(tasks); i++)
		for (const struct command *const *each = tasks[i].commands; *each; each++)
			PUSH(command_all, *each);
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
