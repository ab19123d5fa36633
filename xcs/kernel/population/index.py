"""Finds the rules that match a situation without testing them one by one.

The index is a table of bits with a column for each slot of the population. A row stands for one
thing that an input may show, and marks the rules that reject it. There is a row for each of the
values of three neighbouring bits, and for each value of a wide attribute. The last row marks the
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
from xcs.kernel.compiler.struct_types import WORD
from xcs.kernel.compiler.structs import Indices, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.population import triples
from xcs.kernel.population.triples import N_VALUES
from xcs.kernel.rules import intervals
from xcs.kernel.rules.rule import RuleSet

BLOCK_WORDS = 32
BLOCK_COLUMNS = 64 * BLOCK_WORDS
_AT_ONCE = 64 // N_VALUES  # triples
_NO_COLUMN = 2**32 - 1


class Index(Struct):
    blocks: Annotated[NDArray[np.int64], array_of(np.int64, 3)]  # block, row, word
    n_triples: int
    chosen_rows: Indices
    matching: Integers
    no_condition: Integers  # what an unused column describes
    n_columns: int  # how many are in use
    # The columns are in the order of their slots.
    column_of: Indices
    slot_of: Indices
    n_left_out: int  # This many of the population's `free_slots`, the first, have no column.


def new_index(capacity: int, settings: Settings) -> Index:
    n_blocks = -(-capacity // BLOCK_COLUMNS)
    n_triples = triples.count(settings.n_symbols)
    n_attributes = settings.n_words - settings.symbol_words
    blocks = zeros((n_blocks, N_VALUES * n_triples + 64 * n_attributes + 1, BLOCK_WORDS))
    blocks[:, -1] = -1
    chosen_rows = zeros(n_triples + n_attributes + 1, np.uint32)
    chosen_rows[-1] = blocks.shape[1] - 1
    matching = zeros(n_blocks * BLOCK_WORDS + GROUP)
    same = {name: np.arange(capacity, dtype=np.uint32) for name in ("column_of", "slot_of")}
    return Index(
        blocks=blocks,
        n_triples=n_triples,
        chosen_rows=chosen_rows,
        matching=matching,
        no_condition=zeros(settings.n_words),
        **same,
    )


@inline
def _triples_of(index: Index, word: int) -> tuple[int, int]:
    """How many come before a word's triples, and how many it has."""
    before = triples.IN_A_WORD * word
    return before, min(index.n_triples - before, triples.IN_A_WORD)


@inline
def _first_row(index: Index, attribute: int) -> int:
    return N_VALUES * index.n_triples + 64 * attribute


@inline
def _blocks_in_use(index: Index) -> int:
    return (index.n_columns + BLOCK_COLUMNS - 1) // BLOCK_COLUMNS


@inline
def enter(index: Index, slot: int, old: Integers, new: Integers, settings: Settings) -> None:
    """Put a condition in a free slot, whose column still describes its old one."""
    column = int(index.column_of[slot])
    index.n_columns = max(index.n_columns, column + 1)
    for word in range(settings.symbol_words):
        before, n_triples = _triples_of(index, word)
        for first in range(0, n_triples, _AT_ONCE):
            end = min(first + _AT_ONCE, n_triples)
            changed = triples.changed(old[word], new[word], first, end)
            _toggle(index, column, N_VALUES * (before + first), changed)
    for word in range(settings.symbol_words, settings.n_words):
        if word < settings.first_interval:
            changed = old[word] ^ new[word]
        else:
            changed = intervals.bins_rejected(old[word]) ^ intervals.bins_rejected(new[word])
        _toggle(index, column, _first_row(index, word - settings.symbol_words), changed)
    toggle_free(index, slot)


@inline
def toggle_free(index: Index, slot: int) -> None:
    _toggle(index, int(index.column_of[slot]), index.blocks.shape[1] - 1, 1)


@inline
def _toggle(index: Index, column: int, first: int, rows: int) -> None:
    """Change a column's marks in some of 64 rows, which have a bit each."""
    block, word, bit = column // BLOCK_COLUMNS, column >> 6 & BLOCK_WORDS - 1, 1 << (column & 63)
    while rows:
        index.blocks[block, first + trailing_zeros(rows), word] ^= bit
        rows = without_lowest(rows)


@inline
def needs_packing(index: Index, n_free: int, n_slots: int) -> bool:
    """Whether a new rule would find no free column, or far too many."""
    free_columns = n_free - index.n_left_out
    is_short = (free_columns == 0) & (n_free > 0)
    return is_short | (free_columns > max((n_slots - n_free) >> 1, BLOCK_COLUMNS))


@apart
def pack(index: Index, conditions: IntegerTable, free_slots: Indices, settings: Settings) -> None:
    """Build the index again, with an eighth as many free columns as there are rules."""
    n_slots, n_free = len(conditions), len(free_slots)
    index.n_left_out = max(n_free - max((n_slots - n_free) >> 3, BLOCK_COLUMNS // 8), 0)
    for block in range(_blocks_in_use(index)):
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
def look_up(index: Index, situation: Integers, found: RuleSet, settings: Settings) -> None:
    """Find the rules that match, in the order of their slots."""
    rows = index.chosen_rows
    for word in range(settings.symbol_words):
        (before, n_triples), sensed = _triples_of(index, word), situation[word]
        for triple in range(n_triples):
            rows[before + triple] = N_VALUES * (before + triple) + triples.value(sensed, triple)
    for word in range(settings.symbol_words, settings.n_words):
        sensed, attribute = situation[word], word - settings.symbol_words
        is_exact = word >= settings.first_interval
        value = intervals.bin_of(sensed) if is_exact else trailing_zeros(sensed)
        rows[index.n_triples + attribute] = _first_row(index, attribute) + value
    for block in range(_blocks_in_use(index)):
        _in_no_row(index.blocks[block], rows, index.matching, block * BLOCK_WORDS)
    found.size = list_ones(index.matching, (index.n_columns + 63) >> 6, found.slots, found.size)
    if index.n_left_out:
        for member, column in enumerate(found):
            found.slots[member] = index.slot_of[column]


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
