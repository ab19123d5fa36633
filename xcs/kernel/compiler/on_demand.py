"""Mechanisms that are compiled only for the learners that use them.

Such a function isn't part of the kernel's machine code. It is compiled and cached by itself, and
the kernel calls it through its address, which `runtime/building.py` puts into the settings.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from xcs.kernel.compiler.hooks import calls_by_address, signature_of
from xcs.kernel.compiler.jit import F, entry, inline


class Mechanism(NamedTuple):
    function: Any
    is_needed: Callable[[Any], Any]


# Each one, by the field of the settings that holds its address.
ON_DEMAND: dict[str, Mechanism] = {}


def always(settings: Any) -> bool:
    """For a function that many entries call, each of which would otherwise compile its own copy."""
    return True


def on_demand(field: str, when: Callable[[Any], Any]) -> Callable[[F], F]:
    """`when` tells from the settings whether a learner may call the function, which takes them."""

    def decorate(function: F) -> F:
        ON_DEMAND[field] = Mechanism(entry(function), when)
        address_in, call = calls_by_address(field, signature_of(function))
        complaint = f"{function.__name__} was called, although its `when` said that it wouldn't be"

        def by_address(*arguments: Any) -> Any:
            if not address_in(arguments):
                raise AssertionError(complaint)
            return call(address_in(arguments), arguments)

        by_address.__name__, by_address.__doc__ = function.__name__, function.__doc__
        by_address.__qualname__ = f"by_address_{function.__name__}"
        return cast(F, inline(by_address))

    return decorate
