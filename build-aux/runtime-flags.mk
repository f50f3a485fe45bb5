# The runtime must not call the hook, a sanitizer or a canary check, whatever CFLAGS says.  This is
# apart from Makefile.am because automake does not pass such lines through.
instrumenting_flags = -p -pg -mfentry -finstrument-functions% -fsanitize% -flto% --coverage \
	-fprofile-% -ftest-coverage -fstack-protector% -fsplit-stack -fpatchable-function-entry%

# The hook keeps the vector registers by never touching them.
runtime_cflags := -mgeneral-regs-only -ffreestanding -fno-builtin -fno-stack-protector -fno-common \
	-fasynchronous-unwind-tables -fno-plt -fvisibility=hidden
# Without glibc's inline functions: gcc 8 refuses atof(), which returns a vector register, and up to
# 2.25 <string.h> makes macros of functions that the runtime defines.
runtime_cflags += -D__NO_INLINE__
ifeq ($(cpu),aarch64)
runtime_cflags += $(shell $(CC) -mno-outline-atomics -E - </dev/null >/dev/null 2>&1 && echo -mno-outline-atomics)
endif

# By what the libraries are made of, so that a file gets these flags in whichever folder it is.
runtime_targets = $(libruntime_la_OBJECTS) $(libstatic_la_OBJECTS) $(libgmon_la_OBJECTS) \
	$(libgmon_nonshared_a_OBJECTS) libgmon.la $(libgmon_waits_la_OBJECTS) libgmon-waits.la

$(runtime_targets): override CFLAGS := $(filter-out $(instrumenting_flags),$(CFLAGS)) $(runtime_cflags)
$(runtime_targets): override CCASFLAGS := $(filter-out $(instrumenting_flags),$(CCASFLAGS))
$(runtime_targets): override CPPFLAGS := $(filter-out $(instrumenting_flags),$(CPPFLAGS)) -U_FORTIFY_SOURCE
$(runtime_targets): override LDFLAGS := $(filter-out $(instrumenting_flags),$(LDFLAGS))
