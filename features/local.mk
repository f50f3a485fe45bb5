libruntime_la_SOURCES += features/list.c
libruntime_la_SOURCES += features/control/control.c features/control/control.h
libruntime_la_SOURCES += features/detail/contents.c features/detail/contents.h \
	features/detail/detail.c features/detail/detail_directory.c features/detail/detail_directory.h \
	features/detail/detail_file.c features/detail/events.c features/detail/events.h \
	features/detail/frames.c features/detail/frames.h features/detail/history.c \
	features/detail/history.h features/detail/memory_use.c features/detail/memory_use.h \
	features/detail/slices.c features/detail/slices.h \
	features/detail/thread_rows.c features/detail/thread_rows.h
libruntime_la_SOURCES += features/marks/marking.c features/marks/marking.h
libruntime_la_SOURCES += features/sched/marks.c features/sched/marks.h \
	features/sched/proc_poll.c features/sched/proc_poll.h features/sched/sched_log.c \
	features/sched/switches.c features/sched/switches.h
libruntime_la_SOURCES += features/wall_clock/blocked_threads.c \
	features/wall_clock/blocked_threads.h
libruntime_la_SOURCES += features/latency/fast_clock.c features/latency/fast_clock.h \
	features/latency/histogram.h features/latency/latency.c \
	features/latency/open_calls.c features/latency/open_calls.h \
	features/latency/readings.c features/latency/readings.h \
	features/latency/recent_samples.c features/latency/recent_samples.h \
	features/latency/recorders.c features/latency/recorders.h \
	features/latency/slow_calls.c features/latency/slow_calls.h \
	features/latency/timers.c features/latency/timers.h \
	features/latency/timing.c features/latency/timing.h
libruntime_la_SOURCES += features/waits/blame.c features/waits/blame.h features/waits/library.h \
	features/waits/logs.c features/waits/logs.h features/waits/recorder.c features/waits/recorder.h \
	features/waits/calls.c features/waits/calls.h features/waits/open_waits.c features/waits/open_waits.h \
	features/waits/running.c features/waits/running.h \
	features/waits/held_locks.h features/waits/holders.c features/waits/holders.h \
	features/waits/thread_waits.h features/waits/sharing.c features/waits/sharing.h \
	features/waits/stacks.c features/waits/stacks.h features/waits/totals.c features/waits/totals.h
