# File by file: as a prerequisite of dist, "bench" would be the target that runs them.
EXTRA_DIST += bench/hook.c bench/lib.sh bench/measure.c bench/run bench/sections \
	bench/synthesize.c bench/work

bench: stage
	$(srcdir)/bench/run "$(stage)" $(SECTIONS)

.PHONY: bench
