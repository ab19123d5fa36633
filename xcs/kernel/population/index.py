"""Finds the rules that match a situation without testing them one by one.

The index is a table of bits with a column for each slot of the population. A row stands for one
thing that an input may show, and marks the rules that reject it. There is a row for each of the
four values of two neighbouring bits, and for each value of a wide attribute. The last row marks the
free slots. Matching takes the rows that describe the situation, and the rules marked in none match.
An exact interval is entered as the bins that it touches, so its matches must be checked afterwards.
The table is stored in blocks of 2,048 columns, which the processor combines in a few instructions.

A population shrinks as it generalises, and its rules stay scattered over all the slots that it once
needed. The index is then *packed*: the free slots that would be used last give up their columns.
"""

from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bit_lists import GROUP, list_ones
from xcs.kernel.compiler.bits import trailing_zeros, without_lowest
from xcs.kernel.compiler.jit import apart, inline, jit
from xcs.kernel.compiler.lines import prefetch
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import Indices, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.rules import intervals
from xcs.kernel.rules.rule import Rules, RuleSet

BLOCK_WORDS = 32
BLOCK_SLOTS = 64 * BLOCK_WORDS
_NIBBLES = 0x1111111111111111
_NO_COLUMN = 2**32 - 1


class Index(Struct):
    blocks: Annotated[NDArray[np.int64], array_of(np.int64, 3)]  # block, row, word
    chosen_rows: Indices
    matching: Integers
    no_condition: Integers  # what an unused column describes
    n_columns: int  # how many are in use
    # The columns are in the order of their slots.
    column_of: Indices
    slot_of: Indices
    n_left_out: int  # This many of the population's `free_slots`, the first, have no column.


