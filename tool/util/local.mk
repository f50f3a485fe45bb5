gmon_SOURCES += tool/util/command.c tool/util/command.h tool/util/escape.c \
	tool/util/escape.h tool/util/index.c tool/util/index.h tool/util/json.c tool/util/json.h \
	tool/util/list.c tool/util/list.h tool/util/memory.c tool/util/memory.h tool/util/output.c \
	tool/util/output.h tool/util/say.c tool/util/say.h
gmon_SOURCES += tool/util/file.c tool/util/file.h tool/util/pool.c tool/util/pool.h
gmon_SOURCES += tool/util/text.h
gmon_SOURCES += tool/util/duration.c tool/util/duration.h
gmon_SOURCES += tool/util/old_libc.c tool/util/old_libc.h
