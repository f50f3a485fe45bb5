if TOOL
bin_PROGRAMS = gmon
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = tool/completion/gmon

gmon_CPPFLAGS = $(AM_CPPFLAGS) $(TOOL_CFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"'
gmon_CFLAGS = $(AM_CFLAGS) -include $(srcdir)/tool/util/old_libc.h
gmon_LDFLAGS = $(TOOL_LDFLAGS)
gmon_LDADD = $(TOOL_LIBS) -lm
gmon_SOURCES = tool/commands/commands.h
include tool/util/local.mk
include tool/elf/local.mk
include tool/model/local.mk
include tool/patch/local.mk
include tool/run/local.mk
include tool/control/local.mk
include tool/report/local.mk
include tool/sched/local.mk
include tool/export/local.mk
endif
include tool/page/local.mk
