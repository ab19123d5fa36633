"""Processor instructions on 64-bit words. Words are signed, since Numba mixes signs badly."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending
from numba.core import types

from xcs.kernel.compiler.struct_types import WORD

# The lower bit of each pair.
EVEN = 0x5555555555555555


def _unary(emit: Callable[[ir.IRBuilder, Any], Any]) -> Callable[[int], int]:
    def instruction(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: emit(builder, *values)

    return cast(Callable[[int], int], extending.intrinsic(instruction))


def _binary(emit: Callable[[ir.IRBuilder, Any, Any], Any]) -> Callable[[int, int], int]:
    def instruction(typing: Any, first: Any, second: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda _, builder, __, values: emit(builder, *values)

    return cast(Callable[[int, int], int], extending.intrinsic(instruction))


def _high_product(builder: ir.IRBuilder, first: Any, second: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(first, wide), builder.zext(second, wide))
    return builder.trunc(builder.lshr(product, wide(64)), WORD)


_ZERO_IS_DEFINED = ir.IntType(1)(0)

count_ones = _unary(lambda builder, word: builder.ctpop(word))
trailing_zeros = _unary(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
leading_zeros = _unary(lambda builder, word: builder.ctlz(word, _ZERO_IS_DEFINED))
without_lowest = _unary(lambda builder, word: builder.and_(word, builder.sub(word, WORD(1))))
shift_right = _binary(lambda builder, word, places: builder.lshr(word, places))
wrapping_add = _binary(lambda builder, first, second: builder.add(first, second))
wrapping_multiply = _binary(lambda builder, first, second: builder.mul(first, second))
high_product = _binary(_high_product)
