libruntime_la_SOURCES += base/os/quick_clock.c base/os/quick_clock.h
libruntime_la_SOURCES += base/os/clock.h base/os/cpu_calls.h base/os/futex.h base/os/kernel_names.h \
	base/os/libc_versions.c base/os/libc_versions.h base/os/link.c base/os/link.h base/os/loader.c \
	base/os/loader.h base/os/pages.c base/os/pages.h base/os/peek.c base/os/peek.h base/os/string.c \
	base/os/seccomp_filter.c base/os/seccomp_filter.h base/os/sys.c base/os/sys.h base/os/valgrind.h
libruntime_la_SOURCES += base/os/dynamic.c base/os/dynamic.h
libruntime_la_SOURCES += base/util/bounds.h \
	base/util/random.c \
	base/util/random.h base/util/tally.c base/util/tally.h base/util/text.c base/util/text.h \
	base/util/vector.c base/util/vector.h
libruntime_la_SOURCES += base/process/budgets.c base/process/budgets.h base/process/elf_object.c \
	base/process/elf_object.h base/process/image.c base/process/image.h base/process/lock.c \
	base/process/lock.h base/process/losses.c base/process/losses.h base/process/message.c \
	base/process/mappings.c base/process/mappings.h \
	base/process/message.h base/process/modules.c base/process/modules.h \
	base/process/perf_ring.c base/process/perf_ring.h base/process/process.c \
	base/process/process.h base/process/procfs.c base/process/procfs.h \
	base/process/settings.c base/process/settings.h base/process/stub_mark.h \
	base/process/thread_stacks.c base/process/thread_stacks.h base/process/threads.c \
	base/process/threads.h base/process/usage.c base/process/usage.h
libruntime_la_SOURCES += base/process/handover.c base/process/handover.h format/handover.h
libruntime_la_SOURCES += base/process/thread_hold.c base/process/thread_hold.h base/process/features.h
if X86_64
libruntime_la_SOURCES += base/os/x86_64/cpu.S base/os/x86_64/cpu.h
else
libruntime_la_SOURCES += base/os/aarch64/cpu.S base/os/aarch64/cpu.h base/os/aarch64/property.h
endif
libgmon_la_SOURCES += base/os/link_shared.c
libstatic_la_SOURCES += base/os/link_static.c
