"""Choosing an entry of the prediction array: the best one, or a random one."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.matching.prediction_array import PredictionArray
from xcs.kernel.matching.register import internal_action
from xcs.kernel.rng import Rng, below, uniform

_ANY = -1


@inline
def best_entry(array: PredictionArray, rng: Rng) -> int:
    """The entry of highest merit (its prediction, plus any optimism). Ties go at random."""
    best, highest = 0, array.merits[0]
    for entry in range(1, array.size):
        best = entry if array.merits[entry] > highest else best
        highest = max(highest, array.merits[entry])
    ties = 1
    for entry in range(best + 1, array.size):
        if array.merits[entry] == highest:
            ties += 1
            best = entry if below(rng, ties) == 0 else best
    return best


@replaceable("own_action_selection")
@inline
def select_action(array: PredictionArray, best: int, settings: Settings, rng: Rng) -> int:
    """The entry for a step that doesn't simply take the best."""
    if settings.hierarchical_exploration:  # Lanzi 1998, section 7.2.2
        return _draw(array, internal_action(array.actions[best], settings), settings, rng)
    if settings.action_selection == "uniform":
        return below(rng, array.size)
    return _draw(array, _ANY, settings, rng)


@jit
def _draw(array: PredictionArray, internal: int, settings: Settings, rng: Rng) -> int:
    """A random entry among those with this internal action."""
    total = 0.0
    for entry in range(array.size):
        total += _weight(array, entry, internal, settings)
    point = uniform(rng) * total
    chosen = 0
    for entry in range(array.size):
        weight = _weight(array, entry, internal, settings)
        chosen = entry if (weight > 0) & (point >= 0) else chosen
        point -= weight
    return chosen


@inline
def _weight(array: PredictionArray, entry: int, internal: int, settings: Settings) -> float:
    action = array.actions[entry]
    first = internal * settings.n_external
    is_allowed = (internal == _ANY) | (first <= action) & (action < first + settings.n_external)
    if settings.action_selection == "uniform":
        return 1.0 * is_allowed
    # The tiny minimum gives all entries the same chance when no prediction is above zero.
    weight: float = max(array.predictions[entry], 1e-12 * settings.payoff_range)
    return weight * is_allowed
