libruntime_la_SOURCES += libgmon/api.c libgmon/exit_paths.c libgmon/exit_paths.h \
	libgmon/fatal_signal.c libgmon/fatal_signal.h libgmon/glibc.c libgmon/runtime.c \
	libgmon/runtime.h libgmon/session.c libgmon/session.h libgmon/sigaction_shim.c \
	libgmon/sigaction_shim.h libgmon/thread_life.c libgmon/thread_life.h
libruntime_la_SOURCES += libgmon/output/call_totals.c libgmon/output/call_totals.h \
	libgmon/output/contents.h libgmon/output/contents_detail.c \
	libgmon/output/contents_gmon_out.c libgmon/output/cpu_accounting.c \
	libgmon/output/cpu_accounting.h libgmon/output/destination.c libgmon/output/destination.h \
	libgmon/output/file.c libgmon/output/file.h libgmon/output/output.c \
	libgmon/output/output.h libgmon/output/sched_spool.c libgmon/output/sched_spool.h
libruntime_la_SOURCES += libgmon/interpose/exec.c libgmon/interpose/sampler_pause.c \
	libgmon/interpose/sampler_pause.h libgmon/interpose/signal_calls.c \
	libgmon/interpose/signal_stack.c
libgmon_la_SOURCES += libgmon/interpose/credentials.c libgmon/interpose/hooks_shared.c \
	libgmon/interpose/notifications.c
libstatic_la_SOURCES += libgmon/interpose/hooks_static.c
