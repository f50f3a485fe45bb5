gmon_SOURCES += tool/export/callgrind.c tool/export/export.h tool/export/folded.c \
	tool/export/html.c tool/export/pprof.c tool/export/trace.c
gmon_SOURCES += tool/commands/export.c tool/commands/split.c
include tool/annotate/local.mk
