gmon_SOURCES += tool/commands/waits.c tool/elf/variables.c tool/elf/variables.h \
	tool/load/load_waits.c tool/load/load_waits.h tool/model/wait_records.c \
	tool/model/wait_records.h
gmon_SOURCES += tool/diff/waits_change.c tool/diff/waits_change.h
gmon_SOURCES += tool/waits/gain.c tool/waits/gain.h
gmon_SOURCES += tool/waits/json.c tool/waits/objects.c tool/waits/objects.h tool/waits/places.c \
	tool/waits/places.h tool/waits/sum.c tool/waits/text.c tool/waits/unfinished.c \
	tool/waits/waits.h
