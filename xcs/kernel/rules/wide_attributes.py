"""Wide attributes: inputs with more than two values, such as categories and binned real numbers.

An attribute of n values takes one word of a condition: bit v rejects value v, and bit n rejects
"missing". The values that an ordered attribute accepts are always one interval. The functions here
return the attribute's word of the condition, and `sensed` is its word of the situation.
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import leading_zeros, trailing_zeros
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.rng import Rng, below, chance


@inline
def _span(low: int, high: int) -> int:
    return (2 << high) - (1 << low)


@jit
def around(sensed: int, attribute: int, settings: Settings, rng: Rng) -> int:
    """Accept the sensed value alone or, if it is ordered, a random interval that holds it."""
    missing = settings.n_values[attribute]
    value = trailing_zeros(sensed)
    accepted = sensed
    if settings.is_ordered[attribute] and value != missing:
        reach = 1 + int(settings.cover_spread * missing)
        low = max(value - below(rng, reach), 0)
        accepted = _span(low, min(value + below(rng, reach), missing - 1))
    return _span(0, missing) & ~accepted


@jit
def mutated(rejected: int, sensed: int, attribute: int, settings: Settings, rng: Rng) -> int:
    """Turn `#` into a test or a test into `#`, move an interval's end, or flip one category."""
    if rejected == 0:
        return around(sensed, attribute, settings, rng)
    missing = settings.n_values[attribute]
    everything = _span(0, missing)
    accepted = everything & ~rejected
    interval = accepted & ~(1 << missing)
    if chance(rng, 0.25):
        changed = everything
    elif not settings.is_ordered[attribute]:
        changed = accepted ^ 1 << below(rng, missing + 1)
    elif interval == 0 or chance(rng, 0.1):
        changed = accepted ^ 1 << missing
    else:
        changed = accepted ^ interval | _moved(interval, missing, settings, rng)
    if changed == 0 or (settings.mutation != "free" and not changed & sensed):
        return rejected
    return everything & ~changed


@inline
def _moved(interval: int, n_values: int, settings: Settings, rng: Rng) -> int:
    low, high = trailing_zeros(interval), 63 - leading_zeros(interval)
    step = (1 + below(rng, max(int(settings.mutation_step * n_values), 1))) * (
        2 * below(rng, 2) - 1
    )
    if below(rng, 2):
        return _span(min(max(low + step, 0), high), high)
    return _span(low, max(min(high + step, n_values - 1), low))
