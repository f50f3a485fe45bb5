/* The stub that -lgmon links into a shared library.  It comes first in the archive. */
#define STUB_IS_IN_LIBRARY
#include "stub.S"
