# rpmbuild -tb libgmon-VERSION.tar.gz

# --with zydis gives gmon run --count on ordinary x86-64 binaries.  RHEL itself has no Zydis.
%bcond_with zydis

# gmon run preloads links to the library, and for 32-bit programs an empty one of another CPU.
%global __provides_exclude_from ^%{_libdir}/gmon/
%global __requires_exclude_from ^%{_libdir}/gmon/

Name:           libgmon
Version:        0.3
Release:        1%{?dist}
Summary:        Exact, threaded runtime for gcc -pg
License:        MIT
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc >= 8
BuildRequires:  make
BuildRequires:  binutils-devel
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(zlib)
%if %{with zydis}
BuildRequires:  zydis-devel >= 4
%endif

%description
libgmon replaces glibc's profiling runtime. It counts every call and samples
every thread, and writes a standard gmon.out for gprof however the program
ends.

%package devel
Summary:        Files for linking with libgmon
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
This package has what -lgmon needs: the linker script, the static library,
the header, and files for pkg-config and CMake.

%package -n gmon
Summary:        Profiler for threaded programs that needs no privileges
# It holds libiberty.
License:        MIT AND LGPL-2.0-or-later
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       binutils

%description -n gmon
The gmon command runs a program under libgmon, and reports its calls, call
stacks, threads and scheduling. It also merges and exports profiles.

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/%{name} %{!?with_zydis:ac_cv_lib_Zydis_ZydisDecoderDecodeFull=no}
%make_build

%install
%make_install

%check
# The other scenarios need privileges, tools and an idle machine.
make check SCENARIOS="counting/many_arcs tool_run/says promises/exported"

%post -p /sbin/ldconfig
%postun -p /sbin/ldconfig

%files
%license LICENSE
%{_libdir}/libgmon.so.0*

%files devel
%{_docdir}/%{name}/
%{_includedir}/libgmon.h
%{_libdir}/cmake/libgmon/
%{_libdir}/libgmon.so
%{_libdir}/libgmon*.a
%{_libdir}/pkgconfig/libgmon.pc
%{_mandir}/man[37]/*

%files -n gmon
%{_bindir}/gmon
%{_datadir}/bash-completion/completions/gmon
%{_libdir}/gmon/
%{_mandir}/man[15]/*
