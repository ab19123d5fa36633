"""Checks on what a user's function does, since the kernel itself checks nothing.

Each guard wraps the user's function in one that the kernel calls instead. The wrapper raises an
error if the result would corrupt the learner.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import EVEN, shift_right
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.matching.prediction_array import PredictionArray
from xcs.kernel.rng import Rng
from xcs.kernel.rules import intervals
from xcs.kernel.rules.rule import COVERING, TINY, Child, Rule, Rules, RuleSet
from xcs.kernel.trial import boolean_functions
from xcs.kernel.trial.world import World

Function = Callable[..., Any]

# Sums of such numbers stay finite.
HUGE = 1e90
_CHILD = ("condition", "action", "prediction", "prediction_error", "fitness")


class Guard(NamedTuple):
    wrap: Callable[[Function], Function]
    written: dict[int, tuple[str, ...]]  # the fields that it may set, by the argument's position
    hidden: str | None  # a field of a rule that it may not read


GUARDS: dict[str, Guard] = {}


def _guards(
    written: dict[int, tuple[str, ...]] | None = None, hidden: str | None = None
) -> Callable[[Function], Guard]:
    """Make a function the guard of the hook whose name it has."""
    return lambda wrap: GUARDS.setdefault(wrap.__name__, Guard(wrap, written or {}, hidden))


@_guards()
def own_selection(own: Function) -> Function:
    def guarded(rules: Rules, niche: RuleSet, settings: Settings, rng: Rng) -> int:
        chosen = own(rules, niche, settings, rng)
        for slot in niche:
            if slot == chosen:
                return slot
        raise ValueError("own_selection must return one of the niche's slots")

    return guarded


@_guards(written={0: _CHILD})
def own_mutation(own: Function) -> Function:
    def guarded(child: Child, situation: Integers, settings: Settings, rng: Rng) -> None:
        own(child, situation, settings, rng)
        _check_child(child, settings)

    return guarded


@_guards(written={0: _CHILD, 1: _CHILD})
def own_crossover(own: Function) -> Function:
    def guarded(first: Child, second: Child, settings: Settings, rng: Rng) -> None:
        own(first, second, settings, rng)
        _check_child(first, settings)
        _check_child(second, settings)

    return guarded


@_guards()
def own_accuracy(own: Function) -> Function:
    def guarded(rule: Rule, settings: Settings) -> float:
        accuracy: float = own(rule, settings)
        if not 0 <= accuracy < HUGE:
            raise ValueError("own_accuracy must return a number from 0 to 1e90")
        return accuracy

    return guarded


# A vote is worked out only when its rule is updated, so it would miss the GA's new time stamps.
@_guards(hidden="time_stamp")
def own_deletion_vote(own: Function) -> Function:
    def guarded(rule: Rule, mean_fitness: float, settings: Settings) -> float:
        vote: float = own(rule, mean_fitness, settings)
        if not 0 <= vote < HUGE:
            raise ValueError("own_deletion_vote must return a number from 0 to 1e90")
        return vote

    return guarded


@_guards(written={0: ("",)})
def own_covering(own: Function) -> Function:
    def guarded(condition: Integers, situation: Integers, settings: Settings, rng: Rng) -> None:
        own(condition, situation, settings, rng)
        _check_condition(condition, settings)
        if not _matches(condition, situation, settings):
            raise ValueError("own_covering must make a condition that matches the situation")

    return guarded


@_guards(written={0: _CHILD})
def own_birth(own: Function) -> Function:
    def guarded(
        child: Child, origin: int, situation: Integers, settings: Settings, rng: Rng
    ) -> None:
        own(child, origin, situation, settings, rng)
        _check_child(child, settings)
        if origin == COVERING and not _matches(child.condition, situation, settings):
            raise ValueError("own_birth must leave a covering rule matching the situation")

    return guarded


@_guards()
def own_subsumption(own: Function) -> Function:
    def guarded(rule: Rule, settings: Settings) -> bool:
        may = own(rule, settings)
        if may != 0 and may != 1:
            raise ValueError("own_subsumption must return True or False")
        return bool(may)

    return guarded


@_guards(written={0: ("prediction", "prediction_error")})
def own_update(own: Function) -> Function:
    def guarded(rule: Rule, payoff: float, fitness_share: float, settings: Settings) -> None:
        own(rule, payoff, fitness_share, settings)
        if not (abs(rule.prediction) < HUGE and 0 <= rule.prediction_error < HUGE):
            raise ValueError("own_update must leave a finite prediction, and an error of 0 or more")
        rule.prediction_error = max(rule.prediction_error, TINY)

    return guarded


@_guards()
def own_action_selection(own: Function) -> Function:
    def guarded(array: PredictionArray, best: int, settings: Settings, rng: Rng) -> int:
        entry = own(array, best, settings, rng)
        if not 0 <= entry < array.size or entry != int(entry):
            raise ValueError("own_action_selection must return an entry below array.size")
        return int(entry)

    return guarded


@_guards()
def own_answer(own: Function) -> Function:
    def guarded(world: World) -> int:
        bits = world.own_bits
        for place in range(len(bits)):
            bits[place] = boolean_functions.read(world.sensation, world.places, place)
        answer = own(bits)
        if answer != 0 and answer != 1:
            raise ValueError("A Boolean function must return 0, 1, False or True")
        return int(answer)

    return guarded


@inline
def _matches(condition: Integers, situation: Integers, settings: Settings) -> bool:
    rejected = 0
    for word in range(settings.first_interval):
        rejected |= condition[word] & situation[word]
    return rejected == 0 and intervals.accept_all(condition, situation, settings)


@inline
def _check_child(child: Child, settings: Settings) -> None:
    _check_condition(child.condition, settings)
    if not 0 <= child.action < settings.n_external * settings.n_internal:
        raise ValueError("Your operator gave a child an action that doesn't exist")
    if not (
        abs(child.prediction) < HUGE
        and 0 <= child.prediction_error < HUGE
        and 0 <= child.fitness <= 1
    ):
        raise ValueError("Your operator gave a child an estimate that is out of range")


@inline
def _check_condition(condition: Integers, settings: Settings) -> None:
    for word in range(settings.symbol_words):
        rejected, places = condition[word], settings.n_symbols - 32 * word
        if rejected & shift_right(rejected, 1) & EVEN or (places < 32 and rejected >> 2 * places):
            raise ValueError("Your operator made a condition with a symbol or place that isn't one")
    for attribute, n_values in enumerate(settings.n_values):
        rejected = condition[settings.symbol_words + attribute]
        if not 0 <= rejected < (2 << n_values) - 1:
            raise ValueError("Your operator made a condition that accepts no value of an attribute")
        values = (1 << n_values) - 1 & ~rejected
        if settings.is_ordered[attribute] and values + (values & -values) & values:
            raise ValueError("Your operator made a condition whose bins aren't one interval")
    for word in range(settings.first_interval, settings.n_words):
        low, high = intervals.ends(condition[word])
        if condition[word] & ~intervals.MARGINS or low > high:
            raise ValueError("Your operator made an interval whose ends are in the wrong order")
