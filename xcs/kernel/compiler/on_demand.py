"""Mechanisms that are compiled only for the learners that use them.

Such a function isn't part of the kernel's machine code. It is compiled and cached by itself, and
the kernel calls it through its address, which is noted once the function has been loaded.
"""

import ctypes
from collections.abc import Callable
from typing import Any, cast

import llvmlite.binding
from llvmlite import ir
from numba import extending
from numba.core import types

from xcs.kernel.compiler.cache import name_of
from xcs.kernel.compiler.hooks import caller, signature_of
from xcs.kernel.compiler.jit import F, entry, inline
from xcs.kernel.compiler.struct_types import WORD


class Mechanism:
    """`is_needed` tells from the settings whether a learner may call the function."""

    def __init__(self, function: Callable[..., Any], is_needed: Callable[[Any], Any]) -> None:
        self.name = name_of(function)
        self.function: Any = entry(function, no_cpython_wrapper=True)
        self.is_needed = is_needed
        self.address = ctypes.c_int64(0)

    def note_address(self) -> None:
        """Call this once the function is compiled."""
        (compiled,) = self.function.overloads.values()
        name = compiled.fndesc.llvm_func_name
        self.address.value = compiled.library.get_pointer_to_function(name)


ON_DEMAND: list[Mechanism] = []


def always(settings: Any) -> bool:
    """For a large function that all learners need. It is compiled once, and on another core."""
    return True


def on_demand(when: Callable[[Any], Any]) -> Callable[[F], F]:
    """Compile the function only for learners whose settings pass `when`."""

    def decorate(function: F) -> F:
        ON_DEMAND.append(mechanism := Mechanism(function, when))
        address, call = _address_reader(mechanism), caller(signature_of(function))
        complaint = f"{function.__name__} was called, although its `when` said that it wouldn't be"

        def by_address(*arguments: Any) -> Any:
            if not address():
                raise AssertionError(complaint)
            return call(address(), arguments)

        by_address.__name__, by_address.__doc__ = function.__name__, function.__doc__
        by_address.__qualname__ = f"by_address_{function.__name__}"
        return cast(F, inline(by_address))

    return decorate


def _address_reader(mechanism: Mechanism) -> Any:
    """Cached code finds the address by a name, since it differs from process to process."""
    llvmlite.binding.add_symbol(mechanism.name, ctypes.addressof(mechanism.address))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        known = builder.module.globals.get(mechanism.name)
        return builder.load(known or ir.GlobalVariable(builder.module, WORD, mechanism.name))

    return extending.intrinsic(lambda typing: (types.int64(), emit))
