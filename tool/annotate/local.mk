gmon_SOURCES += tool/annotate/arrange.c tool/annotate/json.c tool/annotate/listing.c \
	tool/annotate/listing.h tool/annotate/text.c tool/commands/annotate.c

dist_man_MANS += doc/gmon-annotate.1
