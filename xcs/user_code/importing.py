"""Runs a user's source, and serves its imports of its neighbours from the sources that it carries.

The neighbours never enter `sys.modules` under their own names. So two versions of `helpers.py` can
be in use at once, and neither meets a `helpers` that the calling program has imported.
"""

import builtins
import contextlib
import functools
import hashlib
import importlib.util
import io
import linecache
import sys
import types
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from xcs.user_code import observing

MAIN = ""
_compiled = functools.cache(compile)  # since each trial runs the source anew


def module_name(path: str) -> str:
    """`lib.util` for `lib/util.py`, and `lib` for `lib/__init__.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def package_of(path: str) -> str:
    """What a relative import in this file is relative to."""
    return path.rpartition("/")[0].replace("/", ".")


def _flush(file: io.IOBase) -> None:
    with contextlib.suppress(ValueError):  # if it is closed already
        file.flush()


class Importer:
    """The modules of one piece of code. Each is made when it is first imported."""

    def __init__(self, file: str, source: str, neighbours: Mapping[str, str]) -> None:
        self.modules: dict[str, types.ModuleType] = {}
        self._file, self._sources = file, {MAIN: source, **neighbours}
        # A folder without an `__init__.py` is a package too, and has no file.
        parts = [module_name(path).split(".") for path in neighbours]
        self._paths: dict[str, str | None] = {
            ".".join(names[:depth]): None for names in parts for depth in range(1, len(names))
        }
        self._paths |= {module_name(path): path for path in self._sources}
        digest = hashlib.sha256(repr(self._sources).encode()).hexdigest()[:16]
        self._prefix = observing.PREFIX + digest
        observing.listen()

    def main(self) -> types.ModuleType:
        return self._module(MAIN)

    def again(self) -> "Importer":
        """The same modules, newly made."""
        fresh = Importer(self._file, self._sources[MAIN], self._sources)
        for name in self.modules:
            fresh._module(name)
        return fresh

    def _module(self, name: str) -> types.ModuleType:
        if name not in self._paths:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        parent, _, last = name.rpartition(".")
        above = self._module(parent) if parent else None
        if name not in self.modules:
            module = self.modules[name] = types.ModuleType(f"{self._prefix}.{name}".rstrip("."))
            sys.modules[module.__name__] = module
            if (path := self._paths[name]) is not None:
                self._run(path, module)
            if above:
                setattr(above, last, module)
        return self.modules[name]

    def _run(self, path: str, module: types.ModuleType) -> None:
        source = self._sources[path]
        file = str(Path(self._file).parent / path) if path else self._file
        # Tracebacks show the source that ran, whatever has become of its file.
        linecache.cache[file] = (0, None, source.splitlines(keepends=True), file)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        module.__package__, module.__file__ = package_of(path), str(Path(file).expanduser())
        exec(_compiled(source, file, "exec"), vars(module))
        # The garbage collector may close a file before its buffer, or never come to it.
        for value in vars(module).values():
            if isinstance(value, io.IOBase):
                weakref.finalize(self, _flush, value)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> types.ModuleType:
        if level:
            name = importlib.util.resolve_name("." * level + name, globals["__package__"])
        first = name.partition(".")[0]
        if first not in self._paths:
            module = builtins.__import__(name, globals, locals, fromlist or ())
            observing.note_package(name)
            return module
        module = self._module(name)
        for part in fromlist or ():
            if f"{name}.{part}" in self._paths:
                self._module(f"{name}.{part}")
        return module if fromlist else self._module(first)
