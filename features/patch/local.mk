libruntime_la_SOURCES += format/library_list.h format/plan.h features/patch/hooks.h \
	features/patch/imports.c features/patch/imports.h \
	features/patch/nop_cpu.h features/patch/nop_sites.c features/patch/nop_sites.h \
	features/patch/nop_stubs.c features/patch/nop_stubs.h features/patch/patch.c features/patch/patch.h \
	features/patch/patched.c features/patch/patched.h features/patch/site_counts.c \
	features/patch/site_counts.h features/patch/stub_memory.c features/patch/stub_memory.h \
	features/patch/text_writer.c features/patch/text_writer.h
libruntime_la_SOURCES += base/process/stub_areas.c base/process/stub_areas.h
libruntime_la_SOURCES += features/patch/target.c features/patch/target.h features/patch/target_count.c \
	features/patch/target_count.h features/patch/target_time.c features/patch/target_time.h \
	features/patch/timed_calls.h
libgmon_la_SOURCES += features/patch/rebinding_shared.c features/patch/rebinding_shared.h
libstatic_la_SOURCES += features/patch/timed_calls_absent.c
if X86_64
libgmon_la_SOURCES += features/latency/backtraces_shared.c features/latency/backtraces_shared.h \
	features/latency/timed_calls_shared.c features/latency/x86_64/hooks.S \
	features/latency/x86_64/trampolines.h
libruntime_la_SOURCES += features/patch/plan_apply.c features/patch/plan_apply.h \
	features/patch/plan_source.c features/patch/plan_source.h features/patch/x86_64/hooks.S \
	features/patch/x86_64/nop_cpu.c
else
libgmon_la_SOURCES += features/patch/timed_calls_absent.c
libruntime_la_SOURCES += features/patch/aarch64/nop_cpu.c features/patch/plan_absent.c
endif
