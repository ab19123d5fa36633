"""A *cell* is one value of an input that isn't a bit, for extensions that keep a table by value.

A wide attribute has a cell for each value, and an exact real input one for each 32nd of its range.
"""

from xcs.encoding.shape import REAL_CELLS
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import trailing_zeros
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.rules import intervals

CELL_WIDTH = (intervals.TOP + 1) // REAL_CELLS


def cell_counts(settings: Settings) -> list[int]:
    """How many each such input has. A wide attribute's last one is for a missing value."""
    n_exact = settings.n_words - settings.first_interval
    return [*(settings.n_values + 1), *[REAL_CELLS] * n_exact]


@inline
def cell_at(situation: Integers, word: int, settings: Settings) -> int:
    if word < settings.first_interval:
        return trailing_zeros(situation[word])
    return intervals.position(situation[word]) // CELL_WIDTH
