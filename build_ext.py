"""Builds the C kernel with cffi.

``pip install`` runs `BuildKernel`. ``python build_ext.py`` builds in place, inside the package.
"""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from cffi import FFI
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

MODULE = "perceptron_ref._kernel"
SOURCES = Path("csrc")

# These come after the user's CFLAGS and so overrule them.
GNU_FLAGS = [
    *("-O3", "-fno-fast-math", "-fno-associative-math", "-fno-reciprocal-math", "-fsigned-zeros"),
    *("-ffp-contract=off", "-fvisibility=hidden"),
    # Neither errno nor the exception flags are read, and keeping them would block vectorisation.
    *("-fno-math-errno", "-fno-trapping-math"),
]
# Otherwise fast-math adds start-up code that flushes subnormals to zero in the whole process.
GNU_LINK_FLAGS = ["-O3", "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-contract=off"]
MSVC_FLAGS = ["/O2", "/std:c11", "/fp:strict"]


def write_bindings(path: Path) -> None:
    """Write the C file through which Python calls the functions of the interface headers."""
    headers = sorted(SOURCES.glob("perceptron*.h"))
    lines = "".join(header.read_text(encoding="utf-8") for header in headers).splitlines()
    ffi = FFI()
    ffi.cdef("\n".join(line for line in lines if not line.startswith("#")))
    ffi.set_source(MODULE, "".join(f'#include "{header.name}"\n' for header in headers))
    path.parent.mkdir(parents=True, exist_ok=True)
    ffi.emit_c_code(str(path))


class BuildKernel(build_ext):
    """Adds the bindings, and the flags that keep the arithmetic exact."""

    def build_extension(self, ext: Extension) -> None:
        bindings = Path(self.build_temp, "bindings.c")
        write_bindings(bindings)
        ext.sources = [*sorted(map(str, SOURCES.glob("*.c"))), str(bindings)]
        ext.depends = sorted(map(str, SOURCES.rglob("*.h")))
        ext.include_dirs = [str(SOURCES)]
        if self.compiler.compiler_type == "msvc":
            ext.extra_compile_args = MSVC_FLAGS
        else:
            ext.extra_compile_args = GNU_FLAGS
            ext.extra_link_args = GNU_LINK_FLAGS
            ext.libraries = ["m"]
        super().build_extension(ext)


def build_in_place() -> None:
    extension = Extension(MODULE, [], py_limited_api=True)
    command = BuildKernel(Distribution({"ext_modules": [extension]}))
    with tempfile.TemporaryDirectory() as scratch:
        command.build_lib, command.build_temp, command.force = ".", scratch, True
        command.ensure_finalized()
        command.run()
    print(f"Built {command.get_ext_fullpath(MODULE)}")


if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parent)
    build_in_place()
