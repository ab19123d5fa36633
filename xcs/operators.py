"""What a user's own operator can call. See docs/how-to/own-operator.md."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import xcs.kernel.trial.loop  # noqa: F401  (declares the hooks)
from xcs.kernel.acting.action_selection import select_action
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import trailing_zeros
from xcs.kernel.compiler.hooks import HOOKS, standard
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.matching.prediction_array import PredictionArray
from xcs.kernel.rng import Rng, below, chance, gaussian, uniform
from xcs.kernel.rules import condition as conditions
from xcs.kernel.rules import intervals
from xcs.kernel.rules.condition import HASH
from xcs.kernel.rules.rule import COVERING, DROP, GA, INITIAL, SPECIFY, SPLIT
from xcs.parameters import OWN

# What each hook does unless it is replaced: `standard_mutation` for `own_mutation`, and so on.
_STANDARD = {hook.replace("own_", "standard_"): HOOKS[hook][0] for hook in OWN if hook in HOOKS}
globals().update(_STANDARD)
_select_action = standard(select_action)
if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]: ...


__all__ = [
    "COVERING",
    "DROP",
    "GA",
    "HASH",
    "INITIAL",
    "SPECIFY",
    "SPLIT",
    "accepted",
    "below",
    "bit_at",
    "chance",
    "gaussian",
    "interval_at",
    "real_at",
    "set_accepted",
    "set_interval",
    "set_symbol",
    "symbol_at",
    "uniform",
    "value_at",
]
__all__ += _STANDARD


@inline
def standard_action_selection(
    array: PredictionArray, best: int, settings: Settings, rng: Rng
) -> int:
    """Of the standard operators, only this one is given an index."""
    if not 0 <= best < array.size:
        raise IndexError("The prediction array has no such entry")
    return _select_action(array, best, settings, rng)


@inline
def bit_at(situation: Integers, place: int) -> int:
    """The input's bit, or after `settings.n_bits` the register's."""
    return conditions.bit_at(situation, _checked_place(situation, place))


@inline
def symbol_at(condition: Integers, place: int) -> int:
    """0, 1 or `HASH`."""
    return conditions.symbol_at(condition, _checked_place(condition, place))


@inline
def set_symbol(condition: Integers, place: int, symbol: int) -> None:
    if not 0 <= symbol <= HASH:
        raise ValueError("A symbol is 0, 1 or HASH")
    conditions.set_symbol(condition, _checked_place(condition, place), symbol)


@inline
def value_at(situation: Integers, attribute: int, settings: Settings) -> int:
    """The bin or category of a wide attribute: `settings.n_values[attribute]` if it is missing."""
    return trailing_zeros(situation[_checked_word(attribute, settings)])


@inline
def accepted(condition: Integers, attribute: int, settings: Settings) -> int:
    """A number whose bit v is set if the condition accepts the wide attribute's value v."""
    rejected = condition[_checked_word(attribute, settings)]
    return int((2 << settings.n_values[attribute]) - 1 & ~rejected)


@inline
def set_accepted(condition: Integers, attribute: int, values: int, settings: Settings) -> None:
    word = _checked_word(attribute, settings)
    condition[word] = (2 << settings.n_values[attribute]) - 1 & ~values


@inline
def real_at(situation: Integers, number: int, settings: Settings) -> float:
    """An exact real input, from 0 at the lower end of its range to 1 at the upper."""
    sensed = situation[_checked_interval(number, settings)]
    return float(intervals.position(sensed) / intervals.TOP)


@inline
def interval_at(condition: Integers, number: int, settings: Settings) -> tuple[float, float]:
    """The ends of the condition's interval for that input, on the same scale."""
    low, high = intervals.ends(condition[_checked_interval(number, settings)])
    return low / intervals.TOP, high / intervals.TOP


@inline
def set_interval(
    condition: Integers, number: int, low: float, high: float, settings: Settings
) -> None:
    if not (low <= high and low <= 1 and high >= 0):
        raise ValueError("An interval needs its lower end first, and a part from 0 to 1")
    ends = round(max(low, 0.0) * intervals.TOP), round(min(high, 1.0) * intervals.TOP)
    condition[_checked_interval(number, settings)] = intervals.between(*ends)


@inline
def _checked_interval(number: int, settings: Settings) -> int:
    if not 0 <= number < settings.n_words - settings.first_interval:
        raise IndexError("A condition has no such exact interval")
    return settings.first_interval + number


@inline
def _checked_place(words: Integers, place: int) -> int:
    if not 0 <= place < 32 * len(words):
        raise IndexError("A condition has no such place")
    return place


@inline
def _checked_word(attribute: int, settings: Settings) -> int:
    if not 0 <= attribute < len(settings.n_values):
        raise IndexError("A condition has no such wide attribute")
    return settings.symbol_words + attribute
