"""The decorators that compile the kernel with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from xcs.kernel.compiler import parts
from xcs.kernel.compiler.cache import Cache
from xcs.kernel.compiler.passes import KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Without reference counting (`_nrt`) a step is twice as fast. `fastmath` would make results depend
# on the processor's vector width, and unless it is named a part takes it from its first caller.
_OPTIONS = {"_nrt": False, "fastmath": False, "error_model": "numpy", "no_cfunc_wrapper": True}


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
    compiled._cache = Cache(function)
    return cast(F, compiled)
