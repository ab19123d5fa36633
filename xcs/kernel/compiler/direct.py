"""Calling an `@entry` at each step of a loop in Python.

Numba takes a microsecond to find the type of a struct, which is longer than most steps take.
"""

import functools
from typing import Any, cast

from xcs.kernel.compiler.hooks import signature_of
from xcs.kernel.compiler.jit import F


def direct(function: F) -> F:
    """The entry for the types that it declares. Nothing checks that its arguments have them."""
    return cast(F, _entry_point(function))


@functools.cache
def _entry_point(function: Any) -> Any:
    return function.compile(signature_of(function.py_func).args)
