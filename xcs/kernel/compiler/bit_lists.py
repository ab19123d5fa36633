"""Listing the places of the ones in an array of words.

A loop over a word's ones ends when the processor least expects it, which is slow. So both ways here
write several places at once, whether or not there are so many, and the surplus is overwritten.
"""

from typing import Any

from llvmlite import ir
from numba import config, extending
from numba.core import cgutils, codegen, types

from xcs.kernel.compiler.bits import count_ones, trailing_zeros, unsigned, without_lowest
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Indices, Integers

# The list needs this much room after its end.
SURPLUS = 16
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
CAN_COMPRESS = "+avx512vbmi2" in _FEATURES


@inline
def list_in_rounds(words: Integers, n_words: int, places: Indices, expected: int) -> int:
    """Gives the number of ones. A good guess at that makes it faster."""
    if expected < n_words:
        return _in_rounds_of(2, words, n_words, places)
    return _in_rounds_of(4, words, n_words, places)


@inline
def _in_rounds_of(at_once: int, words: Integers, n_words: int, places: Indices) -> int:
    size = 0
    for word in range(n_words):
        bits = words[word]
        end = size + count_ones(bits)
        while True:
            for more in range(at_once):
                places[unsigned(size + more)] = 64 * word + trailing_zeros(bits)
                bits = without_lowest(bits)
            size += at_once
            if not bits:
                break
        size = end
    return size


@inline
def list_by_compressing(words: Integers, n_words: int, places: Indices, expected: int) -> int:
    """The same, with an instruction that only newer processors have."""
    size = 0
    for word in range(n_words):
        bits = words[word]
        count = count_ones(bits)
        _write_first_places(bits, 64 * word, places, size)
        for more in range(count if count > SURPLUS else 0):
            places[unsigned(size + more)] = 64 * word + trailing_zeros(bits)
            bits = without_lowest(bits)
        size += count
    return size


@extending.intrinsic  # type: ignore[untyped-decorator]
def _write_first_places(typing: Any, bits: Any, offset: Any, places: Any, start: Any) -> Any:
    """`places[start:][:SURPLUS]` gets the places of the word's lowest ones, plus the offset."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        bits, offset, array, start = values
        array = context.make_array(places)(context, builder, array)
        if context.enable_boundscheck:
            last = builder.add(start, start.type(SURPLUS - 1))
            cgutils.do_boundscheck(context, builder, last, array.nitems)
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
        target = builder.bitcast(builder.gep(array.data, [start]), line.as_pointer())
        builder.store(builder.add(builder.zext(first, line), offsets), target, align=4)

    return types.none(types.int64, types.int64, places, types.int64), emit


list_ones = list_by_compressing if CAN_COMPRESS else list_in_rounds
