"""The folder that keeps the machine code, with a file for each function and kind of processor.

Numba's own cache notices edits to a function's own file only, ignores the bounds-check flag, and
fails on a damaged file. Our folder is named by the hash of all kernel sources and the flags. That
doesn't depend on where the package is installed, so a machine compiles each version once.
"""

import functools
import inspect
import os
import pickle
import sys
import tempfile
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import platformdirs
from llvmlite import ir
from numba import config
from numba.core import caching, compiler, serialize

from xcs.installation.version import source_hash
from xcs.kernel.compiler import processor

_IMPORTED = ("settings/*.py", "encoding/*.py")
_BYTE = ir.IntType(8)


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


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def file_name(name: str) -> str:
    """That of a function's machine code. A cluster's nodes may differ, and share the folder."""
    return f"{name}-{processor.KIND}.code"


class Cache(caching.NullCache):  # type: ignore[misc]
    """Quicker to load than Numba's, at the price that compiled code can't call what it holds."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not (saved := self._read().get(self._key(signature))):
            return None
        return _unlinkable(compiler.CompileResult._rebuild(context, *saved, referenced_envs=()))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{name_of(self._function)} holds an address, or a large global array")
        compiled.library._shared_module = _only_names(compiled.library._final_module)
        # Its parts use no Python objects, and loading their environments would be slow.
        *saved, _environments = compiled._reduce()
        self._write(self._read() | {self._key(signature): saved})
        _unlinkable(compiled)

    def _key(self, signature: Any) -> tuple[Any, int]:
        """The folder's name misses an edit to a file outside the kernel, such as a test's."""
        return signature, zlib.crc32(Path(inspect.getfile(self._function)).read_bytes())

    @property
    def _file(self) -> Path:
        return cache_folder() / file_name(name_of(self._function))

    def _read(self) -> dict[Any, Any]:
        try:
            return dict(pickle.loads(zlib.decompress(self._file.read_bytes())))
        except (OSError, zlib.error):  # zlib has a checksum
            return {}

    def _write(self, overloads: dict[Any, Any]) -> None:
        partial = self._file.with_suffix(f".{uuid.uuid4().hex}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(zlib.compress(serialize.dumps(overloads)))
        partial.replace(self._file)


def _only_names(module: Any) -> Any:
    """Beside the machine code, Numba keeps all of its intermediate form. The names are enough."""
    names = ir.Module()
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name.startswith("_ZN"):
            ir.GlobalVariable(names, _BYTE, symbol.name).initializer = _BYTE(0)
    return llvmlite.binding.parse_assembly(str(names))


def _unlinkable(compiled: Any) -> Any:
    def refuse() -> None:
        raise TypeError(f"Only Python can call the entry {compiled.fndesc.qualname}")

    compiled.library._get_module_for_linking = refuse
    return compiled
