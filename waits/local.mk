# What `gmon run --waits` preloads.  Nothing links with it.
waitsdir = $(libdir)/gmon
waits_LTLIBRARIES = libgmon-waits.la
libgmon_waits_la_SOURCES = waits/call_with_words.h waits/conditions.c waits/futexes.c waits/locks.c waits/locks.h \
	waits/openmp.h waits/openmp_locks.c waits/openmp_tasks.c waits/openmp_teams.c waits/task_entries.h \
	waits/openmp_runtime.c waits/openmp_runtime.h waits/wrapping.c waits/wrapping.h \
	waits/held.c waits/held.h base/os/dynamic.c base/os/string.c
libgmon_waits_la_LDFLAGS = -module -avoid-version -shared -no-undefined -Wl,-z,now -Wl,-z,nodelete
EXTRA_DIST += waits/x86_64/versions.map
if X86_64
libgmon_waits_la_SOURCES += waits/x86_64/call_with_words.S waits/x86_64/task_entries.S
libgmon_waits_la_LDFLAGS += -Wl,--version-script=$(srcdir)/waits/x86_64/versions.map
else
libgmon_waits_la_SOURCES += waits/aarch64/call_with_words.S waits/aarch64/task_entries.S
endif
