"""The test: is there a cut through a rule's inputs whose two sides have different mean misses?

A cut parts a bit's 1 from its 0, one category from all others, the values from some point upwards
from those below, or a missing value from the rest. It is judged as in a two-sample z-test.
"""

from typing import NamedTuple

import numpy as np

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.extensions.cells import CELL_WIDTH
from xcs.kernel.extensions.evidence.tallies import Evidence
from xcs.kernel.rules import intervals

NO_CUT = -1


class Cut(NamedTuple):
    word: int  # of the condition, or `NO_CUT`
    # For each side, what a condition's word must be to accept only that side.
    inside: int
    outside: int
    n_inside: float  # how many of the rule's payoffs came from inside
    excess: float  # their summed misses, less what the rule's mean miss accounts for
    explained: float  # the part of the squared misses that the cut explains


@jit
def strongest_cut(evidence: Evidence, slot: int, settings: Settings) -> Cut:
    """The cut that explains most, of those that pass `split_threshold` and differ by over ε0."""
    tally, counts, sums = evidence.tallies[slot], evidence.cells[slot, 0], evidence.cells[slot, 1]
    total, mean = float(tally.count), tally.sum / tally.count
    variance = tally.squares / total - mean**2
    best = Cut(NO_CUT, 0, 0, 0.0, 0.0, settings.split_threshold**2 * variance)
    # No cut explains more than all of the variance, and one that is only rounding doesn't count.
    if total <= settings.split_threshold**2 or variance <= 1e-6 * mean**2:
        return best
    sample = (total, mean, settings.epsilon_0)
    for place in range(settings.n_symbols):
        zero = 1 << 2 * (place & 31)
        here = np.float64(counts[place]), np.float64(sums[place])
        best = _stronger(best, (place >> 5, zero, zero << 1), here[0], here[1], sample)
    for word in range(settings.symbol_words, settings.n_words):
        number = word - settings.symbol_words
        first, end = evidence.first_cells[number], evidence.first_cells[number + 1]
        last, count, summed = end - first - 1, 0.0, 0.0
        for value in range(last, -1, -1):
            if counts[first + value] == 0:
                continue
            here = np.float64(counts[first + value]), np.float64(sums[first + value])
            if word >= settings.first_interval:
                count, summed, edge = count + here[0], summed + here[1], value * CELL_WIDTH
                sides = intervals.between(edge, intervals.TOP), intervals.between(0, edge - 1)
                best = _stronger(best, (word, sides[0], sides[1]), count, summed, sample)
            elif settings.is_ordered[number] and value < last:  # The last value is "missing".
                count, summed = count + here[0], summed + here[1]
                inside = (1 << last) - (1 << value)
                best = _stronger(best, _parting(word, inside, last), count, summed, sample)
            else:
                best = _stronger(best, _parting(word, 1 << value, last), here[0], here[1], sample)
    return best


@inline
def _parting(word: int, inside: int, last: int) -> tuple[int, int, int]:
    """Each side of a wide attribute rejects the other side's values."""
    return word, ((2 << last) - 1) ^ inside, inside


@inline
def _stronger(
    best: Cut,
    sides: tuple[int, int, int],
    count: float,
    summed: float,
    sample: tuple[float, float, float],
) -> Cut:
    """The best cut so far or, if it is stronger, one with this count and sum on its inside."""
    total, mean, least_difference = sample
    excess, weight = summed - count * mean, count * (total - count) * (1 / total)
    # The two sides' means differ by excess / weight.
    if excess**2 > best.explained * weight and abs(excess) > least_difference * weight > 0:
        return Cut(sides[0], sides[1], sides[2], count, excess, excess**2 / weight)
    return best
