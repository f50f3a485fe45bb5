gmon_SOURCES += tool/run/child.c tool/run/directory.c tool/run/outcome.c tool/run/preload.c \
	tool/run/run.h
gmon_SOURCES += tool/commands/dump.c tool/commands/gprof.c tool/commands/main.c \
	tool/commands/merge.c tool/commands/run.c
gmon_SOURCES += format/detail_write.c tool/model/run_record.c tool/model/run_record.h \
	tool/util/magic.c tool/util/magic.h tool/util/warnings.c tool/util/warnings.h
