"""A *triple* is three neighbouring symbols of a word, which the index takes as one input.

Matching reads a row for each, so larger groups mean less to read. Beyond three, the table no longer
fits in the processor's cache. A word's last two symbols count as a triple too.
"""

import numpy as np

from xcs.kernel.compiler.bits import shift_right
from xcs.kernel.compiler.jit import inline

N_VALUES, IN_A_WORD = 8, 11

# A triple takes six bits of a situation or a condition. See rules/condition.py.
_SHOWN = [sum(1 << 2 * at + (value >> at & 1) for at in range(3)) for value in range(N_VALUES)]
_VALUES = np.array([[one & bits for one in _SHOWN] for bits in range(64)])
_REJECTED = np.packbits(_VALUES > 0, axis=1, bitorder="little").ravel()
# Beyond an input's end no bit is set, and any value will do, since no condition rejects one.
_VALUE = (np.arange(64)[:, None] == _VALUES).argmax(axis=1).astype(np.uint8)


def count(n_symbols: int) -> int:
    return IN_A_WORD * (n_symbols // 32) + (n_symbols % 32 + 2) // 3


@inline
def value(situation_word: int, triple: int) -> int:
    return int(_VALUE[_bits(situation_word, triple)])


@inline
def changed(old: int, new: int, first: int, end: int) -> int:
    """A bit for each value of up to eight triples: 1 if only one of two conditions rejects it."""
    bits = 0
    for triple in range(first, end):
        was, now = _REJECTED[_bits(old, triple)], _REJECTED[_bits(new, triple)]
        bits |= int(np.int64(was ^ now)) << N_VALUES * (triple - first)
    return bits


@inline
def _bits(word: int, triple: int) -> int:
    return shift_right(word, 6 * triple) & 63
