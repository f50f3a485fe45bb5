page_files = tool/page/body.html tool/page/flames.js tool/page/head.html tool/page/main.js \
	tool/page/model.js tool/page/style.css tool/page/table.js tool/page/timeline.js
EXTRA_DIST += $(page_files)

if TOOL
bin_PROGRAMS = gmon
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = tool/completion/gmon

gmon_CPPFLAGS = $(AM_CPPFLAGS) $(TOOL_CFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"'
gmon_CCASFLAGS = -Wa,-I$(srcdir)
gmon_LDADD = $(TOOL_LIBS) -lm
gmon_SOURCES = tool/main.c \
	tool/binary.c tool/binary.h tool/command.c tool/command.h tool/dump.c tool/escape.c \
	tool/escape.h tool/explain.c tool/explain.h tool/export.c tool/export.h \
	tool/export_callgrind.c tool/export_folded.c tool/export_html.c tool/export_pprof.c \
	tool/export_trace.c tool/gprof.c tool/index.c tool/index.h tool/input.c tool/input.h \
	tool/json.c tool/json.h tool/list.c tool/list.h tool/load.c tool/load.h tool/load_detail.c \
	tool/load_gmon_out.c tool/machine.c tool/machine.h tool/merge.c tool/output.c \
	tool/output.h tool/profile.c tool/profile.h tool/report.c tool/report.h tool/report_diff.c \
	tool/report_json.c tool/report_text.c tool/run.c tool/run.h tool/run_child.c \
	tool/run_directory.c tool/run_outcome.c tool/run_preload.c tool/say.c tool/say.h \
	tool/sched.c tool/sched.h tool/sched_find.c tool/sched_json.c tool/sched_text.c \
	tool/sched_words.c tool/schedule.c tool/schedule.h tool/schedule_share.c tool/selection.c \
	tool/selection.h tool/split.c tool/summary.c tool/summary.h tool/symbols.c tool/symbols.h \
	tool/table.c tool/table.h tool/tail_calls.c tool/tail_calls.h tool/threads.c tool/totals.c \
	tool/totals.h tool/page/embed.S format/crc32.c format/detail_read.c format/detail_read.h \
	format/gmon_out_read.c format/gmon_out_read.h format/gmon_out_write.c format/ranks.h \
	format/sink.c

tool/page/gmon-embed.$(OBJEXT): $(page_files)
endif
