#include "tool/model/own_code.h"

#include "tool/model/selection.h"
#include "tool/util/text.h"

#define C_LIBRARY "libc.so*,libc-[0-9]*,ld-musl*"

#define PLATFORM_MODULES                                                                           \
	C_LIBRARY                                                                                  \
	",libm.so*,libm-[0-9]*,libmvec*,libpthread*,librt[.-]*,libdl[.-]*,ld-linux*,ld-[0-9]*,"    \
	"*vdso*,libstdc++*,libc++*,libgcc_s*,libatomic.so*,libstd-*,libgfortran*,libgnat-*,"       \
	"libgnarl-*,libgphobos*,libgomp*,libomp.so*,libomp-*,libiomp5*,libgmon*"

#define PLATFORM_FILES                                                                             \
	"*/include/c++/*,/usr/include/*bits/*,/rustc/*,/rust/deps/*,*library/std/src/*,"           \
	"*library/core/src/*,*library/alloc/src/*"

/* What compilers and linkers put into every program. */
#define PLATFORM_NAMES                                                                             \
	"std::*,__gnu_cxx::*,__cxxabiv1::*,__gthread_*,__rust_*,__rdl_*,_start,_init,_fini,"       \
	"__libc_csu_*,execute_native_thread_routine,GOMP_*,gomp_*,__kmp*"

/* The program's lambdas are inlined into these, and without -g they have no other name. */
#define LAMBDA_HOSTS "std::thread::_State_impl<*lambda*,std::_Function_handler<*lambda*"

#define RUST_NAMES "core::*,alloc::*"

/* In a static program, only its name shows a function to be libc's. */
#define C_LIBRARY_NAMES                                                                            \
	"__*,_IO_*,_int_*,_dl_*,pthread_*,sem_*,thrd_*,mtx_*,cnd_*,*futex_wait*,start_thread,"     \
	"clone,clone3,syscall,*sleep,read,readv,pread*,write,writev,pwrite*,open,open64,close,"    \
	"fsync,fdatasync,flock,poll,ppoll,select,pselect,epoll_*wait,accept,accept4,connect,recv," \
	"recvfrom,recvmsg,send,sendto,sendmsg,wait,wait4,waitpid,waitid,pause,sigsuspend,"         \
	"sig*wait,sched_yield,malloc,calloc,realloc,free,fread,fwrite,fgets,getline,fflush,system"

enum verdict { UNKNOWN, OWN, PLATFORM };

static bool has_shared_libc(const struct profile *profile)
{
	EACH(module, profile->modules)
		if (selection_takes(C_LIBRARY, module->name, 0))
			return true;
	return false;
}

/* Rust's "<Type as Trait>::method" is the type's, unless that is built in or a parameter. */
static const char *past_rust_brackets(const char *name)
{
	const char *trait = *name == '<' ? strstr(name, " as ") : NULL;

	if (trait && !memchr(name, ':', (size_t)(trait - name)))
		return trait + strlen(" as ");
	return name + strspn(name, "<&");
}

static bool is_rust(const char *symbol)
{
	enum { HASH_LENGTH = sizeof "17h0123456789abcdefE" - 1 };
	const char *hash = symbol ? strstr(symbol, "17h") : NULL;

	return symbol && (strncmp(symbol, "_R", 2) == 0 ||
			  (hash && strnlen(hash, HASH_LENGTH) == HASH_LENGTH));
}

static bool is_platform(const struct profile *profile, const struct function *function)
{
	const struct module *module = AT(profile->modules, function->module);
	const char *name = past_rust_brackets(function->brief);

	if (function->module == NO_MODULE)
		return function->address == 0; /* frames that were omitted */
	if (!function->line && selection_takes(LAMBDA_HOSTS, name, 0))
		return false;
	return selection_takes(PLATFORM_MODULES, module->name, 0) ||
	       (function->file && selection_takes(PLATFORM_FILES, function->file, 0)) ||
	       selection_takes(PLATFORM_NAMES, name, 0) ||
	       (is_rust(function->symbol) && selection_takes(RUST_NAMES, name, 0)) ||
	       (!function->line && selection_takes(C_LIBRARY_NAMES, name, 0) &&
		!has_shared_libc(profile));
}

/* A stripped program's _start is known by what it calls. */
static void mark_entry_points(struct own_code *code)
{
	const struct profile *profile = code->profile;

	EACH(function, profile->functions)
		PUSH(code->verdicts, UNKNOWN);
	EACH(frame, profile->frames) {
		if (frame->caller == NONE || frame->at.function >= code->verdicts.count ||
		    !text_starts(AT(profile->functions, frame->at.function)->name,
				 "__libc_start_main"))
			continue;

		const struct frame *caller = AT(profile->frames, frame->caller);

		if (caller->caller == NONE)
			*AT(code->verdicts, caller->at.function) = PLATFORM;
	}
}

bool own_code_has(struct own_code *code, uint32_t function)
{
	if (code->verdicts.count == 0)
		mark_entry_points(code);
	while (code->verdicts.count <= function)
		PUSH(code->verdicts, UNKNOWN);

	uint8_t *verdict = AT(code->verdicts, function);

	if (*verdict == UNKNOWN)
		*verdict = is_platform(code->profile, AT(code->profile->functions, function))
				   ? PLATFORM
				   : OWN;
	return *verdict == OWN;
}

static bool is_public(const struct function *function)
{
	return function->symbol && *function->brief != '_' && !strstr(function->brief, "futex");
}

/* Take the innermost run of the program's own in CODE's levels, or else note the callee. */
static bool take_levels(struct own_code *code, struct own_call *call)
{
	EACH(level, code->levels) {
		if (own_code_has(code, level->function)) {
			call->function = level->function;
			call->line = level->line;
			if (code->profile->options.with_inlines)
				break;
		} else if (call->function != NONE) {
			break;
		} else if (!AT(code->profile->functions, level->function)->is_inlined) {
			call->callee = level->function;
		}
	}
	return call->function != NONE;
}

bool own_code_step(struct own_code *code, struct location at, struct own_call *call)
{
	naming_levels(code->profile, at, &code->levels);
	return take_levels(code, call);
}

struct own_call own_code_find(struct own_code *code, uint32_t frame)
{
	struct profile *profile = code->profile;
	struct own_call call = OWN_CALL_START;
	uint32_t innermost = AT(profile->frames, frame)->at.function, entry = NONE;

	for (; frame != NONE; frame = AT(profile->frames, frame)->caller) {
		struct location at = AT(profile->frames, frame)->at;

		if (own_code_step(code, at, &call))
			return call;
		if (entry == NONE && call.callee != NONE &&
		    is_public(AT(profile->functions, call.callee)))
			entry = call.callee;
	}
	call.callee = entry != NONE ? entry : innermost;
	return call;
}

void own_code_free(struct own_code *code)
{
	free(code->verdicts.items);
	free(code->levels.items);
}
