gmon_SOURCES += tool/model/explain.c tool/model/explain.h tool/model/gmon_out_builder.c \
	tool/model/gmon_out_builder.h tool/model/input.c tool/model/input.h tool/model/load.c \
	tool/model/load.h tool/model/load_detail.c tool/model/load_gmon_out.c tool/model/profile.c \
	tool/model/profile.h tool/model/selection.c tool/model/selection.h tool/model/summary.c \
	tool/model/summary.h tool/model/table.c tool/model/table.h tool/model/tail_calls.c \
	tool/model/tail_calls.h
gmon_SOURCES += tool/model/match.c tool/model/match.h tool/model/module.c tool/model/naming.c \
	tool/model/naming.h tool/model/saved.c tool/model/saved.h tool/commands/pack.c
gmon_SOURCES += tool/model/display.c tool/model/display.h
gmon_SOURCES += tool/model/counters.c tool/model/counters.h tool/model/range.c tool/model/range.h \
	tool/model/range_bounds.c
gmon_SOURCES += tool/model/load_amounts.c tool/model/loader.h
