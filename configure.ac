AC_INIT([libgmon], [0.3])
AC_CONFIG_SRCDIR([libgmon/libgmon.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE([$host_cpu-$host_os],
  [x86_64-linux-gnu | aarch64-linux-gnu], [cpu=$host_cpu],
  [AC_MSG_ERROR([libgmon needs Linux with glibc on x86-64 or aarch64; this is $host])])
AC_SUBST([cpu])
AM_CONDITIONAL([X86_64], [test "$cpu" = x86_64])

AC_PROG_CC
AM_PROG_AS
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy is missing; it comes with binutils])])
LT_INIT([disable-static])
AS_IF([test "$enable_shared" = no || test "$enable_static" = yes],
  [AC_MSG_NOTICE([the shared and the static library are both always built])
   enable_shared=yes enable_static=no])

AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <features.h>
#if !defined __GLIBC__ || __SIZEOF_POINTER__ != 8
#error unsupported
#endif]])],
  [], [AC_MSG_ERROR([libgmon needs glibc and a 64-bit target; $CC builds for something else])])
AC_DEFUN([IF_GLIBC_IS_BEFORE], [AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <features.h>
#if __GLIBC_PREREQ(2, $1)
#error it is not
#endif]])], [$2], [$3])])
IF_GLIBC_IS_BEFORE([17], [AC_MSG_ERROR([libgmon needs glibc 2.17 or later])])
IF_GLIBC_IS_BEFORE([34], [is_libc_split=yes], [is_libc_split=no])
AM_CONDITIONAL([SPLIT_LIBC], [test "$is_libc_split" = yes])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#if !defined __clang__ && __GNUC__ < 8
#error too old
#endif]])], [], [AC_MSG_ERROR([libgmon needs gcc 8 or later, or clang; name one with CC=])])

dnl Only the tool and the unit tests need it.
PKG_PROG_PKG_CONFIG([], [:])
PKG_INSTALLDIR
AC_ARG_ENABLE([tool],
  [AS_HELP_STRING([--disable-tool], [build without the gmon command, and so without elfutils])])
AS_IF([test "$enable_tool" != no],
  [PKG_CHECK_MODULES([TOOL], [libdw libelf zlib], [],
     [AC_MSG_ERROR([the gmon command needs elfutils and zlib (Debian: libdw-dev zlib1g-dev; RHEL: elfutils-devel);
or configure with --disable-tool])])
   AC_CHECK_LIB([iberty], [rust_demangle], [TOOL_LIBS="$TOOL_LIBS -liberty"],
     [AC_MSG_ERROR([the gmon command needs libiberty (Debian: libiberty-dev; RHEL: binutils-devel);
or configure with --disable-tool])])
   AS_IF([test "$cpu" = x86_64],
     [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [TOOL_LIBS="$TOOL_LIBS -lZydis" has_zydis=yes],
       [AC_MSG_WARN([without Zydis 4 (Debian: libzydis-dev), gmon run --count needs a build with NOPs])])])])
AM_CONDITIONAL([ZYDIS], [test "$has_zydis" = yes])
AM_CONDITIONAL([TOOL], [test "$enable_tool" != no])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [has_cmocka=yes], [has_cmocka=no])
AM_CONDITIONAL([HAS_CMOCKA], [test "$has_cmocka" = yes])

AC_CONFIG_FILES([Makefile libgmon/libgmon.pc])
AC_OUTPUT
