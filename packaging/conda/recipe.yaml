# From an unpacked release: rattler-build build -c conda-forge --recipe packaging/conda
package:
  name: libgmon
  version: "0.3"

source:
  - path: ../..
    use_gitignore: false
    target_directory: libgmon
  # For libiberty, which conda-forge does not have.
  - url: https://ftp.gnu.org/gnu/binutils/binutils-2.37.tar.xz
    sha256: 820d9724f020a3e69cb337893a0b63c2db161dadcb0e06fc11dc29eb1e84a32c
    target_directory: binutils

build:
  script:
    - mkdir iberty built
    - cd iberty
    - ../binutils/libiberty/configure --prefix="$SRC_DIR/iberty/installed" --enable-install-libiberty
    - make -j"$CPU_COUNT" install MULTIOSDIR=.
    - cd ../built
    - >-
      ../libgmon/configure --prefix="$PREFIX"
      CPPFLAGS="$CPPFLAGS -I$SRC_DIR/iberty/installed/include"
      LDFLAGS="$LDFLAGS -L$SRC_DIR/iberty/installed/lib"
    - make -j"$CPU_COUNT" install
  dynamic_linking:
    # The empty 32-bit library that gmon run preloads needs no search path.
    binary_relocation: [bin/gmon]

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  host:
    - elfutils
    - liblzma-devel
    - zlib
    - zstd
  # libdw.pc names these, but gmon does not link them.
  ignore_run_exports:
    by_name: [liblzma, zstd]

tests:
  - script:
      - gmon run -- sleep 0.1
      - gmon report

about:
  summary: Exact, threaded runtime for gcc -pg and gprof, and the gmon command
  license: MIT AND LGPL-2.0-or-later
  license_file: [libgmon/LICENSE, binutils/libiberty/COPYING.LIB]
