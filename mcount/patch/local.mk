libruntime_la_SOURCES += format/library_list.h format/plan.h mcount/patch/hooks.h \
	mcount/patch/nop_cpu.h mcount/patch/nop_sites.c mcount/patch/nop_sites.h \
	mcount/patch/nop_stubs.c mcount/patch/nop_stubs.h mcount/patch/patch.c mcount/patch/patch.h \
	mcount/patch/patched.c mcount/patch/patched.h mcount/patch/site_counts.c \
	mcount/patch/site_counts.h mcount/patch/stub_memory.c mcount/patch/stub_memory.h \
	mcount/patch/text_writer.c mcount/patch/text_writer.h
libruntime_la_SOURCES += base/process/stub_areas.c base/process/stub_areas.h
if X86_64
libruntime_la_SOURCES += mcount/patch/plan_apply.c mcount/patch/plan_apply.h \
	mcount/patch/plan_source.c mcount/patch/plan_source.h mcount/patch/x86_64/hooks.S \
	mcount/patch/x86_64/nop_cpu.c
else
libruntime_la_SOURCES += mcount/patch/aarch64/nop_cpu.c
endif
