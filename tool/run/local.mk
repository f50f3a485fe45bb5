gmon_SOURCES += tool/run/child.c tool/run/directory.c tool/run/outcome.c tool/run/preload.c \
	tool/run/proc.c tool/run/proc.h tool/run/run.h tool/run/search.c tool/run/tree.c \
	tool/run/tree.h tool/run/witness.c tool/run/witness.h
gmon_SOURCES += tool/doctor/advice.c tool/doctor/advice.h tool/doctor/traits.c tool/doctor/traits.h
gmon_SOURCES += tool/commands/doctor.c tool/commands/dump.c tool/commands/gprof.c \
	tool/commands/main.c tool/commands/merge.c tool/commands/run.c
gmon_SOURCES += format/detail_write.c tool/model/input_expand.c tool/model/run_record.c \
	tool/model/run_record.h tool/model/unprofiled.c tool/model/unprofiled.h tool/util/magic.c \
	tool/util/magic.h tool/util/warnings.c tool/util/warnings.h

# The names that glibc's loader can give to $PLATFORM; see preload.c.
preloaddir = $(libdir)/gmon
if X86_64
platforms = x86_64 haswell xeon_phi
narrow_platforms = i586 i686
else
platforms = aarch64
endif

CLEANFILES += tool/run/empty32.so
tool/run/empty32.so:
	$(AM_V_GEN)$(MKDIR_P) tool/run && \
	$(CC) -m32 -shared -nostdlib -Wl,-z,noexecstack -x c /dev/null -o $@

all-local: $(narrow_platforms:%=tool/run/empty32.so)

# The link at the top serves a path in which a shell has replaced $PLATFORM with nothing.
install-exec-local: all-local
	$(MKDIR_P) "$(DESTDIR)$(preloaddir)"
	ln -sf ../libgmon.so.0 "$(DESTDIR)$(preloaddir)/libgmon-preload.so"
	for name in $(platforms); do \
		$(MKDIR_P) "$(DESTDIR)$(preloaddir)/$$name" && \
		ln -sf ../../libgmon.so.0 "$(DESTDIR)$(preloaddir)/$$name/libgmon-preload.so" || exit; \
	done
	for name in $(narrow_platforms); do \
		$(MKDIR_P) "$(DESTDIR)$(preloaddir)/$$name" && \
		$(INSTALL_DATA) tool/run/empty32.so "$(DESTDIR)$(preloaddir)/$$name/libgmon-preload.so" || exit; \
	done

uninstall-local:
	rm -rf "$(DESTDIR)$(preloaddir)"

dist_man_MANS += doc/gmon-doctor.1 doc/gmon-dump.1 doc/gmon-gprof.1 doc/gmon-merge.1 \
	doc/gmon-run.1
