"""An `@entry` without Numba's dispatcher, for a loop in Python that calls it at each step.

The dispatcher takes a microsecond to find the type of a struct, as long as a whole step.
"""

import functools
from typing import Any, cast

from xcs.kernel.compiler.hooks import signature_of
from xcs.kernel.compiler.jit import F


def direct(function: F) -> F:
    """The entry's code for the types that it declares, compiled or fetched from the cache.

    Nothing checks that the arguments have those types.
    """
    return cast(F, _entry_point(function))


@functools.cache
def _entry_point(function: Any) -> Any:
    return function.compile(signature_of(function.py_func).args)
