libruntime_la_SOURCES += format/charge.h format/crc32.c format/crc32.h format/detail.h \
	format/detail_write.c format/gmon_out.h format/gmon_out_write.c format/ranks.h \
	format/detail_put.h format/sink.c format/sink.h
if TOOL
gmon_SOURCES += format/crc32.c format/detail_read.c format/detail_read.h \
	format/gmon_out_read.c format/gmon_out_read.h format/gmon_out_write.c format/sink.c
endif
libruntime_la_SOURCES += format/amounts.c format/amounts.h format/control.h format/leb128.h
if TOOL
gmon_SOURCES += format/amounts.c
endif
libruntime_la_SOURCES += format/parse.c format/parse.h format/run.h format/setting.c \
	format/setting.h
if TOOL
gmon_SOURCES += format/parse.c format/setting.c
endif
