"""The history: the action sets of this problem that still wait for their payoff.

Usually these are just [A]₋₁ and [A]. With `trace_decay` (λ) above 0, a payoff also draws on later
rewards, so the history reaches back to the problem's start or the last action that wasn't the best.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.lines import SURPLUS, copy_indices, sift
from xcs.kernel.compiler.structs import Indices, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.population.population import Population, keep_survivors
from xcs.kernel.rules.condition import copy_words, same_words
from xcs.kernel.rules.rule import RuleSet

# A λ-return looks at most this many steps ahead.
LONGEST = 128

_STEP = np.dtype(
    [
        ("start", np.int64),  # where its action set is, among the history's slots
        ("end", np.int64),
        ("generation", np.int64),
        ("removals", np.int64),
        ("action", np.int64),
        ("prediction", np.float64),  # of that action
        ("best_prediction", np.float64),
        ("was_best", np.int64),
        ("reward", np.float64),
        ("payoff", np.float64),
    ]
)


class History(Struct):
    length: int
    is_replayed: bool  # Its steps were learnt from before, and so are no new evidence.
    steps: Annotated[NDArray[Any], array_of(_STEP)]
    situations: IntegerTable
    slots: Indices


def new_history(settings: Settings) -> History:
    n_steps, n_populations = (LONGEST, 4) if settings.trace_decay else (2, 2)
    return History(
        steps=zeros(n_steps, _STEP),
        situations=zeros((n_steps, settings.n_words)),
        slots=zeros(n_populations * (settings.population_size + 1) + SURPLUS, np.uint32),
    )


@inline
def add_action_set(history: History, matcher: Matcher, chosen: int, best: int) -> None:
    """Form the action set [A] of the chosen entry, as the history's last step."""
    step, match_set, array = history.steps[history.length], matcher.match_set, matcher.array
    step.start = end = history.steps[history.length - 1].end if history.length else 0
    step.action = action = array.actions[chosen]
    step.end = sift(match_set.slots, array.proposals, match_set.size, action, history.slots, end)
    step.generation, step.removals = match_set.generation, match_set.removals
    step.prediction = array.predictions[chosen]
    step.best_prediction = array.predictions[best]
    step.was_best = array.merits[chosen] == array.merits[best]
    copy_words(matcher.situation, history.situations[history.length])
    history.length += 1


@inline
def strayed(history: History, situation: Integers) -> bool:
    """Whether the last action wasn't the best, and changed the situation into this one."""
    last = history.length - 1
    if last < 0 or history.steps[last].was_best:
        return False
    return not stood_still(history, situation)


@inline
def stood_still(history: History, situation: Integers) -> bool:
    """Whether the last action left the situation as it was."""
    return history.length > 0 and same_words(situation, history.situations[history.length - 1])


@inline
def is_repeat(history: History, number: int) -> bool:
    """Whether the history's step before this one took the same action in the same situation."""
    if not number or history.steps[number].action != history.steps[number - 1].action:
        return False
    return same_words(history.situations[number], history.situations[number - 1])


@inline
def work_out_payoffs(
    history: History, reward: float, terminated: bool, truncated: bool, settings: Settings
) -> int:
    """Note the last step's reward, and return how many steps now have a known payoff.

    A step's payoff needs the next step's prediction, so the last step has one only if it ended the
    problem. If the problem was cut off at the step limit instead, the last step is never paid.
    """
    last = history.steps[history.length - 1]
    last.reward = reward
    is_cut = settings.cut_traces and not last.was_best
    room = len(history.slots) - SURPLUS - last.end
    is_full = history.length == len(history.steps) or room <= settings.population_size
    if not (terminated or truncated or is_cut or is_full):
        return 0
    last.payoff = last.reward
    decay = settings.trace_decay if terminated and not is_cut else 0.0
    for number in range(history.length - 2, -1, -1):
        step, following = history.steps[number], history.steps[number + 1]
        ahead = following.best_prediction + decay * (following.payoff - following.best_prediction)
        step.payoff = step.reward + settings.gamma * ahead
        decay = settings.trace_decay
    return history.length if terminated else history.length - 1


@inline
def load_action_set(
    history: History, number: int, population: Population, action_set: RuleSet
) -> None:
    """A step's action set, without the rules that were deleted since."""
    step = history.steps[number]
    action_set.size = size = step.end - step.start
    action_set.generation, action_set.removals = step.generation, step.removals
    copy_indices(history.slots, step.start, size, action_set.slots)
    keep_survivors(population, action_set)


@inline
def keep_last(history: History) -> None:
    """Forget the steps that are paid: all but the last."""
    last = history.length - 1
    start, size = history.steps[last].start, history.steps[last].end - history.steps[last].start
    for member in range(size):
        history.slots[member] = history.slots[start + member]
    history.steps[0] = history.steps[last]
    history.steps[0].start, history.steps[0].end = 0, size
    copy_words(history.situations[last], history.situations[0])
    history.length = 1
