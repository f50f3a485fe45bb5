#include "tool/util/command.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/util/memory.h"

enum { MOST_FLAGS = 64, FIRST_FLAG = 256, HELP = 'h', VERSION_FLAG = FIRST_FLAG + MOST_FLAGS };

command_list command_all;

/* In a process that asks a command for its help, only to learn whether it has this flag. */
static const char *sought_flag;

int command_finish(int status)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	/* With SIGPIPE ignored, a closed pipe ends up here.  It is still nothing to report. */
	if (errno != EPIPE)
		say("cannot write to standard output: %s", strerror(errno));
	return STATUS_FAILED;
}

void command_show_version(void)
{
	puts("gmon (" PACKAGE_NAME ") " PACKAGE_VERSION);
	exit(command_finish(STATUS_OK));
}

static int argument_kind(const struct flag *flag)
{
	if (!flag->argument)
		return no_argument;
	return *flag->argument == *FLAG_OPTIONAL ? optional_argument : required_argument;
}

void command_show_help(const struct command *command, const struct flag *flags)
{
	if (sought_flag) {
		while (flags->name && strcmp(flags->name, sought_flag) != 0)
			flags++;
		_exit(flags->name ? STATUS_OK : STATUS_FAILED);
	}
	printf("Usage: gmon %s %s\n%s.\n\nOptions:\n", command->name, command->operands,
	       command->summary);
	for (; flags->name; flags++) {
		if (!flags->help)
			continue;

		int width = flags->letter ? printf("  -%c, ", flags->letter) : printf("      ");

		width += printf("--%s%s%s", flags->name,
				argument_kind(flags) == optional_argument ? "" : " ",
				flags->argument ? flags->argument : "");
		printf("%*s%s\n", width < 28 ? 28 - width : 1, "", flags->help);
	}
	printf("  -h, --help                show this help\n\nExamples:\n%s", command->examples);
	exit(command_finish(STATUS_OK));
}

void command_misused(const struct command *command, const char *format, ...)
{
	char problem[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem, sizeof problem, format, arguments);
	va_end(arguments);
	say("%s; see 'gmon %s%s--help'", problem, command ? command->name : "", command ? " " : "");
	exit(STATUS_USAGE);
}

static const struct flag *flag_for(const struct flag *flags, int code)
{
	for (int i = 0; flags[i].name; i++)
		if (code == FIRST_FLAG + i || code == flags[i].letter)
			return &flags[i];
	return NULL;
}

/* A command shows its flags only once it runs, and never returns from its help. */
static bool has_flag(const struct command *command, const char *name)
{
	pid_t child = fork();
	int status = -1;

	if (child == 0) {
		sought_flag = name;
		optind = 0;
		command->run(2, (char *[]){ (char *)command->name, "--help", NULL });
		_exit(STATUS_FAILED);
	}
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static _Noreturn void refuse_option(const struct command *command, const char *typed)
{
	const char *start = typed + strspn(typed, "-");
	char *name = copy_string(start, strcspn(start, "=")), *places = copy_string(NULL, 0);
	command_list owners = { 0 };
	bool is_command = false;

	EACH(other, command_all) {
		is_command |= *other != command && strcmp((*other)->name, name) == 0;
		if (has_flag(*other, name))
			PUSH(owners, *other);
	}
	EACH(owner, owners)
		append_string(&places, owner == LAST(owners) ? " and " : ", ", "%s'gmon %s'",
			      owner == owners.items ? "it is an option of " : "", (*owner)->name);
	if (is_command)
		append_string(&places, ", and ", "'gmon %s' is a command", name);
	if (*places)
		command_misused(command, "gmon %s has no --%s; %s", command->name, name, places);
	command_misused(command, "unknown or ambiguous option %s", typed);
}

char **command_parse(const struct command *command, const struct flag *flags, int count,
		     char **arguments, bool stop_at_operand)
{
	struct option options[MOST_FLAGS + 3] = { { "help", no_argument, NULL, HELP },
						  { "version", no_argument, NULL, VERSION_FLAG } };
	char letters[2 * MOST_FLAGS + 4] = "+:h", *end = letters + strlen(letters);

	for (int i = 0; flags[i].name && i < MOST_FLAGS; i++) {
		options[i + 2] = (struct option){ flags[i].name, argument_kind(&flags[i]), NULL,
						  FIRST_FLAG + i };
		if (flags[i].letter)
			*end++ = flags[i].letter;
		if (flags[i].letter && flags[i].argument)
			*end++ = ':';
	}
	opterr = 0;
	for (int code; (code = getopt_long(count, arguments, letters + !stop_at_operand, options,
					   NULL)) != -1;) {
		const struct flag *flag = flag_for(flags, code);

		if (flag)
			*flag->value = flag->argument && optarg ? optarg : flag->name;
		else if (code == HELP)
			command_show_help(command, flags);
		else if (code == VERSION_FLAG)
			command_show_version();
		else if (code == ':')
			command_misused(command, "%s needs a value", arguments[optind - 1]);
		else if (optopt >= FIRST_FLAG || optopt == HELP)
			command_misused(command, "%.*s takes no value",
					(int)strcspn(arguments[optind - 1], "="),
					arguments[optind - 1]);
		else if (optopt != 0)
			command_misused(command, "unknown option -%c", optopt);
		else
			refuse_option(command, arguments[optind - 1]);
	}
	return arguments + optind;
}

size_t command_choice(const struct command *command, const char *flag, const char *typed,
		      const char *const words[])
{
	char *choices = copy_string(NULL, 0);

	for (size_t i = 0; words[i]; i++) {

		if (typed && strcasecmp(typed, words[i]) == 0)
			return i;
		append_string(&choices, words[i + 1] ? ", " : " or ", "%s", words[i]);
	}
	if (!typed)
		command_misused(command, "give --%s with %s", flag, choices);
	command_misused(command, "--%s takes %s, not '%s'", flag, choices, typed);
}

double command_number(const struct command *command, const char *flag, const char *typed,
		      double fallback)
{
	char *end;
	double number = typed ? strtod(typed, &end) : fallback;

	if (typed && (end == typed || *end || !isfinite(number) || number < 0 || number > 1e9))
		command_misused(command, "--%s takes a number from 0 to a billion, not '%s'", flag,
				typed);
	return number;
}
