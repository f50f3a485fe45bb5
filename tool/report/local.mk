gmon_SOURCES += tool/report/diff.c tool/report/json.c tool/report/report.h \
	tool/report/text.c
gmon_SOURCES += tool/commands/report.c tool/commands/threads.c
gmon_SOURCES += tool/model/interval.c tool/model/interval.h tool/model/spinning.c \
	tool/model/spinning.h
