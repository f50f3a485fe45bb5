"""Spack's recipe.  It takes the release tarball from the current directory."""

import os
from typing import List

from spack.package import AutotoolsPackage, conflicts, depends_on, variant, version


class Libgmon(AutotoolsPackage):
    """An exact, threaded runtime for gcc -pg and gprof, and the gmon command."""

    url = f"file://{os.getcwd()}/libgmon-0.3.tar.gz"
    manual_download = True

    version("0.3")

    variant("tool", default=True, description="Build the gmon command")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build", when="+tool")
    depends_on("elfutils", when="+tool")
    depends_on("libiberty+pic", when="+tool")
    depends_on("zlib-api", when="+tool")

    conflicts("%gcc@:7", msg="libgmon needs gcc 8 or later")
    conflicts("platform=darwin", msg="libgmon needs Linux with glibc")

    def configure_args(self) -> List[str]:
        return self.enable_or_disable("tool")
