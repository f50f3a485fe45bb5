# The runtime must not call the hook, a sanitizer or a canary check, whatever CFLAGS says.  This is
# apart from Makefile.am because automake does not pass such lines through.
instrumenting_flags = -p -pg -mfentry -finstrument-functions% -fsanitize% -flto% --coverage \
	-fprofile-% -ftest-coverage -fstack-protector% -fsplit-stack -fpatchable-function-entry%

# By what the libraries are made of, so that a file gets these flags in whichever folder it is.
runtime_targets = $(libruntime_la_OBJECTS) $(libstatic_la_OBJECTS) $(libgmon_la_OBJECTS) \
	$(libgmon_nonshared_a_OBJECTS) libgmon.la

$(runtime_targets): override CFLAGS := $(filter-out $(instrumenting_flags),$(CFLAGS)) $(RUNTIME_CFLAGS)
$(runtime_targets): override CCASFLAGS := $(filter-out $(instrumenting_flags),$(CCASFLAGS))
$(runtime_targets): override CPPFLAGS := $(filter-out $(instrumenting_flags),$(CPPFLAGS)) -U_FORTIFY_SOURCE
$(runtime_targets): override LDFLAGS := $(filter-out $(instrumenting_flags),$(LDFLAGS))
