"""Conditions, and the situations that they match. A situation is the input and the register.

Both are stored in 64-bit words. Each position, or "place", has one bit for each value that it can
take. A situation sets the bit of the value that is there. A condition sets the bits of the values
that it rejects, so `#` sets none, and the two match when they have no bit in common. A binary place
takes two bits. An input with more values takes a whole word (see `wide_attributes.py`).
The last words may hold exact intervals, which work differently (see `intervals.py`).
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import count_ones
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.rules import intervals

# The symbols, in the order of `xcs.encoding.actions.SYMBOLS`.
ZERO, ONE, HASH = 0, 1, 2


@inline
def bit_at(situation: Integers, place: int) -> int:
    return situation[place >> 5] >> (2 * (place & 31) + 1) & 1


@inline
def set_bit(situation: Integers, place: int, bit: int) -> None:
    shift = 2 * (place & 31)
    situation[place >> 5] = situation[place >> 5] & ~(3 << shift) | (1 + bit) << shift


@inline
def symbol_at(condition: Integers, place: int) -> int:
    return HASH - (condition[place >> 5] >> 2 * (place & 31) & 3)


@inline
def set_symbol(condition: Integers, place: int, symbol: int) -> None:
    shift = 2 * (place & 31)
    condition[place >> 5] = condition[place >> 5] & ~(3 << shift) | (HASH - symbol) << shift


@inline
def copy_words(source: Integers, target: Integers) -> None:
    target[0] = source[0]  # most conditions are one word, and then the loop costs more than this
    for word in range(1, len(target)):
        target[word] = source[word]


@inline
def same_words(first: Integers, second: Integers) -> bool:
    difference = 0
    for word in range(len(first)):
        difference |= first[word] ^ second[word]
    return difference == 0


@inline
def is_more_general(general: Integers, specific: Integers, settings: Settings) -> bool:
    """Whether the first accepts all that the second does, and more."""
    only_general = only_specific = 0
    for word in range(settings.first_interval):
        only_general |= general[word] & ~specific[word]
        only_specific |= specific[word] & ~general[word]
    for word in range(settings.first_interval, settings.n_words):
        only_general |= intervals.shared(general[word], specific[word]) ^ specific[word]
        only_specific |= general[word] ^ specific[word]
    return (only_general == 0) & (only_specific != 0)


@inline
def generality(condition: Integers, settings: Settings) -> float:
    """The share of `#`. A wide attribute counts by the share of its values that it accepts."""
    symbols = 0
    for word in range(settings.symbol_words):
        symbols += count_ones(condition[word])
    specified = float(symbols)
    for attribute, n_values in enumerate(settings.n_values):
        specified += count_ones(condition[settings.symbol_words + attribute]) / n_values
    for word in range(settings.first_interval, settings.n_words):
        specified += intervals.share_rejected(condition[word])
    return 1 - specified / settings.n_places
