page_scripts = tool/page/diff/changes.js tool/page/diff/comparison.js tool/page/diff/main.js \
	tool/page/model/clocks.js tool/page/model/code.js tool/page/model/data.js \
	tool/page/model/idle.js tool/page/model/lines.js tool/page/model/part.js \
	tool/page/model/profile.js tool/page/model/rivals.js tool/page/model/schedule.js \
	tool/page/model/doubts.js tool/page/model/kernel.js tool/page/model/latency.js \
	tool/page/profile/latency.js tool/page/timeline/calls.js tool/page/model/waits.js \
	tool/page/profile/waits.js \
	tool/page/model/summary.js \
	tool/page/profile/cells.js tool/page/profile/filters.js tool/page/profile/functions.js \
	tool/page/profile/main.js tool/page/profile/overview.js tool/page/profile/source.js \
	tool/page/profile/stacks.js tool/page/profile/threads.js \
	tool/page/stacks/flames.js tool/page/stacks/frames.js tool/page/stacks/hits.js \
	tool/page/stacks/tree.js \
	tool/page/timeline/describe.js tool/page/timeline/paint.js tool/page/timeline/section.js \
	tool/page/timeline/timeline.js tool/page/timeline/tracks.js \
	tool/page/ui/canvas.js tool/page/ui/controls.js tool/page/ui/dom.js tool/page/ui/format.js \
	tool/page/ui/header.js tool/page/ui/names.js tool/page/ui/panels.js tool/page/ui/store.js \
	tool/page/ui/table.js
page_files = tool/page/head.html tool/page/style.css $(page_scripts)
EXTRA_DIST += $(page_files) tool/page/tsconfig.json

if TOOL
gmon_SOURCES += tool/page/amounts.c tool/page/amounts.h tool/page/comparison.c \
	tool/page/document.c tool/page/document.h tool/page/embed.S tool/page/page.h \
	tool/page/profile.c tool/page/schedule.c tool/page/schedule.h tool/page/sites.c \
	tool/page/sites.h tool/page/latency.c tool/page/latency.h \
	tool/page/waits.c tool/page/waits.h
gmon_CCASFLAGS = -Wa,-I$(srcdir) -DPAGE_SCRIPTS='$(page_scripts)'

tool/page/gmon-embed.$(OBJEXT): $(page_files)
endif
