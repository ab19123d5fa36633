"""Compiling the kernel once for each machine, however many processes ask at the same time."""

import contextlib
import contextvars
import functools
import gc
import sys
import time
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import filelock
from numba import extending

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import cache_folder, mark_name
from xcs.kernel.compiler.on_demand import ON_DEMAND, Mechanism, always
from xcs.kernel.compiler.structs import numba_type
from xcs.kernel.extensions.catalogue import EXTENSIONS
from xcs.kernel.trial import curves, loop, policy, populating

_LEASE_SECONDS = 30.0
_PATIENCE = 900.0
_FURTHER = "further parts of the learner"
_MAY_COMPILE = contextvars.ContextVar("may_compile", default=True)


class NotCompiled(BaseException):
    """Code must be compiled where that isn't `allowed`. It is no error, so it passes handlers."""


@contextlib.contextmanager
def allowed(may_compile: bool) -> Iterator[None]:
    """Lets a caller that mustn't be held up learn of the wait instead."""
    token = _MAY_COMPILE.set(may_compile)
    try:
        yield
    finally:
        _MAY_COMPILE.reset(token)


def compile(*, everything: bool = True) -> None:
    """Load the learner's machine code, compiling it first if this machine has none yet.

    A learner does this by itself, for the parts that it uses. Call it earlier to keep that out of
    a measurement. Without `everything`, it leaves out the parts that only some learners use.
    """
    load_kernel()
    if everything:
        _load(_FURTHER, {"populating": _entries(populating)}, mechanisms())


@functools.cache
def load_kernel() -> None:
    """Load what every learner needs."""
    shared = [one for one in mechanisms() if one.is_needed is always]
    _load("the learner", {"kernel": _entries(loop, curves, policy)}, shared)


@functools.cache
def load_populating() -> None:
    """Load what sets a population up from given rules."""
    _load(_FURTHER, {"populating": _entries(populating)})


def load_mechanisms(settings: Settings) -> None:
    """Load the mechanisms that these settings turn on."""
    load_kernel()
    if lacking := [one for one in mechanisms() if one.is_needed(settings) and not one.address]:
        _load(_FURTHER, {}, lacking)


def mechanisms() -> list[Mechanism]:
    """All functions that are compiled only for the learners that use them."""
    return [*ON_DEMAND, *(one for kind in EXTENSIONS for one in kind.methods.values())]


def _entries(*modules: ModuleType) -> list[Any]:
    return [one for each in modules for one in vars(each).values() if extending.is_jitted(one)]


def _load(called: str, parts: dict[str, list[Any]], on_demand: Sequence[Mechanism] = ()) -> None:
    """Each part is a list of functions, and leaves a file behind once it has been compiled."""
    parts = parts | {one.name: [one.function] for one in on_demand}
    marks = [cache_folder() / mark_name(part) for part in parts]
    entries = [entry for part in parts.values() for entry in part]
    if not all(map(Path.exists, marks)):
        if not _MAY_COMPILE.get():
            raise NotCompiled
        with _lease():
            if not all(map(Path.exists, marks)):
                print(f"Compiling {called}, once for this machine ...", file=sys.stderr)
                started = time.monotonic()
                with _without_collecting():
                    _compile(entries)
                for mark in marks:
                    mark.touch()
                print(f"Compiled in {time.monotonic() - started:.0f} s.", file=sys.stderr)
    _compile(entries)
    for one in on_demand:
        one.note_address()


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Numba keeps most of what it makes, so Python's searches for garbage would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _lease() -> contextlib.AbstractContextManager[object]:
    """A lock that needs no `flock`, which shared disks may lack, and that outlives no holder."""
    lease = filelock.SoftFileLease(cache_folder() / "lease", lease_duration=_LEASE_SECONDS)
    try:
        return lease.acquire(timeout=_PATIENCE)
    except filelock.Timeout:
        who = f"Process {o.pid} on {o.hostname}" if (o := lease.owner) else "Another process"
        raise TimeoutError(
            f"{who} is still compiling into {cache_folder()} after {_PATIENCE / 60:.0f} minutes. "
            "End it, or name another folder with XCSLAB_CACHE_DIR."
        ) from None


def _compile(entries: list[Any]) -> None:
    """Compile each `@entry` for the types that it declares, or fetch it from the cache."""
    for function in entries:
        *taken, _ = typing.get_type_hints(function.py_func, include_extras=True).values()
        function.compile(tuple(map(numba_type, taken)))
