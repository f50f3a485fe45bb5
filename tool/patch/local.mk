gmon_SOURCES += tool/patch/cache.c tool/patch/cache.h tool/patch/planner.h tool/patch/progress.c \
	tool/patch/progress.h tool/patch/request.h
if ZYDIS
gmon_SOURCES += tool/patch/bounds.c tool/patch/choose.c tool/patch/choose.h tool/patch/code.c \
	tool/patch/code.h tool/patch/image.c tool/patch/image.h tool/patch/imports.c tool/patch/imports.h \
	tool/patch/instruction.c \
	tool/patch/instruction.h tool/patch/liveness.c tool/patch/liveness.h tool/patch/planner.c \
	tool/patch/parts.c tool/patch/pointers.c tool/patch/runtimes.c tool/patch/runtimes.h \
	tool/patch/moved_code.c tool/patch/moved_code.h tool/patch/site_stubs.c tool/patch/site_stubs.h \
	tool/patch/writer.c tool/patch/writer.h tool/patch/stubs.c tool/patch/stubs.h tool/patch/survey.h \
	tool/patch/sweep.c tool/patch/timing.c tool/patch/timing.h tool/patch/unwind_entries.c
else
gmon_SOURCES += tool/patch/planner_absent.c
endif
