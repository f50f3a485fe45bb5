#include "tool/model/timed_names.h"

#include <inttypes.h>

#include "format/library_list.h"
#include "tool/elf/section_walk.h"
#include "tool/elf/symbols.h"
#include "tool/model/display.h"
#include "tool/model/naming.h"
#include "tool/util/text.h"

void timed_names_start(struct profile *profile)
{
	profile_start(profile, (struct load_options){ .keeps_quiet = true });
	profile->is_plain = true; /* so whatever file is at a path is the right one */
}

uint32_t timed_names_add_file(struct profile *profile, const char *path)
{
	return profile_add_module(profile, format_string("%s", path), copy_string(NULL, 0));
}

/* Mangling has short codes for these, and a pattern has lost the space in "operator new". */
static bool is_spelt_out(const char *word, size_t length)
{
	static const char coded[] = "std allocator basic_string basic_iostream basic_istream "
				    "basic_ostream";

	return !text_starts(word, "operator") && !memmem(coded, sizeof coded, word, length);
}

/* A word that the symbol of whatever fits PATTERN must have, allocated.  It saves demangling. */
static char *stem_of(const char *pattern)
{
	const char *stem = pattern;
	size_t longest = 0;

	for (const char *at = pattern; *at && !strchr("(<[{", *at);) {
		size_t length = 0;

		while (text_is_word(at[length]))
			length++;
		if (length > longest && is_spelt_out(at, length)) {
			stem = at;
			longest = length;
		}
		at += length ? length : 1;
	}
	return copy_string(stem, longest);
}

/* Stripped code is named as in "app+0x1f40", and is taken only by its address. */
static bool may_fit(const struct symbol *symbol, const char *pattern, const char *stem)
{
	const char *address = strstr(pattern, "+0x");

	if (symbol->is_plt_stub)
		return false;
	if (!symbol->name)
		return address && strtoull(address + 1, NULL, 16) == symbol->start;
	return (strcasestr(symbol->name, stem) ||
		(symbol->others && strcasestr(symbol->others, stem))) &&
	       !text_has_mark(symbol->name, ".cold") && !text_has_mark(symbol->name, ".__part");
}

static enum fit keep_best(const struct profile *profile, const char *pattern, enum fit least,
			  const timed_list *candidates, timed_list *found)
{
	const size_t before = found->count;
	enum fit best = least;

	EACH(candidate, *candidates) {
		enum fit fit = match_fit(pattern, AT(profile->functions, *candidate));

		if (fit < best)
			continue;
		if (fit > best)
			found->count = before;
		best = fit;
		PUSH(*found, *candidate);
	}
	return found->count > before ? best : FITS_NOT;
}

/* A function has one name in reports, but may be exported under others, as fopen64 is. */
static uint64_t exported_as(const struct module *module, const char *name)
{
	Elf *elf = module->binary.code;
	GElf_Sym symbol;

	EACH_SECTION(at, elf) {
		Elf_Data *table =
			at.header.sh_type == SHT_DYNSYM ? elf_getdata(at.section, NULL) : NULL;
		Elf_Data *names =
			table ? elf_getdata(elf_getscn(elf, at.header.sh_link), NULL) : NULL;

		/* One search of the strings is far quicker than a look at each symbol. */
		if (!names || !names->d_buf ||
		    !memmem(names->d_buf, names->d_size, name, strlen(name) + 1))
			continue;
		for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
			const char *own = elf_strptr(elf, at.header.sh_link, symbol.st_name);
			const struct symbol *function =
				own && strcmp(own, name) == 0
					? symbols_find(&module->symbols, symbol.st_value)
					: NULL;

			if (function && !function->is_plt_stub &&
			    function->start == symbol.st_value)
				return function->start;
		}
	}
	return 0;
}

enum fit timed_names_find(struct profile *profile, uint32_t module,
			  const struct timed_pattern *pattern, timed_list *found)
{
	const char *file = AT(profile->modules, module)->name;
	const bool is_libc = library_list_has(LIBRARIES_OF_LIBC, file);

	if (is_libc && (!pattern->takes_libc || strpbrk(pattern->text, "*?[")))
		return FITS_NOT;

	char *stem = stem_of(pattern->text);
	const symbol_list *symbols = &profile_open_module(profile, module)->symbols;
	timed_list candidates = { 0 };

	EACH(symbol, *symbols)
		if (may_fit(symbol, pattern->text, stem))
			PUSH(candidates, profile_function_at(profile, module, symbol->start));
	/* A name such as "init (a.c)" is made only when there are two to tell apart. */
	if (strchr(pattern->text, '('))
		display_tell_apart(profile);

	const size_t before = found->count;
	enum fit fit = keep_best(profile, pattern->text, is_libc ? FITS_WHOLE : pattern->least,
				 &candidates, found);
	const uint64_t alias =
		fit < FITS_WHOLE ? exported_as(AT(profile->modules, module), pattern->text) : 0;

	if (alias) {
		found->count = before;
		PUSH(*found, profile_function_at(profile, module, alias));
		fit = FITS_WHOLE;
	}
	free(candidates.items);
	free(stem);
	return fit;
}

enum fit timed_names_find_among(struct profile *profile, uint32_t module,
				const symbol_list *symbols, const struct timed_pattern *pattern,
				timed_list *found)
{
	char *stem = stem_of(pattern->text);
	timed_list candidates = { 0 };

	EACH(symbol, *symbols)
		if (may_fit(symbol, pattern->text, stem))
			PUSH(candidates, profile_add_symbol(profile, module, symbol));

	enum fit fit = keep_best(profile, pattern->text, pattern->least, &candidates, found);

	free(candidates.items);
	free(stem);
	return fit;
}

/* VERSION, and for each pattern a space, its least fit, whether it takes libc's, and its text. */
char *timed_names_make_request(const timed_pattern_list *patterns, uint64_t version)
{
	char *words = format_string("%" PRIx64, version);

	EACH(pattern, *patterns)
		append_string(&words, " ", "%d%c%s", pattern->least,
			      pattern->takes_libc ? '+' : '-', pattern->text);
	return words;
}

void timed_names_ask(struct plan_request *request, const struct profile *profile,
		     const timed_list *found)
{
	struct index seen = { 0 };

	EACH(position, *found) {
		const uint64_t address = AT(profile->functions, *position)->address;

		if (index_add(&seen, address, 0) == request->timed.count)
			PUSH(request->timed, (struct timed){ .address = address });
	}
	index_free(&seen);
}

void timed_names_fill_request(struct plan_request *request, const char *words, const char *path)
{
	char *copy = format_string("%s", words), *rest = copy;
	struct profile profile;
	timed_list found = { 0 };

	timed_names_start(&profile);

	const uint32_t module = timed_names_add_file(&profile, path);

	strsep(&rest, " ");
	for (char *word; (word = strsep(&rest, " ")) && strlen(word) > 2;)
		timed_names_find(&profile, module,
				 &(struct timed_pattern){ word + 2, (enum fit)(word[0] - '0'),
							  word[1] == '+' },
				 &found);
	timed_names_ask(request, &profile, &found);
	free(found.items);
	profile_free(&profile);
	free(copy);
}
