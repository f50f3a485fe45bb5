ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/base/os/$(cpu) -I$(srcdir)/profil/unwind/$(cpu)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes

EXTRA_DIST = LICENSE README.md quickstart .ci .clang-format .clang-tidy .eslintrc.json debian \
	libgmon/libgmon-config.cmake.in libgmon/libgmon-config-version.cmake.in \
	libgmon/exports.sym libgmon/link-script.ld libgmon/static-script.ld packaging
EXTRA_DIST += build-aux/apt-for build-aux/bindist build-aux/cross-libraries \
	build-aux/fetch-sysroots \
	build-aux/need-packages build-aux/one-object.ld build-aux/runtime-flags.mk \
	build-aux/sysroot-flags build-aux/without-autotools.mk
CLEANFILES = libgmon/whole.o

-include $(srcdir)/build-aux/runtime-flags.mk

# What both libraries hold.
noinst_LTLIBRARIES = libruntime.la libstatic.la
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS)
libruntime_la_SOURCES =

lib_LTLIBRARIES = libgmon.la
libgmon_la_SOURCES =
libgmon_la_LIBADD = libruntime.la
# Bound at load, since a lazy lookup does not fit on a small stack.  Never unloaded.
libgmon_la_LDFLAGS = -version-info 0:0:0 -export-symbols $(srcdir)/libgmon/exports.sym \
	-Wl,-z,now -Wl,-z,nodelete -Wl,--sort-section=name -no-undefined
EXTRA_libgmon_la_DEPENDENCIES = libgmon/exports.sym
if SPLIT_LIBC
# A program's calls of these end at the runtime's wrappers, so its own link may leave them out.
libgmon_la_LDFLAGS += -Wl,--push-state,--no-as-needed,-lpthread,-ldl,-lrt,-lanl,--pop-state
endif

libstatic_la_SOURCES =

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
dist_cmake_DATA = libgmon/libgmon-project.cmake
cmake_DATA = libgmon/libgmon-config.cmake libgmon/libgmon-config-version.cmake
CLEANFILES += $(cmake_DATA)

libgmon/%.cmake: libgmon/%.cmake.in Makefile
	$(AM_V_GEN)sed -e 's|[@]VERSION@|$(VERSION)|g' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' $< >$@

# libgmon.so becomes a linker script.  libtool's own file would lead past it, so that goes.
install-data-hook: install-libLTLIBRARIES install-archiveLIBRARIES install-waitsLTLIBRARIES
	rm -f "$(DESTDIR)$(waitsdir)/libgmon-waits.la"
	rm -f "$(DESTDIR)$(libdir)/libgmon.so" "$(DESTDIR)$(libdir)/libgmon.la"
	$(INSTALL_DATA) $(srcdir)/libgmon/link-script.ld "$(DESTDIR)$(libdir)/libgmon.so"
if SPLIT_LIBC
	mv "$(DESTDIR)$(libdir)/libgmon.a" "$(DESTDIR)$(libdir)/libgmon_whole.a"
	$(INSTALL_DATA) $(srcdir)/libgmon/static-script.ld "$(DESTDIR)$(libdir)/libgmon.a"
endif
	@case "$(DESTDIR)$(libdir)" in /usr/*) test "$$(id -u)" != 0 || ldconfig;; esac

uninstall-hook:
	rm -f "$(DESTDIR)$(libdir)"/libgmon.so "$(DESTDIR)$(libdir)"/libgmon.so.0* \
		"$(DESTDIR)$(libdir)"/libgmon_whole.a "$(DESTDIR)$(waitsdir)/libgmon-waits.so"
	-rmdir "$(DESTDIR)$(cmakedir)" "$(DESTDIR)$(waitsdir)" 2>/dev/null

# make bindist [SYSROOT=DIR] [CROSS=aarch64-linux-gnu-].  For another CPU, it has the runtime alone.
bindist: dist
	@CC="$(if $(CROSS),$(CROSS)gcc,$(CC))" CFLAGS="$(CFLAGS)" SYSROOT="$(SYSROOT)" TOOL_CFLAGS="$(TOOL_CFLAGS)" \
		TOOL_LIBS="$(if $(TOOL_LIBS),$(TOOL_LIBS) $$($(PKG_CONFIG) --static --libs libdw))" \
		$(srcdir)/build-aux/bindist $(distdir).tar.gz

.PHONY: bindist

include base/local.mk
include mcount/local.mk
include profil/local.mk
include profil/unwind/local.mk
include libgmon/local.mk
include features/local.mk
include features/patch/local.mk
include waits/local.mk
include doc/local.mk
include tool/local.mk
include format/local.mk
include tests/local.mk
include bench/local.mk
