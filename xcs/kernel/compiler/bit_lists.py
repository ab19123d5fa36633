"""Listing the places of the ones in an array of words.

As in `lines.py`, both ways write several places at once, and the surplus is overwritten.
"""

from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import types

from xcs.kernel.compiler.bits import count_ones, trailing_zeros, without_lowest
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.lines import INDEX, SURPLUS, as_bits, compressed, line_at, repeated
from xcs.kernel.compiler.processor import FEATURES
from xcs.kernel.compiler.structs import Indices, Integers

GROUP = 64


@inline
def list_ones(words: Integers, n_words: int, places: Indices, expected: int) -> int:
    """Gives the number of ones. Zeros must fill the words up to a multiple of `GROUP`."""
    size = word = 0
    if expected >= n_words:
        while word < n_words:
            size, word = _add_word(words[word], 64 * word, places, size), word + 1
        return size
    for first in range(0, n_words, GROUP):  # Most words are empty, so go only to the others.
        filled = _filled_words(words, first)
        while filled:
            word = first + trailing_zeros(filled)
            size = _add_word(words[word], 64 * word, places, size)
            filled = without_lowest(filled)
    return size


@inline
def add_in_rounds(bits: int, offset: int, places: Indices, size: int) -> int:
    """Add the places of a word's ones, plus the offset, to a list. Gives its new size."""
    end = size + count_ones(bits)
    while True:
        for more in range(4):
            places[size + more] = offset + trailing_zeros(bits)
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
        group = builder.load(line_at(context, builder, words, values, GROUP), align=8)
        return as_bits(builder, builder.icmp_unsigned("!=", group, group.type(None)))

    return types.int64(words, types.int64), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def _write_first_places(typing: Any, bits: Any, offset: Any, places: Any, start: Any) -> Any:
    """`places[start:][:SURPLUS]` gets the places of the word's lowest ones, plus the offset."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        bits, offset = values[:2]
        line, every = ir.VectorType(INDEX, SURPLUS), ir.VectorType(ir.IntType(8), 64)
        kept = compressed(builder, every(list(range(64))), bits)
        first = builder.zext(builder.shuffle_vector(kept, kept, line(list(range(SURPLUS)))), line)
        target = line_at(context, builder, places, values[2:])
        builder.store(builder.add(first, repeated(builder, offset, line)), target, align=4)

    return types.none(types.int64, types.int64, places, types.int64), emit
