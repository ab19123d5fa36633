"""The decorators that compile the kernel with Numba, and the folder that keeps the machine code.

Numba's own cache notices edits to a function's own file only, and ignores the bounds-check flag.
Ours is a folder named by the hash of all kernel sources and the flags. It doesn't depend on where
the package is installed, so a machine compiles each version once.
"""

import functools
import os
import platform
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from llvmlite import ir
from numba import config
from numba.core import caching, codegen, compiler

from xcs.installation.version import source_hash
from xcs.kernel.compiler import parts
from xcs.kernel.compiler.passes import KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Without reference counting (`_nrt`) a step is twice as fast. `fastmath` stays off, so that results
# don't depend on the processor's vector width.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORTED = ("settings/*.py", "encoding/*.py")
_BYTE = ir.IntType(8)
# The instructions that Numba may use.
FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES


@functools.cache
def cache_folder() -> Path:
    """Where this version's machine code is kept: a temporary folder if no other can be written."""
    version = "-".join(
        [
            source_hash("kernel/**/*.py", "parameters.py", *_IMPORTED),
            f"numba{numba.__version__}",
            f"py{sys.version_info.major}{sys.version_info.minor}",
            "checked" if config.BOUNDSCHECK else "unchecked",
        ]
    )
    root = os.environ.get("XCSLAB_CACHE_DIR") or platformdirs.user_cache_dir("xcslab")
    folder = Path(root, "kernel", version).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        print(f"Compiled code can't be kept ({error}): set XCSLAB_CACHE_DIR.", file=sys.stderr)
        folder = Path(tempfile.mkdtemp(prefix="xcslab-"), "kernel", version)
        folder.mkdir(parents=True)
    return folder


def mark_name(part: str) -> str:
    """The cache has a file of this name once a part is compiled for this kind of processor.

    A cluster's nodes may share the folder, and Numba keeps code for each name and set of features.
    """
    name = config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = zlib.crc32(FEATURES.encode())
    return f"{platform.machine()}-{name}-{features:08x}-{part}.done"


class Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(cache_folder())

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "Locator":
        return cls(py_func, py_file)


class _Saved(compiler.CompileResult):  # type: ignore[misc]
    def _find_referenced_environments(self) -> list[Any]:
        """The kernel uses no Python objects, and loading these would import much of Numba."""
        return []


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Quicker to load than Numba's, at the price that compiled code can't call what it holds."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile.
        return _unlinkable(self._load_overload(signature, context))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Beside the machine code, Numba keeps all of its intermediate form. The names are enough.
        whole = compiled.library._final_module
        names = ir.Module()
        for symbol in (*whole.functions, *whole.global_variables):
            if not symbol.is_declaration and symbol.name.startswith("_ZN"):
                ir.GlobalVariable(names, _BYTE, symbol.name).initializer = _BYTE(0)
        compiled.library._shared_module = llvmlite.binding.parse_assembly(str(names))
        super().save_overload(signature, _Saved(*compiled))
        _unlinkable(compiled)


def _unlinkable(compiled: Any) -> Any:
    def refuse() -> None:
        raise TypeError(f"Only Python can call the entry {compiled.fndesc.qualname}")

    if compiled:
        compiled.library._get_module_for_linking = refuse
    return compiled


def jit(function: F) -> F:
    """Compile a part of the kernel into whatever compiled code calls it.

    It is inlined wherever its caller is, and elsewhere if LLVM thinks that worth while.
    """
    parts.register(function, None, pipeline_class=parts.PartCompiler, **_OPTIONS)
    return function


def inline(function: F) -> F:
    """Like `jit`, for a part that is too small or too hot to be worth a call."""
    parts.register(function, True, pipeline_class=parts.PartCompiler, **_OPTIONS)
    return function


def apart(function: F) -> F:
    """Like `jit`, for a large part that is seldom called, or only by some learners.

    It stays a function of its own, which keeps compiling quick and the usual step's code short.
    """
    parts.register(function, False, pipeline_class=parts.ApartCompiler, **_OPTIONS)
    return function


def entry(function: F, **options: Any) -> F:
    """Compile a function that Python calls. It is cached, with all that it calls."""
    options |= _OPTIONS
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **options)(function)
    usual = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{Locator.__name__}"
    try:
        compiled._cache = _Cache(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = usual
    return cast(F, compiled)
