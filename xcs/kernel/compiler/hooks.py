"""Hooks: the places where a user's compiled function can replace a standard one.

The kernel is given only the function's address, so it needn't be compiled again for each user. It
calls the function as Numba calls its own, so that an exception in it reaches Python.
"""

import typing
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from xcs.kernel.compiler.jit import F, inline
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import numba_type

# The standard function and its signature, by the field that holds the address of a user's.
HOOKS: dict[str, tuple[Callable[..., Any], Any]] = {}

_OF_TWO_WORDS = ir.FunctionType(WORD, [WORD, WORD])


def replaceable(field: str) -> Callable[[F], F]:
    """Make a function a hook. One of its arguments has this field: a user's address, or 0."""

    def decorate(standard: F) -> F:
        signature = signature_of(standard)
        HOOKS[field] = standard, signature
        address_in, call = _reader(field, signature), caller(signature)

        def either(*arguments: Any) -> Any:
            if address_in(arguments):
                return call(address_in(arguments), arguments)
            return standard(*arguments)

        either.__name__, either.__doc__ = standard.__name__, standard.__doc__
        either.__qualname__ = f"either_{standard.__name__}"
        either.__dict__["standard"] = standard
        return cast(F, inline(either))

    return decorate


def standard(hook: F) -> F:
    """The function that a hook calls where no user has replaced it."""
    return cast(F, hook.__dict__["standard"])


def signature_of(function: Callable[..., Any]) -> Any:
    """Numba's form of the function's annotations."""
    *taken, given = typing.get_type_hints(function, include_extras=True).values()
    return (types.none if given is type(None) else numba_type(given))(*map(numba_type, taken))


def _reader(field: str, signature: Any) -> Any:
    """A function of a tuple of arguments, which reads this field from the one that has it."""
    holder = next(
        n for n, kind in enumerate(signature.args) if field in getattr(kind, "fields", ())
    )

    def address_in(typing: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            struct, kind = builder.extract_value(values[0], holder), arguments[holder]
            address = context.get_getattr(kind, field)(context, builder, kind, struct, field)
            expect = builder.module.declare_intrinsic("llvm.expect", [WORD], _OF_TWO_WORDS)
            return builder.call(expect, [address, WORD(0)])

        return types.int64(arguments), emit

    return extending.intrinsic(address_in)


def caller(signature: Any) -> Any:
    """A function that calls what is at an address, with a tuple of arguments."""

    def call(typing: Any, address: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
            passed = [
                context.cast(builder, value, kind, wanted)
                for (value, kind), wanted in zip(given, signature.args, strict=True)
            ]
            convention, returned = context.call_conv, signature.return_type
            shape = convention.get_function_type(returned, signature.args)
            function = builder.inttoptr(values[0], shape.as_pointer())
            status, result = convention.call_function(
                builder, function, returned, signature.args, passed
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return signature.return_type(types.int64, arguments), emit

    return extending.intrinsic(call)
