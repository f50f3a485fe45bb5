gmon_SOURCES += tool/sched/findings.c tool/sched/findings.h tool/sched/json.c \
	tool/sched/print.h tool/sched/rivals.c tool/sched/text.c tool/sched/timeline.c \
	tool/sched/timeline.h tool/sched/words.c tool/sched/words.h
gmon_SOURCES += tool/commands/sched.c
