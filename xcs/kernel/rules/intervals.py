"""Exact intervals: conditions on real inputs that aren't cut into bins.

They take the last words of a situation, which hold each input as a multiple of 2^-40 of its range.
A condition's word holds two margins of 31 bits: how far its interval stays from the range's lower
end, and from its upper end. So 0 is `#`. An input beyond the range counts as being at its end.
"""

from xcs.encoding.shape import INPUT_BITS, MARGIN_BITS
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import wrapping_add
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.rng import Rng, uniform

TOP = 2**MARGIN_BITS - 1
MARGINS = TOP | TOP << 32
# For the index, the range is cut into 64 bins.
_TO_BIN = MARGIN_BITS - 6


@inline
def position(sensed: int) -> int:
    return min(max(sensed >> INPUT_BITS - MARGIN_BITS, 0), TOP)


@inline
def ends(word: int) -> tuple[int, int]:
    return word & TOP, TOP - (word >> 32)


@inline
def between(low: int, high: int) -> int:
    return max(low, 0) | TOP - min(high, TOP) << 32


@inline
def probe(sensed: int) -> int:
    """Added to an interval's word, this overflows a margin unless the interval holds the input."""
    return TOP - position(sensed) | position(sensed) << 32


@inline
def overflow(word: int, probed: int) -> int:
    return wrapping_add(word, probed) & ~MARGINS


@inline
def accept_all(condition: Integers, situation: Integers, settings: Settings) -> bool:
    rejected = 0
    for word in range(settings.first_interval, settings.n_words):
        rejected |= overflow(condition[word], probe(situation[word]))
    return rejected == 0


@inline
def shared(first: int, second: int) -> int:
    """The part that two intervals have in common."""
    return max(first & TOP, second & TOP) | max(first >> 32, second >> 32) << 32


@inline
def share_rejected(word: int) -> float:
    return ((word & TOP) + (word >> 32)) / (TOP + 1)


@inline
def bin_of(sensed: int) -> int:
    return position(sensed) >> _TO_BIN


@inline
def bins_rejected(word: int) -> int:
    """A bit for each bin that the interval doesn't touch."""
    low, high = ends(word)
    return ~(-1 << (low >> _TO_BIN)) | -2 << (high >> _TO_BIN)


@jit
def around(sensed: int, settings: Settings, rng: Rng) -> int:
    """A random interval that holds the input (Wilson 2002)."""
    reach = settings.cover_spread * TOP
    low = position(sensed) - int(uniform(rng) * reach)
    return between(low, position(sensed) + int(uniform(rng) * reach))


@jit
def mutated(word: int, sensed: int, settings: Settings, rng: Rng) -> int:
    """Move both ends. The step follows the interval's own width, so it suits every scale."""
    low, high = ends(word)
    step = settings.mutation_step * (high - low + 1)
    down, up = int(step * (2 * uniform(rng) - 1)), int(step * (2 * uniform(rng) - 1))
    low, high = low - down, high + up
    if settings.mutation != "free":
        low, high = min(low, position(sensed)), max(high, position(sensed))
    return between(low, high) if max(low, 0) <= min(high, TOP) else word
