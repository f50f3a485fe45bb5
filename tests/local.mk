EXTRA_DIST += tests/data tests/fuzz tests/lib.sh tests/page_checks.js tests/programs tests/run \
	tests/scenarios tests/unhex

# File by file: as a prerequisite of dist, "bench" would be the target that runs them.
EXTRA_DIST += bench/hook.c bench/lib.sh bench/measure.c bench/run bench/synthesize.c bench/work

if HAS_CMOCKA
check_PROGRAMS = tests/unit/formats tests/unit/tables tests/unit/unwinder tests/unit/weights
TESTS = $(check_PROGRAMS)
LDADD = libruntime.la $(CMOCKA_LIBS)
tests_unit_formats_SOURCES = tests/unit/formats.c tests/unit/unit.h format/detail_read.c \
	format/gmon_out_read.c

# Without the rest of the runtime, whose signal functions would take the place of libc's.
tests_unit_unwinder_CPPFLAGS = $(AM_CPPFLAGS)
tests_unit_unwinder_LDADD = $(CMOCKA_LIBS)
tests_unit_unwinder_SOURCES = tests/unit/unwinder.c base/pages.c base/peek.c base/process.c \
	base/tally.c base/text.c base/vector.c profil/cfi.c profil/cursor.c profil/eh_frame.c \
	profil/expression.c profil/row_cache.c profil/unwind.c
if X86_64
tests_unit_unwinder_SOURCES += profil/x86_64/frame.c
else
tests_unit_unwinder_SOURCES += profil/aarch64/frame.c
endif
endif

# Scenarios and benchmarks use an installed copy, as a user would.
stage = $(abs_builddir)/stage
stage: all
	@rm -rf "$(stage)"
	@$(MAKE) -s --no-print-directory install DESTDIR= prefix="$(stage)" exec_prefix="$(stage)" \
		bindir="$(stage)/bin" libdir="$(stage)/lib" includedir="$(stage)/include" \
		datarootdir="$(stage)/share" mandir="$(stage)/share/man" >stage.log 2>&1 || \
		{ cat stage.log; false; }
	@sed -i 's|^libdir=.*|libdir=$(stage)/lib|; s|^includedir=.*|includedir=$(stage)/include|' \
		"$(stage)/lib/pkgconfig/libgmon.pc"

# make check SCENARIOS='counting sched/trace' runs only those.
check-local: stage
if !HAS_CMOCKA
	@echo "The unit tests are skipped: cmocka is not installed."
endif
	$(srcdir)/tests/run "$(stage)" $(SCENARIOS)

bench: stage
	$(srcdir)/bench/run "$(stage)" $(SECTIONS)

clean-local:
	rm -rf "$(stage)" stage.log

.PHONY: bench stage
