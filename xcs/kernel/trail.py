"""The trail: the action sets of this problem that still wait for their payoff.

Usually these are just [A]₋₁ and [A]. With `trace_decay` (λ) above 0, a payoff also draws on later
rewards, so the trail reaches back to the problem's start or the last action that wasn't the best.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiler.bits import unsigned
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Indices, Integers, IntegerTable, Struct, array_of, zeros
from xcs.kernel.matching.outlook import Outlook
from xcs.kernel.rules.condition import copy_words, same_words
from xcs.kernel.rules.rule import Rules, RuleSet
from xcs.kernel.settings import Settings

# A λ-return looks at most this many steps ahead.
LONGEST = 128

_STEP = np.dtype(
    [
        ("start", np.int64),  # where its action set is, among the trail's slots
        ("end", np.int64),
        ("generation", np.int64),
        ("action", np.int64),
        ("prediction", np.float64),  # of that action
        ("best_prediction", np.float64),
        ("was_best", np.int64),
        ("reward", np.float64),
        ("payoff", np.float64),
    ]
)


class Trail(Struct):
    length: int
    steps: Annotated[NDArray[Any], array_of(_STEP)]
    situations: IntegerTable
    slots: Indices


def new_trail(settings: Settings) -> Trail:
    n_steps, n_populations = (LONGEST, 4) if settings.trace_decay else (2, 2)
    return Trail(
        steps=zeros(n_steps, _STEP),
        situations=zeros((n_steps, settings.n_words)),
        slots=zeros(n_populations * (settings.population_size + 1), np.uint32),
    )


@inline
def add_action_set(trail: Trail, rules: Rules, outlook: Outlook, chosen: int, best: int) -> None:
    """Form the action set [A] of the chosen entry, as the trail's last step."""
    step, match_set, array = trail.steps[trail.length], outlook.match_set, outlook.array
    step.start = end = trail.steps[trail.length - 1].end if trail.length else 0
    step.action = action = array.actions[chosen]
    for slot in match_set:
        trail.slots[unsigned(end)] = slot
        end += rules[slot].action == action
    step.end = end
    step.generation = match_set.generation
    step.prediction = array.predictions[chosen]
    step.best_prediction = array.predictions[best]
    step.was_best = array.merits[chosen] == array.merits[best]
    copy_words(outlook.situation, trail.situations[trail.length])
    trail.length += 1


@inline
def strayed(trail: Trail, situation: Integers) -> bool:
    """Whether the last action wasn't the best, and changed the situation into this one."""
    last = trail.length - 1
    if last < 0 or trail.steps[last].was_best:
        return False
    return not same_words(situation, trail.situations[last])


@inline
def is_repeat(trail: Trail, number: int) -> bool:
    """Whether the trail's step before this one took the same action in the same situation."""
    if not number or trail.steps[number].action != trail.steps[number - 1].action:
        return False
    return same_words(trail.situations[number], trail.situations[number - 1])


@inline
def settle(
    trail: Trail, reward: float, terminated: bool, truncated: bool, settings: Settings
) -> int:
    """Note the last step's reward, and return how many steps now have a known payoff.

    A step's payoff needs the next step's prediction, so the last step has one only if it ended the
    problem. If the problem was cut off at the step limit instead, the last step is never paid.
    """
    last = trail.steps[trail.length - 1]
    last.reward = reward
    is_cut = settings.cut_traces and not last.was_best
    is_full = trail.length == len(trail.steps) or last.end + settings.population_size >= len(
        trail.slots
    )
    if not (terminated or truncated or is_cut or is_full):
        return 0
    last.payoff = last.reward
    decay = settings.trace_decay if terminated and not is_cut else 0.0
    for number in range(trail.length - 2, -1, -1):
        step, following = trail.steps[number], trail.steps[number + 1]
        ahead = following.best_prediction + decay * (following.payoff - following.best_prediction)
        step.payoff = step.reward + settings.gamma * ahead
        decay = settings.trace_decay
    return trail.length if terminated else trail.length - 1


@inline
def recall(trail: Trail, number: int, rules: Rules, action_set: RuleSet) -> None:
    """A step's action set, without the rules that were deleted since."""
    step = trail.steps[number]
    size, generation = 0, step.generation
    for member in range(step.start, step.end):
        slot = trail.slots[unsigned(member)]
        action_set.slots[unsigned(size)] = slot
        size += rules[slot].generation <= generation
    action_set.size, action_set.generation = size, generation


@inline
def keep_last(trail: Trail) -> None:
    """Forget the steps that are paid: all but the last."""
    last = trail.length - 1
    start, size = trail.steps[last].start, trail.steps[last].end - trail.steps[last].start
    for member in range(size):
        trail.slots[member] = trail.slots[unsigned(start + member)]
    trail.steps[0] = trail.steps[last]
    trail.steps[0].start, trail.steps[0].end = 0, size
    copy_words(trail.situations[last], trail.situations[0])
    trail.length = 1
