# The tool's unit tests link the command's own objects, from an archive.
if TOOL
check_PROGRAMS += tests/unit/tool_names tests/unit/tool_ranges tests/unit/tool_statistics
check_PROGRAMS += tests/unit/tool_attach tests/unit/tool_lists tests/unit/tool_noise
check_LIBRARIES = tests/unit/libcommand.a
tests_unit_libcommand_a_SOURCES = tests/unit/refusal.h
tests_unit_libcommand_a_LIBADD = $(gmon_OBJECTS)
tests_unit_libcommand_a_DEPENDENCIES = $(gmon_OBJECTS)
tests_unit_tool_attach_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
tests_unit_tool_lists_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
tests_unit_tool_names_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
tests_unit_tool_noise_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
tests_unit_tool_ranges_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
tests_unit_tool_statistics_LDADD = tests/unit/libcommand.a $(gmon_LDADD) $(CMOCKA_LIBS)
endif
