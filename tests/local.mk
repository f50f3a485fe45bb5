EXTRA_DIST += tests/against-callgrind tests/data tests/fuzz tests/kernels tests/lib.sh \
	tests/list tests/programs tests/run tests/scenario tests/scenarios tests/scenarios.mk \
	tests/summary tests/twins tests/unhex tests/unit/skipped
EXTRA_DIST += tests/browser/all.js tests/browser/comparison.js tests/browser/figures.js \
	tests/browser/launch.js tests/browser/navigation.js tests/browser/package.json \
	tests/browser/latency.js tests/browser/quick.js tests/browser/search.js tests/browser/several.js \
	tests/browser/reader.js tests/browser/text.js tests/browser/timeline.js \
	tests/browser/speedscope.js tests/browser/timing.js tests/browser/waits.js

-include $(srcdir)/tests/scenarios.mk

TEST_EXTENSIONS = .scenario
SCENARIO_LOG_COMPILER = $(srcdir)/tests/scenario "$(stage)" "$(stage)/cache"
check_DATA = stage

if HAS_CMOCKA
check_PROGRAMS = tests/unit/formats tests/unit/phases tests/unit/slices tests/unit/tables \
	tests/unit/parse tests/unit/unwinder tests/unit/weights
check_PROGRAMS += tests/unit/cpu_modes tests/unit/latency
include tests/unit/tool.mk
TESTS = $(check_PROGRAMS)
LDADD = libruntime.la $(CMOCKA_LIBS)
tests_unit_formats_SOURCES = tests/unit/formats.c tests/unit/unit.h format/detail_read.c \
	format/gmon_out_read.c

# Without the rest of the runtime, whose signal functions would take the place of libc's.
tests_unit_unwinder_CFLAGS = $(AM_CFLAGS) -ffunction-sections
tests_unit_unwinder_LDFLAGS = -Wl,--gc-sections
tests_unit_unwinder_LDADD = $(CMOCKA_LIBS)
tests_unit_unwinder_SOURCES = tests/unit/unwinder.c base/os/dynamic.c base/os/loader.c base/os/peek.c base/os/seccomp_filter.c \
	base/os/sys.c base/process/stub_areas.c base/util/tally.c \
	base/util/vector.c profil/unwind/cfi.c profil/unwind/cursor.c profil/unwind/eh_frame.c \
	profil/unwind/expression.c profil/unwind/row_cache.c profil/unwind/unwind.c \
	profil/unwind/without_tables.c
if X86_64
tests_unit_unwinder_SOURCES += profil/unwind/x86_64/frame.c
else
tests_unit_unwinder_SOURCES += profil/unwind/aarch64/frame.c
endif
else
TESTS = tests/unit/skipped
endif

# Scenarios and benchmarks use an installed copy, as a user would.
stage = $(abs_builddir)/stage
stage: all
	@rm -rf "$(stage)"
	@$(MAKE) -s --no-print-directory install DESTDIR= prefix="$(stage)" exec_prefix="$(stage)" \
		bindir="$(stage)/bin" libdir="$(stage)/lib" includedir="$(stage)/include" \
		datarootdir="$(stage)/share" mandir="$(stage)/share/man" >stage.log 2>&1 || \
		{ cat stage.log; false; }
	@# gmon looks for the library where configure was told that it would be, such as lib64.
	@set -- "$(stage)/$(patsubst $(exec_prefix)/%,%,$(libdir))"; test -e "$$1" || \
		{ $(MKDIR_P) "$${1%/*}" && ln -s "$(stage)/lib" "$$1"; }
	@sed -i 's|^libdir=.*|libdir=$(stage)/lib|; s|^includedir=.*|includedir=$(stage)/include|' \
		"$(stage)/lib/pkgconfig/libgmon.pc"

check-local: check-TESTS
	@$(srcdir)/tests/summary $(TEST_LOGS)

stress:
	@$(MAKE) --no-print-directory check SCENARIOS=stress

# The unit tests, and scenarios that judge no sampled time and race with nothing.
quick_scenarios = counting/every_link counting/stub_is counting/key counting/own counting/nested \
	counting/cplusplus control/monstartup control/functions files/prefix files/pattern \
	files/links files/bad files/rate files/falls_back files/file_size harness/half \
	harness/failure harness/unexpected phases/parts promises release_0_1/stored \
	release_0_2/stored release_0_2/options source/includes source/lower source/every \
	times/a_fork_childs times/a_st times/a_wait times/the_log times/one_warning \
	tool_diff/verdicts tool_diff/gate tool_diff/markdown tool_diff/clones tool_diff/many \
	tool_figures/intervals tool_figures/cost tool_figures/sorting tool_input/bad \
	tool_input/impossible tool_input/another tool_input/bsd tool_parallel/spread \
	tool_parallel/threads tool_parallel/idle tool_parallel/mpi tool_sched tool_screen/only \
	tool_screen/a_wait tool_elapsed/a_serial
quick:
	@$(MAKE) --no-print-directory check SCENARIOS="$(quick_scenarios)"

# make twins WORKLOADS='git perl' MODES=wall runs only those.
twins: stage
	$(srcdir)/tests/twins/run "$(stage)" $(WORKLOADS)

clean-local:
	rm -rf "$(stage)" stage.log

.PHONY: quick stage stress twins
