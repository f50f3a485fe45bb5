gmon_SOURCES += tool/control/listeners.c tool/control/listeners.h tool/control/live.c \
	tool/control/live.h tool/control/live_print.c tool/control/requests.c \
	tool/control/requests.h tool/control/screen.c tool/control/screen.h tool/control/wake.c \
	tool/control/wake.h
gmon_SOURCES += tool/commands/ctl.c tool/commands/top.c
dist_man_MANS += doc/gmon-ctl.1 doc/gmon-top.1
