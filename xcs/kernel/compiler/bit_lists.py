"""Listing the places of the ones in an array of words.

A loop over a word's ones ends when the processor least expects it, which is slow. So both ways here
write several places at once, whether or not there are so many, and the surplus is overwritten.
"""

from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from xcs.kernel.compiler.bits import count_ones, trailing_zeros, unsigned, without_lowest
from xcs.kernel.compiler.jit import FEATURES, inline
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import Indices, Integers

# The list needs this much room after its end.
SURPLUS = 16
GROUP = 64


@inline
def list_ones(words: Integers, n_words: int, places: Indices, expected: int) -> int:
    """Gives the number of ones. Zeros must fill the words up to a multiple of `GROUP`."""
    size = 0
    if expected >= n_words:
        for word in range(n_words):
            size = _add_word(words[word], 64 * word, places, size)
        return size
    for first in range(0, n_words, GROUP):  # Most words are empty, so go only to the others.
        filled = _filled_words(words, first)
        while filled:
            word = first + trailing_zeros(filled)
            size = _add_word(words[unsigned(word)], 64 * word, places, size)
            filled = without_lowest(filled)
    return size


@inline
def add_in_rounds(bits: int, offset: int, places: Indices, size: int) -> int:
    """Add the places of a word's ones, plus the offset, to a list. Gives its new size."""
    end = size + count_ones(bits)
    while True:
        for more in range(4):
            places[unsigned(size + more)] = offset + trailing_zeros(bits)
            bits = without_lowest(bits)
        size += 4
        if not bits:
            return end


@inline
def add_by_compressing(bits: int, offset: int, places: Indices, size: int) -> int:
    """The same, with an instruction that only newer processors have."""
    if count_ones(bits) > SURPLUS:
        return add_in_rounds(bits, offset, places, size)
    _write_first_places(bits, offset, places, size)
    return size + count_ones(bits)


_add_word = add_by_compressing if "+avx512vbmi2" in FEATURES else add_in_rounds


@extending.intrinsic  # type: ignore[untyped-decorator]
def _filled_words(typing: Any, words: Any, first: Any) -> Any:
    """A bit for each of `words[first:][:GROUP]`, which is 1 unless that word is 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, start = values
        group = builder.load(_line_at(context, builder, words, array, start, WORD, GROUP), align=8)
        return builder.bitcast(builder.icmp_unsigned("!=", group, group.type(None)), WORD)

    return types.int64(words, types.int64), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def _write_first_places(typing: Any, bits: Any, offset: Any, places: Any, start: Any) -> Any:
    """`places[start:][:SURPLUS]` gets the places of the word's lowest ones, plus the offset."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        bits, offset, array, start = values
        index = ir.IntType(32)
        mask, line = ir.VectorType(ir.IntType(1), 64), ir.VectorType(index, SURPLUS)
        every = ir.Constant(ir.VectorType(ir.IntType(8), 64), list(range(64)))
        shape = ir.FunctionType(every.type, [every.type, mask, every.type])
        name = "llvm.experimental.vector.compress.v64i8"
        compress = cgutils.get_or_insert_function(builder.module, shape, name)
        kept = builder.call(compress, [every, builder.bitcast(bits, mask), every])
        first = builder.shuffle_vector(kept, kept, line(list(range(SURPLUS))))
        offsets = builder.insert_element(line(None), builder.trunc(offset, index), index(0))
        offsets = builder.shuffle_vector(offsets, offsets, line(None))
        target = _line_at(context, builder, places, array, start, index, SURPLUS)
        builder.store(builder.add(builder.zext(first, line), offsets), target, align=4)

    return types.none(types.int64, types.int64, places, types.int64), emit


def _line_at(context: Any, builder: Any, kind: Any, array: Any, at: Any, item: Any, n: int) -> Any:
    """A pointer to n of an array's items, as one vector."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(at, WORD(n - 1)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), ir.VectorType(item, n).as_pointer())
