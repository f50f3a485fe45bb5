libruntime_la_SOURCES += libgmon/api.c libgmon/ending_order.c libgmon/ending_order.h \
	libgmon/exit_paths.c libgmon/exit_paths.h libgmon/fatal_signal.c libgmon/fatal_signal.h \
	libgmon/glibc.c libgmon/handler_stack.c libgmon/handler_stack.h \
	libgmon/runtime.c libgmon/runtime.h libgmon/session.c libgmon/session.h \
	libgmon/sigaction_shim.c libgmon/sigaction_shim.h libgmon/thread_life.c \
	libgmon/thread_life.h
libruntime_la_SOURCES += libgmon/output/call_totals.c libgmon/output/call_totals.h \
	libgmon/output/capture.c libgmon/output/capture.h libgmon/output/cpu_accounting.c \
	libgmon/output/cpu_accounting.h libgmon/output/delivery.c libgmon/output/delivery.h \
	libgmon/output/destination.c libgmon/output/destination.h libgmon/output/file.c \
	libgmon/output/file.h libgmon/output/output.c libgmon/output/output.h
libruntime_la_SOURCES += libgmon/interpose/exec.c libgmon/interpose/memory_lock.c \
	libgmon/interpose/memory_lock.h libgmon/interpose/plain_call.c \
	libgmon/interpose/plain_call.h \
	libgmon/interpose/sandbox.c libgmon/interpose/sandbox.h \
	libgmon/interpose/signal_calls.c libgmon/interpose/system_calls.c
libgmon_la_SOURCES += libgmon/interpose/clocks_shared.c libgmon/interpose/credentials_shared.c \
	libgmon/interpose/start_up_shared.c libgmon/interpose/libc_threads_shared.c \
	libgmon/interpose/plugins_shared.c libgmon/interpose/no_return_shared.c \
	libgmon/interpose/waits_shared.c
libgmon_la_SOURCES += libgmon/interpose/children_shared.c libgmon/interpose/redis_shared.c \
	libgmon/interpose/redis_shared.h
libstatic_la_SOURCES += libgmon/interpose/substitutes_static.c
