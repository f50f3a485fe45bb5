gmon_SOURCES += tool/elf/binary.c tool/elf/binary.h tool/elf/machine.c tool/elf/machine.h \
	tool/elf/symbols.c tool/elf/symbols.h
