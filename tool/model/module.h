/* Reading a module's names, and saying what is missing of them. */
#ifndef TOOL_MODEL_MODULE_H
#define TOOL_MODEL_MODULE_H

#include "tool/model/profile.h"

/* MODULE, with its binary and symbols read.  Says so, once, if they cannot be. */
struct module *profile_open_module(struct profile *profile, uint32_t module);

/*
 * Read the files of the modules that have samples or calls, and take their identities, on every
 * CPU.  No debuginfod server may be set, since an old client is not safe for threads.
 */
void module_read_ahead(struct profile *profile);

/* The variable of the module at POSITION that holds ADDRESS, or NULL. */
const struct symbol *module_find_variable(struct profile *profile, uint32_t position,
					  uint64_t address);

/* MODULE's build id in hex; empty if it has none. */
const char *module_build_id(const struct module *module);

/* Add MESSAGE, which this takes, to the warnings about names, and say it. */
void module_warn(struct profile *profile, const char *kind, char *message);

/* Say, once, where the inlined functions of code that has been named could not be had. */
void module_warn_of_split_units(struct profile *profile);

/*
 * The module in which most of PROCESS's stacks end for want of an unwind entry, which is NO_MODULE
 * for code in no file; or NULL.
 */
const struct module *module_without_unwind_entries(const struct profile *profile, uint32_t process);

#endif
