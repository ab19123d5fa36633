"""Quads: four floats at a time, in the processor's vector instructions.

LLVM's own vector loops are made for long arrays, and are slow on a handful of numbers. Each
operation here is exact about its order, so results don't depend on the processor. This file moves
numbers into and out of quads, and `quad_arithmetic.py` computes with them.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from xcs.kernel.compiler.quad_arithmetic import LANES, QUAD, VECTOR, joined
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import Floats

Quad = Any
_FOUR_QUADS = types.UniTuple(QUAD, 4)


def padded(size: int) -> int:
    """The next multiple of four."""
    return -(-size // 4) * 4


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of the floats from this one on, in an array or in a record."""
    if isinstance(signature.args[0], types.Record):
        first = builder.bitcast(values[0], VECTOR.element.as_pointer())
    else:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        first = array.data
        if context.enable_boundscheck:
            for index in (values[1], builder.add(values[1], values[1].type(3))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(first, [values[1]]), VECTOR.as_pointer())


def _load(typing: Any, floats: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return QUAD(floats, types.int64), emit


def _store(typing: Any, floats: Any, at: Any, quad: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.none(floats, types.int64, QUAD), emit


def _quad(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    kind = types.int32 if a == types.int32 else types.float64

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = joined(builder, list(values))
        return vector if kind == types.float64 else builder.sitofp(vector, VECTOR)

    return QUAD(kind, kind, kind, kind), emit


def _lanes(typing: Any, quad: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = [builder.extract_element(values[0], lane) for lane in LANES]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.float64, 4)(QUAD), emit


def _whole_lanes(typing: Any, quad: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = builder.fptosi(values[0], ir.VectorType(WORD, 4))
        numbers = [builder.extract_element(whole, lane) for lane in LANES]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.int64, 4)(QUAD), emit


def _transposed(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        def mixed(first: Any, second: Any, *lanes: int) -> Any:
            order = ir.Constant(ir.VectorType(ir.IntType(32), 4), lanes)
            return builder.shuffle_vector(first, second, order)

        columns = []
        for half in (0, 2):
            ac, bd = (mixed(*rows[n::2], half, half + 1, half + 4, half + 5) for n in (0, 1))
            columns += [mixed(ac, bd, 0, 4, 2, 6), mixed(ac, bd, 1, 5, 3, 7)]
        return context.make_tuple(builder, _FOUR_QUADS, columns)

    return _FOUR_QUADS(QUAD, QUAD, QUAD, QUAD), emit


def _total(typing: Any, quad: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c, d = (builder.extract_element(values[0], lane) for lane in LANES)
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(QUAD), emit


load = cast(Callable[[Floats, int], Quad], extending.intrinsic(_load))
store = cast(Callable[[Floats, int, Quad], None], extending.intrinsic(_store))
quad = cast(Callable[[float, float, float, float], Quad], extending.intrinsic(_quad))
lanes = cast(Callable[[Quad], tuple[float, float, float, float]], extending.intrinsic(_lanes))
whole_lanes = cast(Callable[[Quad], tuple[int, int, int, int]], extending.intrinsic(_whole_lanes))
# The columns of the table that has these four rows.
transposed = cast(Callable[..., tuple[Quad, Quad, Quad, Quad]], extending.intrinsic(_transposed))
total = cast(Callable[[Quad], float], extending.intrinsic(_total))
