libruntime_la_SOURCES += mcount/arc_slot.h mcount/chains.c mcount/chains.h
libruntime_la_SOURCES += mcount/arcs.c mcount/arcs.h mcount/hot.c mcount/hot.h \
	mcount/mcount.c mcount/mcount.h mcount/stub_abi.h mcount/stub_macros.h mcount/table.c \
	mcount/table.h
if X86_64
libruntime_la_SOURCES += mcount/x86_64/slow.S mcount/x86_64/stub.S
else
libruntime_la_SOURCES += mcount/aarch64/slow.S mcount/aarch64/stub.S
endif

libgmon_nonshared_a_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mcount/$(cpu)
libgmon_nonshared_a_SOURCES = mcount/library_stub.S mcount/executable_stub.S
