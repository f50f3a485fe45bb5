dist_man_MANS = doc/libgmon.3 doc/libgmon.7 doc/gmon-detail.5
if TOOL
dist_man_MANS += doc/gmon-compare.1 doc/gmon-latency.1
dist_man_MANS += doc/gmon-waits.1
dist_man_MANS += doc/gmon-annotate.1 doc/gmon-attach.1 \
	doc/gmon-ctl.1 doc/gmon-diff.1 doc/gmon-doctor.1 \
	doc/gmon-dump.1 doc/gmon-export.1 doc/gmon-gprof.1 doc/gmon-merge.1 doc/gmon-pack.1 \
	doc/gmon-plan.1 doc/gmon-report.1 doc/gmon-run.1 doc/gmon-sched.1 doc/gmon-split.1 \
	doc/gmon-threads.1 doc/gmon-top.1 doc/gmon.1
endif

# They keep the source's layout, so that their links hold.
nobase_dist_doc_DATA = README.md doc/differences.md doc/index.md doc/install.md doc/page.png \
	doc/performance.md doc/preemption.md doc/recipes.md doc/slow-calls.md doc/tutorial.md \
	doc/without-pg.md doc/design/attaching.md doc/design/counting.md doc/design/figures.md \
	doc/design/internals.md doc/design/latency.md doc/design/page.md doc/design/phases.md \
	doc/design/releases.md doc/design/sampling.md doc/design/scheduling.md \
	doc/design/timed-functions.md doc/design/waits.md doc/design/wrappers.md $(dist_man_MANS) \
	examples/CMakeLists.txt examples/Makefile examples/periodic.c examples/threads.c
