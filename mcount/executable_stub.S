/*
 * The stub that -lgmon links into an executable.  It also defines __monstartup, which gcrt1.o asks
 * for: that brings it in, even when LTO has not yet emitted any call of the hook.
 */
#define STUB_IS_IN_EXECUTABLE
#include "stub.S"
