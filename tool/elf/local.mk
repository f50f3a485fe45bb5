gmon_SOURCES += tool/elf/binary.c tool/elf/binary.h tool/elf/demangle.c tool/elf/demangle.h \
	tool/elf/machine.c tool/elf/machine.h tool/elf/perf_map.c tool/elf/perf_map.h \
	tool/elf/saved.h tool/elf/saved_read.c tool/elf/saved_write.c \
	tool/elf/shorten.c tool/elf/shorten.h \
	tool/elf/source.c tool/elf/source.h tool/elf/source_text.c tool/elf/source_text.h \
	tool/elf/symbols.c tool/elf/symbols.h
gmon_SOURCES += tool/elf/disassemble.c tool/elf/disassemble.h

dist_man_MANS += doc/gmon-pack.1
