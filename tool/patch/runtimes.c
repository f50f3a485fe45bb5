#include "tool/patch/runtimes.h"

#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static const char go[] = "it is written in Go, whose runtime must know every address of its code";
static const char ocaml[] = "it is written in OCaml, whose runtime must know every address of its "
			    "code, and leaves no room on its stacks for a stub";
static const char haskell[] =
	"it is written in Haskell, whose runtime keeps tables in its code and "
	"has stacks of its own";

/*
 * What gives a runtime away: some bytes in a section.  The two string tables hold symbols' names.
 */
static const struct sign {
	const char *section, *bytes;
	size_t size;
	const char *refusal;
} signs[] = {
	{ ".go.buildinfo", BYTES(""), go },
	{ ".gopclntab", BYTES(""), go },
	/* A built-in exception, padded as OCaml pads its strings.  Plug-ins lack it. */
	{ ".data", BYTES("Undefined_recursive_module\0\0\0\0\0\5"), ocaml },
	{ ".dynstr", BYTES("caml_call_gc\0"), ocaml },
	{ ".dynstr", BYTES("caml_plugin_header\0"), ocaml },
	{ ".dynstr", BYTES("stg_upd_frame_info\0"), haskell },
	{ ".strtab", BYTES("stg_upd_frame_info\0"), haskell },
};

/* These can be counted.  V8 and HotSpot read return addresses, and LuaJIT asks the unwinder. */
static const struct sign readers_of_returns[] = {
	{ ".rodata", BYTES("V8.GCScavenger\0"), NULL },
	{ ".dynstr", BYTES("gHotSpotVMStructs\0"), NULL },
	{ ".rodata", BYTES("runtime code generation failed, restricted kernel?"), NULL },
};

static const struct sign *find(const struct code *code, const struct sign *table, size_t count)
{
	for (const struct sign *sign = table; sign < table + count; sign++)
		if (code_section_holds(code, sign->section, sign->bytes, sign->size))
			return sign;
	return NULL;
}

const char *runtimes_refusal(const struct code *code)
{
	const struct sign *sign = find(code, signs, COUNT_OF(signs));

	return sign ? sign->refusal : NULL;
}

bool runtimes_know_returns(const struct code *code)
{
	return find(code, readers_of_returns, COUNT_OF(readers_of_returns));
}
