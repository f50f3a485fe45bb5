gmon_SOURCES += tool/attach/access.c tool/attach/access.h tool/attach/address_space.c \
	tool/attach/address_space.h tool/attach/attachment.c tool/attach/attachment.h \
	tool/attach/encode.c tool/attach/encode.h tool/attach/events.c tool/attach/events.h \
	tool/attach/files.c tool/attach/files.h tool/attach/recording.c tool/attach/recording.h \
	tool/attach/rings.c tool/attach/rings.h \
	tool/attach/target.c tool/attach/target.h tool/attach/unwind.c tool/attach/unwind.h \
	tool/commands/attach.c
