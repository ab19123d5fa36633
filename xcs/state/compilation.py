"""Compiling the kernel once for each machine, however many processes ask at the same time."""

import contextlib
import contextvars
import functools
import gc
import math
import sys
import time
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import filelock
from numba import extending

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.cache import cache_folder, file_name, name_of
from xcs.kernel.compiler.direct import direct
from xcs.kernel.compiler.on_demand import ON_DEMAND, Mechanism, always
from xcs.kernel.extensions.catalogue import EXTENSIONS
from xcs.kernel.trial import curves, loop, policy, populating, sensing
from xcs.kernel.trial.world import World
from xcs.state import compilers

_LEASE_SECONDS = 30.0
_PATIENCE = 900.0
_MAY_COMPILE = contextvars.ContextVar("may_compile", default=True)
_SECONDS = contextvars.ContextVar("seconds_spent", default=0.0)
_loaded: set[Any] = set()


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
    _load(_functions().values() if everything else _shared())


def load_for(settings: Settings, world: World, has_encoder: bool = False) -> None:
    """Load what a learner with these settings needs in this world."""
    turned_on = [one.function for one in mechanisms() if one.is_needed(settings)]
    tests = [test for test, kinds in policy.TESTS.items() if world.kind in kinds]
    senses = _entries(sensing) if has_encoder and world.kind == "python" else []
    _load([*_shared(), *turned_on, *tests, *senses])


def load_populating() -> None:
    """Load what sets a population up from given rules."""
    _load([*_shared(), *_entries(populating)])


def mechanisms() -> list[Mechanism]:
    """All functions that compiled code calls by their addresses."""
    return [*ON_DEMAND, *(one for kind in EXTENSIONS for one in kind.methods.values())]


def seconds_spent() -> float:
    """How long this thread has compiled, loaded or waited so far."""
    return _SECONDS.get()


def make(name: str) -> None:
    """Compile one function into the cache."""
    direct(_functions()[name])


def _is_made(name: str) -> bool:
    return (cache_folder() / file_name(name)).exists()


@functools.cache
def _functions() -> dict[str, Any]:
    """All that can be compiled, by name. A caller, which is larger, comes before what it calls."""
    by_address = [one.function for one in reversed(mechanisms())]
    listed = [*_entries(loop), *by_address, *_entries(policy, curves, populating, sensing)]
    return {name_of(one): one for one in listed}


@functools.cache
def _shared() -> list[Any]:
    """What every learner needs."""
    entries = [one for one in _entries(loop, curves, policy) if one not in policy.TESTS]
    return [*entries, *(one.function for one in mechanisms() if one.is_needed is always)]


def _entries(*modules: ModuleType) -> list[Any]:
    return [one for each in modules for one in vars(each).values() if extending.is_jitted(one)]


def _load(functions: Iterable[Any]) -> None:
    if not (lacking := set(functions) - _loaded):
        return
    began = time.monotonic()
    names = [name for name, function in _functions().items() if function in lacking]
    if not all(map(_is_made, names)):
        if not _MAY_COMPILE.get():
            raise NotCompiled
        with _lease():
            _make_all([name for name in names if not _is_made(name)])
    for function in lacking:
        direct(function)
    for mechanism in mechanisms():
        if mechanism.function in lacking:
            mechanism.note_address()
    _loaded.update(lacking)
    _SECONDS.set(seconds_spent() + time.monotonic() - began)


def _make_all(names: list[str]) -> None:
    if not names:  # Another process has done it meanwhile.
        return
    is_first = any(_functions()[name] in _shared() for name in names)
    called = "the learner" if is_first else "further parts of the learner"
    print(f"Compiling {called}, once for this machine ...", file=sys.stderr)
    began = time.monotonic()
    with _without_collecting():
        compilers.share(names, make, _is_made, cache_folder().parents[1])
    print(f"Compiled in {math.ceil(time.monotonic() - began)} s.", file=sys.stderr)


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
