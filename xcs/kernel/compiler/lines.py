"""Work on arrays of indices a line at a time: the 64 bytes that the processor fetches at once.

A loop over a handful of items ends when the processor least expects it, which is slow. So these
functions take whole lines, whether or not there are so many items, and the surplus is ignored.
"""

from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from xcs.kernel.compiler.bits import count_ones
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.processor import FEATURES
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import Indices

# An array of indices needs this much room after its last item.
SURPLUS = 16
INDEX = ir.IntType(32)


@inline
def copy_indices(source: Indices, start: int, size: int, target: Indices) -> None:
    """`target[:size] = source[start:][:size]`, for two different arrays."""
    done = 0
    while done < size:
        _copy_line(source, start + done, target, done)
        done += SURPLUS


@inline
def sift_singly(items: Indices, keys: Indices, size: int, key: int, kept: Indices, end: int) -> int:
    """Write those of the first items that have this key from `kept[end]` on. Gives the new end."""
    for number in range(size):
        kept[end] = items[number]
        end += keys[number] == key
    return end


@inline
def sift_lines(items: Indices, keys: Indices, size: int, key: int, kept: Indices, end: int) -> int:
    """The same, with an instruction that only newer processors have."""
    done = 0
    while done < size:
        has_key = _equal_in_line(keys, done, key) & (1 << min(size - done, SURPLUS)) - 1
        _compress_line(items, done, has_key, kept, end)
        end += count_ones(has_key)
        done += SURPLUS
    return end


sift = sift_lines if "+avx512f" in FEATURES else sift_singly


def line_at(context: Any, builder: Any, kind: Any, place: Any, n: int = SURPLUS) -> Any:
    """A pointer to n items, as one vector. The place is an array of this kind, and an index."""
    array, at = place
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(at, WORD(n - 1)), array.nitems)
    line = ir.VectorType(context.get_data_type(kind.dtype), n)
    return builder.bitcast(builder.gep(array.data, [at]), line.as_pointer())


def repeated(builder: Any, number: Any, line: ir.VectorType) -> Any:
    """A vector that has the number in each place."""
    first = builder.insert_element(line(None), builder.trunc(number, line.element), INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INDEX, line.count)(None))


def compressed(builder: Any, line: Any, bits: Any) -> Any:
    """The vector's items whose bits are 1, followed by others."""
    count, width = line.type.count, line.type.element.width
    mask = builder.bitcast(
        builder.trunc(bits, ir.IntType(count)), ir.VectorType(cgutils.bool_t, count)
    )
    shape = ir.FunctionType(line.type, [line.type, mask.type, line.type])
    name = f"llvm.experimental.vector.compress.v{count}i{width}"
    function = cgutils.get_or_insert_function(builder.module, shape, name)
    return builder.call(function, [line, mask, line])


def as_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), WORD)


@extending.intrinsic  # type: ignore[untyped-decorator]
def _copy_line(typing: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = builder.load(line_at(context, builder, source, values[:2]), align=4)
        builder.store(line, line_at(context, builder, target, values[2:]), align=4)

    return types.none(source, types.int64, target, types.int64), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def _equal_in_line(typing: Any, keys: Any, start: Any, key: Any) -> Any:
    """A bit for each of a line's keys, which is 1 if it is this key."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        line = builder.load(line_at(context, builder, keys, values[:2]), align=4)
        wanted = repeated(builder, values[2], line.type)
        return as_bits(builder, builder.icmp_unsigned("==", line, wanted))

    return types.int64(keys, types.int64, types.int64), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def _compress_line(typing: Any, items: Any, start: Any, bits: Any, kept: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = builder.load(line_at(context, builder, items, values[:2]), align=4)
        target = line_at(context, builder, kept, values[3:])
        builder.store(compressed(builder, line, values[2]), target, align=4)

    return types.none(items, types.int64, types.int64, kept, types.int64), emit
