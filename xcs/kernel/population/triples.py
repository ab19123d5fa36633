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
    return int(_VALUE[shift_right(situation_word, 6 * triple) & 63])


@inline
def rejected(condition_word: int, first: int, end: int) -> int:
    """A bit for each value of these triples, which are at most eight. It is 1 if rejected."""
    bits = 0
    for triple in range(first, end):
        of_triple = np.int64(_REJECTED[shift_right(condition_word, 6 * triple) & 63])
        bits |= of_triple << N_VALUES * (triple - first)
    return bits
