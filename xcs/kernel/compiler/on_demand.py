"""Mechanisms that are compiled only for the learners that use them.

Such a function isn't part of the kernel's machine code. It is compiled and cached by itself, and
the kernel calls it through its address, which `runtime/building.py` puts into the settings.
"""

from collections.abc import Callable
from typing import Any, cast

from xcs.kernel.compiler.hooks import calls_by_address, signature_of
from xcs.kernel.compiler.jit import F, entry, inline

# Each function, by the field that holds its address.
ON_DEMAND: dict[str, Any] = {}


def on_demand(field: str) -> Callable[[F], F]:
    """One of the function's arguments has this field. Don't call it while that is 0."""

    def decorate(function: F) -> F:
        ON_DEMAND[field] = entry(function)
        address_in, call = calls_by_address(field, signature_of(function))

        def by_address(*arguments: Any) -> Any:
            return call(address_in(arguments), arguments)

        by_address.__name__, by_address.__doc__ = function.__name__, function.__doc__
        by_address.__qualname__ = f"by_address_{function.__name__}"
        return cast(F, inline(by_address))

    return decorate
