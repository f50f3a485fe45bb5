#include "tool/elf/demangle.h"

#include <ctype.h>
#include <string.h>

/* Or libiberty.h would declare basename() again, in another way than string.h. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "tool/util/list.h"

#define FORTRAN_MODULE "_MOD_"
#define ANONYMOUS "(anonymous namespace)::"

static bool starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool demangle_is_mangled(const char *symbol)
{
	return starts(symbol, "_Z") || starts(symbol, "_R") ||
	       (starts(symbol, "_D") && isdigit((unsigned char)symbol[2])) ||
	       (starts(symbol, "__") && strstr(symbol, FORTRAN_MODULE));
}

static bool is_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

unsigned demangle_operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=",
					     ">=",  "->",  "()",  "<",	 ">",  "," };
	const size_t word = strlen("operator");

	if (!starts(at, "operator") || (at > name && is_word(at[-1])))
		return 0;
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (starts(at + word, signs[i]))
			return (unsigned)(word + strlen(signs[i]));
	return 0;
}

/* The bracket that closes the one AT, or NULL.  Inside parentheses, a > may be a comparison. */
static const char *partner(const char *name, const char *at)
{
	unsigned angles = 0, rounds = 0;

	for (; *at; at++) {
		unsigned length = demangle_operator_length(name, at);

		if (length || starts(at, "->")) {
			at += length ? length - 1 : 1;
			continue;
		}
		rounds += (*at == '(') - (*at == ')' && rounds);
		if (!rounds)
			angles += (*at == '<') - (*at == '>' && angles);
		if (!rounds && !angles)
			return at;
	}
	return NULL;
}

/* gfortran's __MODULE_MOD_NAME.  Names are in lower case, so the mark cannot be a part of one. */
static char *from_fortran(const char *symbol)
{
	const char *mark = starts(symbol, "__") ? strstr(symbol + 2, FORTRAN_MODULE) : NULL;

	if (!mark || !islower((unsigned char)symbol[2]))
		return NULL;
	return format_string("%.*s::%s", (int)(mark - symbol - 2), symbol + 2,
			     mark + strlen(FORTRAN_MODULE));
}

/* libiberty puts what it cannot read in angle brackets. */
static char *from_ada(const char *symbol)
{
	char *name = ada_demangle(symbol, DMGL_GNAT);

	if (name && name[0] != '<')
		return name;
	free(name);
	return NULL;
}

static char *from_cplusplus(const char *symbol, enum name_form form)
{
	if (!starts(symbol, "_Z"))
		return NULL;
	if (form != FORM_BRIEF)
		return cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_TYPES);

	size_t length = strcspn(symbol, ".");
	char *stem = copy_string(symbol, length);
	char *name = cplus_demangle_v3(stem, DMGL_PARAMS | DMGL_RET_DROP);
	char *whole = name ? format_string("%s%s", name, symbol + length) : NULL;

	free(stem);
	free(name);
	return whole;
}

static void cut_out(char *at, size_t length)
{
	memmove(at, at + length, strlen(at + length) + 1);
}

/* The brief form of "<Grid<u8>>::sum::<T>" is "Grid<u8>::sum<T>", as in the older mangling. */
static char *from_rust(const char *symbol, enum name_form form)
{
	char *name = rust_demangle(symbol, DMGL_NO_OPTS);

	if (!name || form != FORM_BRIEF)
		return name;

	const char *end = name[0] == '<' ? partner(name, name) : NULL;

	if (end && is_word(name[1]) &&
	    !memmem(name, (size_t)(end - name), " as ", strlen(" as "))) {
		cut_out(name + (end - name), 1);
		cut_out(name, 1);
	}
	for (char *at = name; (at = strstr(at, "::<")); at++)
		if (!starts(at, "::<impl "))
			cut_out(at, strlen("::"));
	return name;
}

/* Rust comes first, since its older symbols are valid C++ too. */
static char *from_any(const char *symbol, enum name_form form, bool may_be_ada)
{
	char *name = from_rust(symbol, form);

	name = name ? name : from_cplusplus(symbol, form);
	name = name ? name : dlang_demangle(symbol, DMGL_DLANG);
	name = name ? name : from_fortran(symbol);
	return name || !may_be_ada ? name : from_ada(symbol);
}

char *demangle(const char *symbol, enum name_form form, bool may_be_ada)
{
	/* What follows an @ is a symbol version. */
	char *plain = copy_string(symbol, strcspn(symbol, "@"));
	char *name = form == FORM_STABLE ? from_cplusplus(plain, form)
					 : from_any(plain, form, may_be_ada);

	if (!name)
		return plain;
	free(plain);
	return name;
}

/*
 * D's arguments are in "!()".  Rust also has <TYPE as TRAIT>::NAME and PATH::<impl TYPE>::NAME,
 * where the brackets are the name.  C++ has a space before them only in "operator< <T>".
 */
static bool opens_arguments(const char *name, const char *at)
{
	if (at == name)
		return false;
	if (*at == '(')
		return at[-1] == '!' &&
		       !memmem(name, (size_t)(at - name), "operator!", strlen("operator!"));
	return *at == '<' && !strchr("<(&[", at[-1]) && !starts(at, "<impl ") &&
	       (at[-1] != ' ' || (at - name > 1 && at[-2] == '<'));
}

static const char *past_qualifiers(const char *at)
{
	static const char *const words[] = { " const", " volatile", " &&", " &" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (starts(at, words[i]))
			at += strlen(words[i]);
	return at;
}

char *demangle_shorten(const char *name, unsigned template_depth, bool with_parameters)
{
	char *result = allocate(strlen(name) + 1, 1), *to = result;
	LIST(const char *) open = { 0 }; /* where each list of arguments that we are in will end */

	for (const char *at = name, *end; *at;) {
		unsigned length = demangle_operator_length(name, at);

		if (open.count > 0 && at >= *LAST(open))
			open.count--;
		if (length) {
			to = mempcpy(to, at, length);
			at += length;
		} else if (starts(at, ANONYMOUS)) {
			at += strlen(ANONYMOUS);
		} else if (starts(at, "[abi:") && (end = strchr(at, ']'))) {
			at = end + 1;
		} else if (opens_arguments(name, at) && (end = partner(name, at))) {
			*to++ = *at++;
			if (open.count >= template_depth)
				at = end;
			PUSH(open, end);
		} else if (*at == '(' && !with_parameters && open.count == 0 && at > name &&
			   (end = partner(name, at))) {
			at = past_qualifiers(end + 1);
		} else if (starts(at, " >")) {
			at++;
		} else {
			*to++ = *at++;
		}
	}
	free(open.items);
	return result;
}