def new_index(capacity: int, settings: Settings) -> Index:
    n_blocks = -(-capacity // BLOCK_SLOTS)
    blocks = zeros((n_blocks, 64 * settings.n_words + 1, BLOCK_WORDS))
    blocks[:, -1] = -1
    n_attributes = settings.n_words - settings.symbol_words
    chosen_rows = zeros((settings.n_symbols + 1) // 2 + n_attributes + 1, np.uint32)
    chosen_rows[-1] = blocks.shape[1] - 1
    matching = zeros(n_blocks * BLOCK_WORDS + GROUP)
    same = {name: np.arange(capacity, dtype=np.uint32) for name in ("column_of", "slot_of")}
    return Index(
        blocks=blocks,
        chosen_rows=chosen_rows,
        matching=matching,
        no_condition=zeros(settings.n_words),
        **same,
    )


@inline
def _by_pairs(word: int) -> int:
    """For each two neighbouring places, four bits: which of their joint values are rejected."""
    first = word & 3 * _NIBBLES
    second = (word >> 2 & _NIBBLES) * 3 | (word >> 3 & _NIBBLES) * 12
    return first * 5 | second


@inline
def enter(index: Index, slot: int, old: Integers, new: Integers, settings: Settings) -> None:
    """Put a condition in a free slot, whose column still describes its old one."""
    column = int(index.column_of[slot])
    index.n_columns = max(index.n_columns, column + 1)
    block, word, bit = _place_of(column)
    for part in range(len(new)):
        if part < settings.symbol_words:
            changed = _by_pairs(old[part]) ^ _by_pairs(new[part])
        elif part < settings.first_interval:
            changed = old[part] ^ new[part]
        else:
            changed = intervals.bins_rejected(old[part]) ^ intervals.bins_rejected(new[part])
        while changed:
            index.blocks[block, 64 * part + trailing_zeros(changed), word] ^= bit
            changed = without_lowest(changed)
    toggle_free(index, slot)


@inline
def toggle_free(index: Index, slot: int) -> None:
    block, word, bit = _place_of(int(index.column_of[slot]))
    index.blocks[block][-1][word] ^= bit


@inline
def _place_of(column: int) -> tuple[int, int, int]:
    """Its block, its word there, and its bit."""
    return (
        column // BLOCK_SLOTS,
        column >> 6 & BLOCK_WORDS - 1,
        1 << (column & 63),
    )


@inline
def needs_packing(index: Index, n_free: int, n_slots: int) -> bool:
    """Whether a new rule would find no free column, or far too many."""
    free_columns = n_free - index.n_left_out
    is_short = (free_columns == 0) & (n_free > 0)
    return is_short | (free_columns > max((n_slots - n_free) >> 1, BLOCK_SLOTS))


@apart
def pack(index: Index, conditions: IntegerTable, free_slots: Indices, settings: Settings) -> None:
    """Build the index again, with an eighth as many free columns as there are rules."""
    n_slots, n_free = len(conditions), len(free_slots)
    index.n_left_out = max(n_free - max((n_slots - n_free) >> 3, BLOCK_SLOTS // 8), 0)
    for block in range((index.n_columns + BLOCK_SLOTS - 1) // BLOCK_SLOTS):
        for row in range(index.blocks.shape[1]):
            for word in range(BLOCK_WORDS):
                index.blocks[block, row, word] = -(row == index.blocks.shape[1] - 1)
        for word in range(BLOCK_WORDS):
            index.matching[block * BLOCK_WORDS + word] = 0
    for slot in range(n_slots):
        index.column_of[slot] = 0
    for number in range(index.n_left_out):
        index.column_of[free_slots[number]] = _NO_COLUMN
    index.n_columns = 0
    for slot in range(n_slots):
        if index.column_of[slot] != _NO_COLUMN:
            index.column_of[slot], index.slot_of[index.n_columns] = index.n_columns, slot
            enter(index, slot, index.no_condition, conditions[slot], settings)
    for number in range(index.n_left_out, n_free):
        toggle_free(index, free_slots[number])


@jit
def look_up(
    index: Index, situation: Integers, rules: Rules, found: RuleSet, settings: Settings
) -> None:
    """Find the rules that match, in the order of their slots."""
    rows = index.chosen_rows
    n_pairs = (settings.n_symbols + 1) >> 1
    for pair in range(n_pairs):
        nibble = situation[pair >> 4] >> 4 * (pair & 15)
        rows[pair] = 4 * pair + (nibble >> 1 & 1) + (nibble >> 2 & 2)
    for word in range(settings.symbol_words, settings.n_words):
        sensed, is_exact = situation[word], word >= settings.first_interval
        value = intervals.bin_of(sensed) if is_exact else trailing_zeros(sensed)
        rows[n_pairs + word - settings.symbol_words] = 64 * word + value
    n_words, size = (index.n_columns + 63) >> 6, 0
    is_dense = found.size >= n_words  # as the last set suggests
    for first in range(0, n_words, GROUP):
        end = min(first + GROUP, n_words)
        for word in range(first, end, BLOCK_WORDS):
            _in_no_row(index.blocks[word // BLOCK_WORDS], rows, index.matching, word)
        was, size = size, list_ones(index.matching, first, end, is_dense, found.slots, size)
        if index.n_left_out:
            for member in range(was, size):
                found.slots[member] = index.slot_of[found.slots[member]]
        if end < n_words:
            for member in range(was, size):
                prefetch(rules, found.slots[member])
    found.size = size


@extending.intrinsic  # type: ignore[untyped-decorator]
def _in_no_row(typing: Any, block: Any, rows: Any, out: Any, start: Any) -> Any:
    """`out[start:][:32] = ~np.bitwise_or.reduce(block[rows])`, in vector instructions."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        block, rows, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], values, strict=False)
        )
        line = ir.VectorType(WORD, BLOCK_WORDS)
        lines = builder.bitcast(block.data, line.as_pointer())
        union = cgutils.alloca_once_value(builder, ir.Constant(line, None))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), WORD)
            rejecting = builder.load(builder.gep(lines, [row]), align=8)
            builder.store(builder.or_(builder.load(union), rejecting), union)
        target = builder.bitcast(builder.gep(out.data, [values[3]]), line.as_pointer())
        builder.store(builder.not_(builder.load(union)), target, align=8)

    return types.none(block, rows, out, types.int64), emit
