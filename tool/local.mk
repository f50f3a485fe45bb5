if TOOL
bin_PROGRAMS = gmon
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = tool/completion/gmon

gmon_CPPFLAGS = $(AM_CPPFLAGS) $(TOOL_CFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"'
gmon_CFLAGS = $(AM_CFLAGS) -include $(srcdir)/tool/util/old_libc.h
gmon_LDFLAGS = $(TOOL_LDFLAGS)
gmon_LDADD = $(TOOL_LIBS) -lm -lpthread
gmon_SOURCES = format/detail_write.c
gmon_SOURCES += tool/util/clock.h tool/util/command.c tool/util/command.h tool/util/duration.c \
	tool/util/duration.h tool/util/escape.c tool/util/escape.h tool/util/file.c tool/util/file.h \
	tool/util/home.c tool/util/home.h tool/util/index.c tool/util/index.h tool/util/json.c \
	tool/util/json.h tool/util/list.c tool/util/list.h tool/util/memory.c tool/util/memory.h \
	tool/util/old_libc.c tool/util/old_libc.h tool/util/output.c tool/util/output.h \
	tool/util/parallel.c tool/util/parallel.h \
	tool/util/pool.c tool/util/pool.h tool/util/say.c tool/util/say.h tool/util/text.h \
	tool/util/warnings.c tool/util/warnings.h
gmon_SOURCES += tool/elf/binary.c tool/elf/binary.h tool/elf/demangle.c tool/elf/demangle.h \
	tool/elf/demangle_limits.c tool/elf/demangle_limits.h tool/elf/disassemble.c \
	tool/elf/disassemble.h tool/elf/gaps.c tool/elf/gaps.h tool/elf/kept.c tool/elf/kept.h \
	tool/elf/line_table.c tool/elf/line_table.h tool/elf/machine.c tool/elf/machine.h \
	tool/elf/perf_map.c tool/elf/perf_map.h tool/elf/places.c tool/elf/places.h tool/elf/saved.h \
	tool/elf/saved_read.c tool/elf/saved_write.c tool/elf/section.c tool/elf/section.h \
	tool/elf/section_walk.h tool/elf/shorten.c tool/elf/shorten.h tool/elf/source.c \
	tool/elf/source.h tool/elf/source_tables.h tool/elf/source_text.c tool/elf/source_text.h \
	tool/elf/split.c tool/elf/split.h tool/elf/symbols.c tool/elf/symbols.h \
	tool/elf/go_table.c tool/elf/go_table.h tool/elf/unit.c tool/elf/unit.h
gmon_SOURCES += tool/doctor/advice.c tool/doctor/advice.h tool/doctor/traits.c \
	tool/doctor/traits.h
gmon_SOURCES += tool/model/input_runs.c tool/model/input_runs.h
gmon_SOURCES += tool/elf/inlined.c tool/elf/inlined.h tool/model/timed_names.c \
	tool/model/timed_names.h
gmon_SOURCES += tool/model/coverage.c tool/model/coverage.h tool/model/display.c \
	tool/model/display.h tool/model/imports.c tool/model/imports.h \
	tool/model/input.c tool/model/input.h tool/model/input_expand.c \
	tool/model/match.c tool/model/match.h tool/model/module.c tool/model/module.h \
	tool/model/naming.c tool/model/naming.h tool/model/profile.c tool/model/profile.h \
	tool/model/own_code.c tool/model/own_code.h tool/model/tally.h \
	tool/model/range.c tool/model/range.h tool/model/range_bounds.c tool/model/range_bounds.h \
	tool/model/run_record.c tool/model/run_record.h tool/model/selection.c tool/model/selection.h \
	tool/model/spells.c tool/model/spells.h tool/model/thread_times.c tool/model/thread_times.h \
	tool/model/wakeups.c tool/model/wakeups.h
gmon_SOURCES += tool/load/check_runs.c tool/load/check_runs.h tool/load/counters.c \
	tool/load/counters.h tool/load/load.c tool/load/load.h tool/load/load_amounts.c \
	tool/load/load_amounts.h tool/load/load_detail.c tool/load/load_detail.h \
	tool/load/load_gmon_out.c tool/load/load_gmon_out.h tool/load/load_imports.c \
	tool/load/load_imports.h tool/load/loader.c tool/load/loader.h \
	tool/load/program_fit.c tool/load/program_fit.h tool/load/version_1.c tool/load/version_1.h
gmon_SOURCES += tool/figures/endings.c tool/figures/endings.h
gmon_SOURCES += tool/figures/kernel_time.c tool/figures/kernel_time.h
gmon_SOURCES += tool/figures/explain.c tool/figures/explain.h tool/figures/gmon_out_builder.c \
	tool/figures/gmon_out_builder.h tool/figures/inherited.c tool/figures/inherited.h \
	tool/figures/interval.c tool/figures/interval.h tool/figures/jumps.c tool/figures/jumps.h \
	tool/figures/parts.c tool/figures/parts.h tool/figures/spinning.c tool/figures/spinning.h \
	tool/figures/summary.c tool/figures/summary.h tool/figures/summary_doubts.c \
	tool/figures/summary_doubts.h tool/figures/sums.h tool/figures/table.c tool/figures/table.h \
	tool/figures/call_sites.c tool/figures/call_sites.h tool/figures/suspects.c \
	tool/figures/suspects.h tool/figures/tail_calls.c tool/figures/tail_calls.h tool/figures/unprofiled.c \
	tool/figures/unprofiled.h tool/figures/unreliable.c tool/figures/unreliable.h
gmon_SOURCES += tool/run/child.c tool/run/counting.c tool/run/directory.c tool/run/outcome.c \
	tool/run/preload.c tool/run/proc.c tool/run/proc.h tool/run/run.h tool/run/save_names.c \
	tool/run/save_names.h tool/run/search.c tool/run/tree.c tool/run/tree.h tool/run/witness.c \
	tool/run/witness.h tool/run/keeper.c tool/run/keeper.h
gmon_SOURCES += tool/figures/concurrency.c tool/figures/concurrency.h tool/figures/elapsed.c \
	tool/figures/elapsed.h tool/figures/interpreter_lock.c tool/figures/interpreter_lock.h \
	tool/figures/thread_work.c tool/figures/thread_work.h \
	tool/figures/bins.h tool/report/scaling.c
gmon_SOURCES += tool/report/fit.c tool/report/fit.h tool/report/heading.c tool/report/hot_path.c \
	tool/report/hot_path.h tool/report/notes.c tool/report/screen.c tool/report/screen_rows.c
gmon_SOURCES += tool/report/cells.c tool/report/graph.c tool/report/grid.c \
	tool/report/grid.h tool/report/groups.c tool/report/groups.h tool/report/idle.c \
	tool/report/idle.h tool/report/json.c tool/report/quality.c tool/report/report.h \
	tool/report/spread.c tool/report/spread.h tool/report/sum.c tool/report/text.c
gmon_SOURCES += tool/diff/kernel_change.c tool/diff/kernel_change.h
gmon_SOURCES += tool/diff/percentiles.c tool/diff/percentile_words.c
gmon_SOURCES += tool/diff/imports.c tool/diff/imports.h
gmon_SOURCES += tool/diff/causes.c tool/diff/checks.c tool/diff/choose.c tool/diff/gate.c \
	tool/diff/gate_words.c tool/diff/operands.c
gmon_SOURCES += tool/diff/diff.h tool/diff/json.c tool/diff/judge.c tool/diff/load.c \
	tool/diff/match.c tool/diff/noise.c tool/diff/noise.h tool/diff/text.c \
	tool/diff/words.c tool/diff/words.h
gmon_SOURCES += tool/control/listeners.c tool/control/listeners.h tool/control/live.c \
	tool/control/live.h tool/control/live_print.c tool/control/requests.c \
	tool/control/requests.h tool/control/screen.c tool/control/screen.h tool/control/wake.c \
	tool/control/wake.h
gmon_SOURCES += tool/sched/findings.c tool/sched/findings.h tool/sched/json.c \
	tool/sched/print.h tool/sched/rivals.c tool/sched/text.c tool/sched/timeline.c \
	tool/sched/timeline.h tool/sched/words.c tool/sched/words.h
gmon_SOURCES += tool/commands/latency.c tool/latency/callees.c tool/latency/causes.c \
	tool/latency/json.c tool/latency/latency.c tool/latency/latency.h tool/latency/text.c \
	tool/latency/words.c tool/load/load_timed.c tool/load/load_timed.h
gmon_SOURCES += tool/export/callgrind.c tool/export/export.h tool/export/firefox.c \
	tool/export/firefox_meta.c tool/export/firefox_meta.h tool/export/firefox_tables.c \
	tool/export/firefox_tables.h tool/export/folded.c tool/export/pprof.c tool/export/trace.c
gmon_SOURCES += tool/annotate/arrange.c tool/annotate/json.c tool/annotate/listing.c \
	tool/annotate/listing.h tool/annotate/text.c
gmon_SOURCES += tool/commands/compare.c tool/commands/diff.h
gmon_SOURCES += tool/commands/annotate.c tool/commands/commands.h tool/commands/ctl.c \
	tool/commands/diff.c tool/commands/doctor.c tool/commands/dump.c tool/commands/export.c \
	tool/commands/gprof.c tool/commands/main.c tool/commands/merge.c tool/commands/pack.c \
	tool/commands/plan.c tool/commands/report.c tool/commands/run.c tool/commands/sched.c \
	tool/commands/split.c tool/commands/threads.c tool/commands/top.c
include tool/attach/local.mk
include tool/patch/local.mk
include tool/run/local.mk
include tool/waits/local.mk
endif
include tool/page/local.mk
