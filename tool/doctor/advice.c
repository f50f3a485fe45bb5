#include "tool/doctor/advice.h"

/*
 * A few functions lack the hook in any program: those in assembly, or marked so.  Without names,
 * start-up code and the hook's own parts are among them too.
 */
enum { FEW_FUNCTIONS = 4, FEW_WITHOUT_NAMES = 24 };

const char *advice_why_not_loaded(const struct traits *traits)
{
	if (traits->is_foreign)
		return "it is 32-bit or for another CPU, so this libgmon cannot be loaded into it";
	if (traits->has_other_libc)
		return "it uses another C library than glibc, such as musl, so libgmon cannot be "
		       "loaded into it; build it with glibc";
	if (traits->is_set_id)
		return "it is set-id (setuid or setgid), so the loader preloads nothing into it; "
		       "profile a copy without that bit";
	if (traits->has_capabilities)
		return "it has file capabilities, so the loader preloads nothing into it; profile "
		       "a copy, which has none";
	if (traits->is_static && traits->is_go)
		return "it is written in Go and statically linked, so nothing can be preloaded; "
		       "use 'gmon attach', or Go's own profiler";
	if (traits->is_static && !traits->holds_libgmon)
		return "it is statically linked, so nothing can be preloaded; link it dynamically, "
		       "or with -static -pg -lgmon";
	return NULL;
}

const char *advice_why_not_written(const struct traits *traits)
{
	if (traits->is_go)
		return "it is written in Go, which exits by a raw system call; 'gmon run "
		       "--interval SECONDS' writes snapshots";
	if (traits->has_own_atexit)
		return "it defines its own __cxa_atexit, and a profile is written by an exit "
		       "handler, which that may never run; call _mcleanup() before exit, or use "
		       "'gmon run --interval SECONDS'";
	if (traits->calls_chroot)
		return "it can call chroot(), after which paths lead into the new root; look for "
		       "the profile under that root, where the program must be able to write";
	return NULL;
}

void advice_not_compiled(warning_list *warnings, const char *path)
{
	warnings_add(warnings, "no-calls",
		     "%s has no call counts: it was linked with -pg but not compiled with it; add "
		     "-pg to the flags that compile each file (with -mnop-mcount or "
		     "-fpatchable-function-entry, use 'gmon run --count')",
		     path);
}

bool advice_on_flags(warning_list *warnings, const char *path, const struct traits *traits,
		     bool has_calls)
{
	struct hook_count count = traits_count_hooks(path, traits);
	/* libc's functions and the runtime's cannot be told from the program's. */
	bool is_all_its_own = !traits->is_static && !traits->holds_libgmon;
	size_t without = count.functions - count.with_hook;

	if (count.with_hook > 0 && !traits->is_linked_with_pg && !traits->starts_by_hand &&
	    !traits->is_library && (traits->has_symbol_table || !traits->is_static))
		warnings_add(warnings, "not-linked-with-pg",
			     "%s writes no gmon.out: it was compiled with -pg but not linked with "
			     "it; add -pg to the link command ('gmon run' counts its calls either "
			     "way)",
			     path);
	if (count.is_known && count.with_hook == 0 && traits->is_linked_with_pg && !has_calls)
		advice_not_compiled(warnings, path);
	if (count.with_hook > 0 && is_all_its_own &&
	    without > (traits->has_symbol_table ? FEW_FUNCTIONS : FEW_WITHOUT_NAMES) &&
	    without > count.with_hook / 4)
		warnings_add(warnings, "partly-compiled-with-pg",
			     "only %zu of the %zu functions in %s were compiled with -pg, so the "
			     "others, such as %s, have no call counts; give -pg to every file and "
			     "static library (in CMake, call libgmon_profile_project())",
			     count.with_hook, count.functions, path, count.largest_without);
	free(count.largest_without);
	return count.with_hook > 0 || !count.is_known;
}

void advice_on_gmon_out(warning_list *warnings, const char *path, const struct traits *traits)
{
	const char *why = advice_why_not_written(traits);
	bool lacks_pg = !advice_on_flags(warnings, path, traits, false) &&
			!traits->is_linked_with_pg && !traits->starts_by_hand;

	if (lacks_pg && traits->is_library)
		warnings_add(
			warnings, "no-pg",
			"%s was not compiled with -pg, so 'gmon run' gives its times but no call "
			"counts, unless --count names it",
			path);
	else if (lacks_pg)
		warnings_add(
			warnings, "no-pg",
			"%s was neither compiled nor linked with -pg, so it has no call counts "
			"and writes no gmon.out; give -pg to both steps ('gmon run' gives its "
			"times either way, and with --count its calls)",
			path);
	if (why)
		warnings_add(warnings, "not-written", "%s may leave no profile: %s", path, why);
}
