ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/base/$(cpu) -I$(srcdir)/profil/$(cpu)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes

EXTRA_DIST = LICENSE README.md quickstart .ci .clang-format .clang-tidy .eslintrc.json debian \
	examples libgmon/libgmon-config.cmake.in libgmon/libgmon-config-version.cmake.in \
	build-aux/cross-libraries build-aux/need-packages build-aux/one-object.ld \
	build-aux/runtime-flags.mk libgmon/exports.sym libgmon/link-script.ld
CLEANFILES = libgmon/whole.o

-include $(srcdir)/build-aux/runtime-flags.mk

# What both libraries hold.
noinst_LTLIBRARIES = libruntime.la libstatic.la
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS)
libruntime_la_SOURCES = \
	base/clock.h base/cpu_calls.h base/futex.h base/image.c base/image.h base/layout.c \
	base/layout.h base/link.c base/link.h base/lock.c base/lock.h base/losses.c base/losses.h \
	base/mask.h base/message.c base/message.h base/modules.c base/modules.h base/pages.c \
	base/pages.h base/parse.c base/parse.h base/peek.c base/peek.h base/process.c \
	base/process.h base/procfs.c base/procfs.h base/random.c base/random.h base/settings.c \
	base/settings.h base/stacks.c base/stacks.h base/string.c base/stub_mark.h base/sys.c \
	base/sys.h base/tally.c base/tally.h base/text.c base/text.h base/threads.c base/threads.h \
	base/usage.c base/usage.h base/valgrind.h base/vector.c base/vector.h \
	mcount/arcs.c mcount/arcs.h mcount/hot.c mcount/hot.h mcount/layout.h mcount/mcount.c \
	mcount/mcount.h mcount/stub_macros.h mcount/table.c mcount/table.h \
	profil/buffers.c profil/buffers.h profil/cfi.c profil/cfi.h profil/cursor.c \
	profil/cursor.h profil/eh_frame.c profil/eh_frame.h profil/events.h profil/expression.c \
	profil/expression.h profil/frame_calls.h profil/handler.c profil/handler.h profil/marks.c \
	profil/marks.h profil/perf_source.c profil/perf_source.h profil/polls.c profil/polls.h \
	profil/registers.h profil/rhythm.c profil/rhythm.h profil/ring.c profil/ring.h \
	profil/round.c profil/round.h profil/row_cache.c profil/row_cache.h profil/sampler.c \
	profil/sampler.h profil/samples.c profil/samples.h profil/sampling.h profil/scales.c \
	profil/scales.h profil/sched_log.c profil/sched_log.h profil/switches.c profil/switches.h \
	profil/timer_source.c profil/timer_source.h profil/trace.c profil/trace.h profil/unwind.c \
	profil/unwind.h profil/waits.c profil/waits.h \
	format/crc32.c format/crc32.h format/detail.h format/detail_write.c format/gmon_out.h \
	format/gmon_out_write.c format/ranks.h format/sink.c format/sink.h \
	libgmon/actions.c libgmon/actions.h libgmon/alone.c libgmon/alone.h libgmon/api.c \
	libgmon/balance.c libgmon/balance.h libgmon/contents.h libgmon/contents_detail.c \
	libgmon/contents_gmon_out.c libgmon/death.c libgmon/death.h libgmon/destination.c \
	libgmon/destination.h libgmon/endings.c libgmon/endings.h libgmon/exec.c libgmon/file.c \
	libgmon/file.h libgmon/glibc.c libgmon/ledger.c libgmon/ledger.h libgmon/log.c \
	libgmon/log.h libgmon/output.c libgmon/output.h libgmon/runtime.c libgmon/runtime.h \
	libgmon/session.c libgmon/session.h libgmon/signal_calls.c libgmon/signal_stack.c \
	libgmon/thread_life.c libgmon/thread_life.h

libgmon_nonshared_a_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mcount/$(cpu)
libgmon_nonshared_a_SOURCES = mcount/library_stub.S mcount/executable_stub.S

if X86_64
libruntime_la_SOURCES += base/x86_64/cpu.S base/x86_64/cpu.h mcount/x86_64/slow.S \
	mcount/x86_64/stub.S profil/x86_64/frame.c profil/x86_64/frame.h
else
libruntime_la_SOURCES += base/aarch64/cpu.S base/aarch64/cpu.h base/aarch64/property.h \
	mcount/aarch64/slow.S mcount/aarch64/stub.S profil/aarch64/frame.c profil/aarch64/frame.h
endif

lib_LTLIBRARIES = libgmon.la
libgmon_la_SOURCES = base/link_shared.c libgmon/credentials.c libgmon/hooks_shared.c \
	libgmon/notifications.c
libgmon_la_LIBADD = libruntime.la
# Bound at load, since a lazy lookup does not fit on a small stack.  Never unloaded.
libgmon_la_LDFLAGS = -version-info 0:0:0 -export-symbols $(srcdir)/libgmon/exports.sym \
	-Wl,-z,now -Wl,-z,nodelete -no-undefined
EXTRA_libgmon_la_DEPENDENCIES = libgmon/exports.sym

libstatic_la_SOURCES = base/link_static.c libgmon/hooks_static.c

archivedir = $(libdir)
archive_LIBRARIES = libgmon.a libgmon_nonshared.a

# One member, so that a link takes all of the runtime or none; and no name that could clash.
libgmon_a_SOURCES =
libgmon_a_LIBADD = libgmon/whole.o
libgmon/whole.o: libruntime.la libstatic.la build-aux/one-object.ld libgmon/exports.sym
	$(AM_V_GEN)$(LD) -r -T $(srcdir)/build-aux/one-object.ld -o $@.tmp \
		--whole-archive .libs/libruntime.a .libs/libstatic.a && \
	$(OBJCOPY) --keep-global-symbols=$(srcdir)/libgmon/exports.sym $@.tmp $@ && rm $@.tmp

include_HEADERS = libgmon/libgmon.h
pkgconfig_DATA = libgmon/libgmon.pc

cmakedir = $(libdir)/cmake/libgmon
cmake_DATA = libgmon/libgmon-config.cmake libgmon/libgmon-config-version.cmake
CLEANFILES += $(cmake_DATA)

libgmon/%.cmake: libgmon/%.cmake.in Makefile
	$(AM_V_GEN)sed -e 's|[@]VERSION@|$(VERSION)|g' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' $< >$@

# libgmon.so becomes a linker script.  libtool's own file would lead past it, so that goes.
install-data-hook: install-libLTLIBRARIES
	rm -f "$(DESTDIR)$(libdir)/libgmon.so" "$(DESTDIR)$(libdir)/libgmon.la"
	$(INSTALL_DATA) $(srcdir)/libgmon/link-script.ld "$(DESTDIR)$(libdir)/libgmon.so"
	@case "$(DESTDIR)$(libdir)" in /usr/*) test "$$(id -u)" != 0 || ldconfig;; esac

uninstall-hook:
	rm -f "$(DESTDIR)$(libdir)"/libgmon.so "$(DESTDIR)$(libdir)"/libgmon.so.0*
	-rmdir "$(DESTDIR)$(cmakedir)" 2>/dev/null

include doc/local.mk
include tests/local.mk
include tool/local.mk
