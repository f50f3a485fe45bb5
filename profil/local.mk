libruntime_la_SOURCES += profil/handler.c profil/handler.h profil/sampler.c profil/sampler.h \
	profil/sampling.c profil/sampling.h
libruntime_la_SOURCES += profil/sample/cpu_mode.c profil/sample/cpu_mode.h
libruntime_la_SOURCES += profil/sample/perf_source.c profil/sample/perf_source.h \
	profil/sample/rate_cap.c profil/sample/rate_cap.h profil/sample/ring.c profil/sample/ring.h \
	profil/sample/skew.c profil/sample/skew.h profil/sample/thread_ages.c \
	profil/sample/thread_ages.h profil/sample/thread_state.h profil/sample/ticks.c \
	profil/sample/ticks.h profil/sample/timer_source.c profil/sample/timer_source.h \
	profil/sample/trace.c profil/sample/trace.h profil/sample/weight.c profil/sample/weight.h
libruntime_la_SOURCES += profil/collect/profil_buffers.c profil/collect/profil_buffers.h \
	profil/collect/round.c profil/collect/round.h profil/collect/samples.c profil/collect/samples.h \
	profil/collect/source_choice.c profil/collect/source_choice.h profil/collect/timer_sharing.c \
	profil/collect/timer_sharing.h
