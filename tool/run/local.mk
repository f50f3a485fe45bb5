gmon_SOURCES += tool/run/child.c tool/run/directory.c tool/run/outcome.c tool/run/preload.c \
	tool/run/run.h
gmon_SOURCES += tool/commands/dump.c tool/commands/gprof.c tool/commands/main.c \
	tool/commands/merge.c tool/commands/run.c
