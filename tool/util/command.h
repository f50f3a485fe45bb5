/* What the subcommands have in common: their help, and reading their options. */
#ifndef TOOL_UTIL_COMMAND_H
#define TOOL_UTIL_COMMAND_H

#include "tool/util/list.h"
#include "tool/util/say.h"

struct flag {
	const char *name;
	char letter;	      /* or 0 */
	const char *argument; /* its name in the help, or NULL for a switch */
	const char *help;     /* or NULL for one that is only there to be refused */
	const char **value;   /* set to the argument, or for want of one to NAME itself */
};

/* Begins the name of an argument that may be left out, and so must follow an equals sign. */
#define FLAG_OPTIONAL "[="

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *examples;
	/* Returns the exit status.  ARGUMENTS[0] is the subcommand's name. */
	int (*run)(int count, char **arguments);
};

typedef LIST(const struct command *) command_list;

/* Filled in by main(), so that an option in the wrong command can be traced to its own. */
extern command_list command_all;

/*
 * Read FLAGS, which end with one that has no name, and return the operands, which end with NULL.
 * Serves --help and --version.  With STOP_AT_OPERAND, all that follows the first is left alone.
 */
char **command_parse(const struct command *command, const struct flag *flags, int count,
		     char **arguments, bool stop_at_operand);

_Noreturn void command_show_help(const struct command *command, const struct flag *flags);
_Noreturn void command_show_version(void);

/* Say what is wrong with the command line, and exit with STATUS_USAGE. */
_Noreturn void command_misused(const struct command *command, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The position of TYPED, the argument of --FLAG, among WORDS, which end with NULL. */
size_t command_choice(const struct command *command, const char *flag, const char *typed,
		      const char *const words[]);

/* TYPED as a number from 0 to a billion, or FALLBACK if it is NULL. */
double command_number(const struct command *command, const char *flag, const char *typed,
		      double fallback);

/* Flush standard output, and return STATUS unless that fails. */
int command_finish(int status);

#endif
