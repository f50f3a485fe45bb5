dist_man_MANS = doc/libgmon.3 doc/libgmon.7 doc/gmon-detail.5
if TOOL
dist_man_MANS += doc/gmon.1 doc/gmon-diff.1 doc/gmon-plan.1 doc/gmon-report.1 doc/gmon-sched.1 doc/gmon-threads.1
endif

dist_doc_DATA = doc/install.md README.md doc/counting.md doc/differences.md doc/internals.md doc/performance.md doc/recipes.md \
	doc/page.md doc/phases.md doc/scheduling.md doc/tutorial.md
EXTRA_DIST += doc/page.png
