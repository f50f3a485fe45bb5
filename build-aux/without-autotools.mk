# Builds the shared runtime alone, in ./stage, for a checkout that has no configure script and no
# autotools to make one.  ./quickstart uses it: make -f .../without-autotools.mk srcdir=...
cpu := $(shell uname -m)
VPATH = $(srcdir)
CFLAGS = -O2 -g
CPPFLAGS = -D_GNU_SOURCE $(addprefix -I$(srcdir)/,. base/os/$(cpu) mcount/$(cpu) profil/unwind/$(cpu))

all: stage/lib/libgmon.so.0 stage/lib/libgmon_nonshared.a
	mkdir -p stage/include
	cp $(srcdir)/libgmon/libgmon.h stage/include
	cp $(srcdir)/libgmon/link-script.ld stage/lib/libgmon.so

# automake's lists of files, with its conditions written as make's.
sources.mk: $(shell grep -rlE --include=local.mk '^lib(runtime|gmon)_' $(srcdir))
	sed -e 's/^if X86_64/ifeq ($$(cpu),x86_64)/; s/^if !X86_64/ifneq ($$(cpu),x86_64)/' \
		-e 's/^if /ifdef /; /^include /d' $^ >$@
-include sources.mk

objects = $(addsuffix .o,$(basename $(filter %.c %.S,$1)))
libgmon_la_OBJECTS = $(call objects,$(libruntime_la_SOURCES) $(libgmon_la_SOURCES))
libgmon_nonshared_a_OBJECTS = $(call objects,$(libgmon_nonshared_a_SOURCES))
include $(srcdir)/build-aux/runtime-flags.mk

compile = mkdir -p $(@D) && $(CC) $(CPPFLAGS) $(CFLAGS) -std=gnu11 -fPIC -c $< -o $@
%.o: %.c ; $(compile)
%.o: %.S ; $(compile)

stage/lib/libgmon.so.0: $(libgmon_la_OBJECTS)
	mkdir -p $(@D)
	{ echo '{ global:' && sed 's/$$/;/' $(srcdir)/libgmon/exports.sym && echo 'local: *; };'; } >exports.map
	$(CC) -shared -o $@ $^ -Wl,-soname,$(@F),--version-script,exports.map,-z,now,-z,nodelete \
		-Wl,--no-as-needed -lpthread -ldl -lrt -lanl

stage/lib/libgmon_nonshared.a: $(libgmon_nonshared_a_OBJECTS)
	mkdir -p $(@D)
	$(AR) crs $@ $^
