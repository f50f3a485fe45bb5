libruntime_la_SOURCES += profil/unwind/cfi.c profil/unwind/cfi.h profil/unwind/cursor.c \
	profil/unwind/cursor.h profil/unwind/eh_frame.c profil/unwind/eh_frame.h \
	profil/unwind/expression.c profil/unwind/expression.h profil/unwind/frame_calls.h \
	profil/unwind/registers.h profil/unwind/row_cache.c profil/unwind/row_cache.h \
	profil/unwind/unwind.c profil/unwind/unwind.h profil/unwind/without_tables.c \
	profil/unwind/without_tables.h
if X86_64
libruntime_la_SOURCES += profil/unwind/x86_64/frame.c profil/unwind/x86_64/frame.h
else
libruntime_la_SOURCES += profil/unwind/aarch64/frame.c profil/unwind/aarch64/frame.h
endif
