gmon_SOURCES += tool/run/descriptors.c tool/run/descriptors.h tool/run/directory.h \
	tool/run/earlier.c tool/run/earlier.h tool/run/job.c tool/run/job.h \
	tool/run/libraries.c tool/run/series.c tool/run/series.h tool/run/timing.c

# The names that glibc's loader can give to $PLATFORM and $LIB; see preload.c.
preloaddir = $(libdir)/gmon
if X86_64
platforms = x86_64 haswell xeon_phi lib lib64 lib/x86_64-linux-gnu
narrow_platforms = i586 i686
else
platforms = aarch64 lib lib64 lib/aarch64-linux-gnu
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
		ln -sf "$$(echo $$name | sed 's,[^/]*,..,g')/../libgmon.so.0" \
			"$(DESTDIR)$(preloaddir)/$$name/libgmon-preload.so" && \
		ln -sf "$$(echo $$name | sed 's,[^/]*,..,g')/libgmon-waits.so" \
			"$(DESTDIR)$(preloaddir)/$$name/libgmon-waits.so" || exit; \
	done
	for name in $(narrow_platforms); do \
		$(MKDIR_P) "$(DESTDIR)$(preloaddir)/$$name" && \
		$(INSTALL_DATA) tool/run/empty32.so "$(DESTDIR)$(preloaddir)/$$name/libgmon-preload.so" && \
		ln -sf libgmon-preload.so "$(DESTDIR)$(preloaddir)/$$name/libgmon-waits.so" || exit; \
	done

uninstall-local:
	rm -rf "$(DESTDIR)$(preloaddir)"
