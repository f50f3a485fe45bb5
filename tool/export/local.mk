gmon_SOURCES += tool/export/callgrind.c tool/export/export.h tool/export/folded.c \
	tool/export/pprof.c tool/export/trace.c
gmon_SOURCES += tool/commands/export.c tool/commands/split.c
gmon_SOURCES += tool/export/firefox.c tool/export/firefox.h tool/export/firefox_meta.c \
	tool/export/firefox_tables.c
include tool/annotate/local.mk

dist_man_MANS += doc/gmon-export.1 doc/gmon-split.1
