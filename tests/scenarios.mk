# The part of the tests' rules that needs GNU make, and that automake must not read.

# Found afresh in every run, so that a new scenario needs no entry anywhere.
# make check SCENARIOS='counting sched/trace' runs only those, and the unit tests.
TESTS += $(patsubst %,tests/%.scenario,$(shell $(srcdir)/tests/list $(SCENARIOS)))

# A scenario is a function and no file, so there is nothing to make.
tests/%.scenario: ;

# Under `make check`, tests/summary has the last word, on failure too.
ifneq ($(filter check-local,$(MAKECMDGOALS)),)
.IGNORE: check-TESTS
endif
