"""Teaches Numba the arithmetic of a quad, so that one formula serves a number or four of them.

Each operation works lane by lane, and gives the very bits that it gives for single numbers. A
plain number beside a quad counts for all four lanes. A comparison gives a mask, for `where`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, imputils, types

VECTOR = ir.VectorType(ir.DoubleType(), 4)
LANES = [ir.IntType(32)(lane) for lane in range(4)]


class _QuadType(types.Type):  # type: ignore[misc]
    def unify(self, typing: Any, other: types.Type) -> types.Type | None:
        return self if isinstance(other, types.Number) else None


class _MaskType(types.Type):  # type: ignore[misc]
    pass


QUAD, _MASK = _QuadType("quad"), _MaskType("mask")


@extending.register_model(_QuadType)
@extending.register_model(_MaskType)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: types.Type) -> None:
        super().__init__(manager, kind, VECTOR if kind == QUAD else ir.VectorType(ir.IntType(1), 4))


def joined(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(numbers[0].type, 4), None)
    for number, lane in zip(numbers, LANES, strict=True):
        vector = builder.insert_element(vector, number, lane)
    return vector


@imputils.lower_cast(types.Number, _QuadType)  # type: ignore[untyped-decorator]
def _in_each_lane(context: Any, builder: Any, kind: Any, _: Any, number: Any) -> Any:
    return joined(builder, [context.cast(builder, number, kind, types.float64)] * 4)


def _teach(function: Any, emit: Callable[..., Any], taken: Any = QUAD, given: Any = QUAD) -> None:
    """`emit` gets the builder and the function's one or two arguments, each as a vector."""
    is_unary = function in (abs, math.exp)

    def typer(*kinds: Any) -> Any:
        fits = taken in kinds and all(k == taken or isinstance(k, types.Number) for k in kinds)
        return given if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, value, k, taken) for value, k in typed))

    named = (lambda only: typer(only)) if is_unary else (lambda first, second: typer(first, second))
    extending.type_callable(function)(lambda _: named)
    pairs = [(taken, taken), (taken, types.Number), (types.Number, taken)]
    for kinds in [(taken,)] if is_unary else pairs:
        extending.lower_builtin(function, *kinds)(lower)


def _compared(symbol: str) -> Callable[..., Any]:
    return lambda builder, first, second: builder.fcmp_ordered(symbol, first, second)


def _chosen(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _called(name: str, gives_one: float) -> Callable[..., Any]:
    """The function that a single number would get, called for each lane that isn't `gives_one`."""

    def emit(builder: Any, first: Any, *others: Any) -> Any:
        number, bits = VECTOR.element, ir.IntType(4)
        shape = ir.FunctionType(number, [number] * (1 + len(others)))
        function = builder.module.declare_intrinsic(name, [number], shape)
        is_due = builder.fcmp_unordered("!=", first, VECTOR([gives_one] * 4))
        due = cgutils.alloca_once_value(builder, builder.bitcast(is_due, bits))
        results = cgutils.alloca_once_value(builder, VECTOR([1.0] * 4))
        with cgutils.for_range(builder, builder.ctpop(builder.load(due)), intp=bits):
            left = builder.load(due)
            lane = builder.zext(builder.cttz(left, cgutils.true_bit), LANES[0].type)
            numbers = [builder.extract_element(quad, lane) for quad in (first, *others)]
            result = builder.call(function, numbers)
            builder.store(builder.insert_element(builder.load(results), result, lane), results)
            builder.store(builder.and_(left, builder.sub(left, bits(1))), due)
        return builder.load(results)

    return emit


def _absolute(builder: Any, quad: Any) -> Any:
    shape = ir.FunctionType(VECTOR, [VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, shape, "llvm.fabs.v4f64"), [quad]
    )


_teach(operator.add, ir.IRBuilder.fadd)
_teach(operator.iadd, ir.IRBuilder.fadd)
_teach(operator.sub, ir.IRBuilder.fsub)
_teach(operator.mul, ir.IRBuilder.fmul)
_teach(operator.truediv, ir.IRBuilder.fdiv)
_teach(operator.pow, _called("llvm.pow", gives_one=1.0))
_teach(math.exp, _called("llvm.exp", gives_one=0.0))
_teach(abs, _absolute)
_teach(max, _chosen(">"))
_teach(min, _chosen("<"))
_teach(operator.gt, _compared(">"), given=_MASK)
_teach(operator.eq, _compared("=="), given=_MASK)
_teach(operator.and_, ir.IRBuilder.and_, taken=_MASK, given=_MASK)


def where(condition: Any, then: float, otherwise: float) -> float:
    """For quads, this chooses lane by lane."""
    return then if condition else otherwise


@extending.type_callable(where)  # type: ignore[untyped-decorator]
def _type_of_where(typing: Any) -> Any:
    def given(condition: Any, then: Any, otherwise: Any) -> Any:
        return QUAD if condition == _MASK else typing.unify_types(then, otherwise)

    return given


@extending.lower_builtin(where, types.Any, types.Any, types.Any)  # type: ignore[untyped-decorator]
def _emit_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    given, typed = signature.return_type, zip(values[1:], signature.args[1:], strict=True)
    return builder.select(values[0], *(context.cast(builder, v, k, given) for v, k in typed))
