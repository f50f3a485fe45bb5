# pkg-config adds all that is needed: -pg, the header's directory and the library.
CFLAGS = -O2 -g -pthread $(shell pkg-config --cflags libgmon)
LDLIBS = $(shell pkg-config --libs libgmon)

all: threads periodic
