"""What each rule adds up: its misses (payoff minus prediction), in all and by the input's values.

A *cell* is one value of one input. It holds how often the rule has met that value, and the sum of
its misses there. A bit needs only the cell of its 1, since the rest of the total belongs to its 0.
The sums never decay, because the first clue to a large problem can take a million payoffs to see.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Indices, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.extensions.cells import cell_at, cell_counts
from xcs.kernel.population.population import Population, new_child
from xcs.kernel.rules.condition import bit_at
from xcs.kernel.rules.rule import Child

# A cell's numbers are single precision, for speed, and can't count any further than this.
MOST_COUNTED = 2**24

TALLY = np.dtype(
    [
        ("generation", np.int64),  # of the rule that it belongs to
        ("count", np.int64),
        ("sum", np.float64),
        ("squares", np.float64),
        ("proof", np.int64),  # how many payoffs it takes to see what this rule was made for
        ("next_test", np.int64),  # the count at which the inputs are next tested
        ("next_review", np.int64),
        ("is_settled", np.int64),
    ]
)


class Evidence(Struct):
    tallies: Annotated[NDArray[Any], array_of(TALLY)]
    cells: Annotated[NDArray[np.float32], array_of(np.float32, 3)]  # slot, counts or sums, cell
    first_cells: Integers  # of each input that isn't a bit, and then the number of all cells
    # The situation at hand: its bits as numbers, and the cells of its other inputs.
    bits: Annotated[NDArray[np.float32], array_of(np.float32)]
    met: Indices
    child: Child


def new_evidence(population: Population, settings: Settings) -> Evidence:
    n_slots = len(population.rules)
    sizes = [settings.n_symbols, *cell_counts(settings)]
    return Evidence(
        tallies=zeros(n_slots, TALLY),
        cells=zeros((n_slots, 2, int(sum(sizes))), np.float32),
        first_cells=np.cumsum(sizes, dtype=np.int64),
        bits=zeros(settings.n_symbols, np.float32),
        met=zeros(len(sizes) - 1, np.uint32),
        child=new_child(population),
    )


def are_sound(
    evidence: Evidence, population: Population, conditions: IntegerTable, settings: Settings
) -> bool:
    """Whether each rule could have counted this. Otherwise it might split on a bit that it has."""
    used, n_symbols = slice(population.n_slots), settings.n_symbols
    tallies = evidence.tallies[used]
    is_open = tallies["generation"] == population.rules["generation"][used]
    is_open &= tallies["count"] > 0
    counts, sums = evidence.cells[used][is_open].transpose(1, 0, 2)
    total, summed, squares = (tallies[name][is_open, None] for name in ("count", "sum", "squares"))
    is_specified = packing.unpack(conditions[is_open], n_symbols) != 0
    bound = 2 * np.sqrt(total * squares) + 1e-9  # by Cauchy and Schwarz, with room for rounding
    return bool(
        np.all((tallies["count"] >= 0) & (tallies["count"] <= MOST_COUNTED))
        and np.all(tallies["generation"] <= population.generation)
        and np.all((counts >= 0) & (counts <= total))
        and np.all((counts[:, :n_symbols] % total == 0) | ~is_specified)
        and np.all((np.abs(sums) <= bound) & (np.abs(summed) <= bound) & (bound < 1e30))
    )


@inline
def open_tally(evidence: Evidence, slot: int, generation: int, proof: int) -> None:
    """Start a new rule's tally. Its cells are cleared at its first payoff, which may never come."""
    tally = evidence.tallies[slot]
    tally.generation = generation
    tally.proof = tally.next_review = proof
    tally.count = tally.is_settled = 0


@inline
def read_situation(evidence: Evidence, situation: Integers, settings: Settings) -> None:
    for place in range(settings.n_symbols):
        evidence.bits[place] = bit_at(situation, place)
    for word in range(settings.symbol_words, settings.n_words):
        number = word - settings.symbol_words
        evidence.met[number] = evidence.first_cells[number] + cell_at(situation, word, settings)


@inline
def count_miss(evidence: Evidence, slot: int, miss: float) -> None:
    """Add a miss in the situation that was last read."""
    tally, bits = evidence.tallies[slot], evidence.bits
    counts, sums = evidence.cells[slot, 0], evidence.cells[slot, 1]
    if tally.count % MOST_COUNTED == 0:
        tally.count = tally.next_test = 0
        tally.sum = tally.squares = 0.0
        tally.next_review = tally.proof
        for cell in range(len(counts)):
            counts[cell] = sums[cell] = 0
    tally.count += 1
    tally.sum += miss
    tally.squares += miss * miss
    short = np.float32(miss if abs(miss) > 1e-15 else 0.0)  # Far smaller numbers are slow.
    for place in range(len(bits)):
        counts[place] += bits[place]
        sums[place] += bits[place] * short
    for cell in evidence.met:
        counts[cell] += 1
        sums[cell] += short
