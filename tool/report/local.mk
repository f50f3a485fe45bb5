gmon_SOURCES += tool/report/cells.c tool/report/diff.h tool/report/diff_json.c \
	tool/report/diff_judge.c tool/report/diff_load.c tool/report/diff_match.c \
	tool/report/diff_text.c tool/report/graph.c tool/report/grid.c tool/report/grid.h \
	tool/report/groups.c tool/report/groups.h tool/report/idle.c tool/report/idle.h \
	tool/report/json.c tool/report/noise.c tool/report/noise.h tool/report/quality.c \
	tool/report/report.h tool/report/spread.c tool/report/spread.h tool/report/sum.c \
	tool/report/text.c
gmon_SOURCES += tool/commands/diff.c tool/commands/report.c tool/commands/threads.c
gmon_SOURCES += tool/model/interval.c tool/model/interval.h tool/model/spinning.c \
	tool/model/spinning.h
