"""What random play shows of an environment: how far its inputs and its payoffs range, and whether
it can bear an action that is kept up.
"""

import itertools
import math
import random
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from xcs import defaults
from xcs.environments.gymnasium import observations
from xcs.environments.gymnasium.observations import Input, Seen

_STEPS, _DISCOUNT = 4_000, 0.9
# Whole episodes are compared with this discount, so that a later failure counts as better.
_PATIENCE = 0.99
# So much of the values at either end may lie outside an input's range.
_TAIL = 0.005


class Step(NamedTuple):
    numbers: list[float]
    reward: float
    is_last: bool


def random_play(env: Any, max_steps: int, longest_hold: int) -> Iterator[Step]:
    """It holds an action for n steps or more with the chance 1/n, or it would only dither."""
    chooser, space = random.Random(0), env.action_space
    flatten = observations.flattener(env.observation_space)
    for episode in itertools.count():
        observation, info = env.reset(seed=episode)
        action = left = 0
        for number in range(1, max_steps + 1):
            mask = observations.mask_of(info, space.n)
            if not left or (mask is not None and not mask[action]):
                action = chooser.choice(range(space.n) if mask is None else np.flatnonzero(mask))
                left = min(int(1 / (1 - chooser.random())), longest_hold)
            numbers, left = flatten(observation), left - 1
            observation, reward, ended, cut, info = env.step(int(action + space.start))
            yield Step(numbers, observations.reward_of(reward), ended or cut or number == max_steps)
            if ended or cut:
                break


def probed(env: Any, inputs: Sequence[Input]) -> dict[str, Any]:
    """The fields of `Spaces` that only play can tell."""
    steps = _sample(env, defaults.longest_hold())
    payoffs = [0.0]
    for _, reward, is_last in reversed(steps):
        payoffs.append(reward if is_last else reward + _DISCOUNT * payoffs[-1])
    if not all(map(math.isfinite, payoffs)):
        raise ValueError("a reward isn't finite")
    payoff_range = float(f"{max(payoffs) - min(payoffs):.2g}") or 1.0
    has_reals = any(kind != "category" for _, kind, *_ in inputs)
    return {
        "seen_range": payoff_range,
        "seen": ranges(inputs, [step.numbers for step in steps]),
        "bears_holds": has_reals and not _is_worse(_returns(steps), _returns(_sample(env, 1))),
    }


def _sample(env: Any, longest_hold: int) -> list[Step]:
    """It has at least four whole episodes."""
    return list(itertools.islice(random_play(env, _STEPS // 4, longest_hold), _STEPS))


def _returns(steps: Sequence[Step]) -> list[float]:
    returns, total, weight = [], 0.0, 1.0
    for _, reward, is_last in steps:
        total, weight = total + weight * reward, weight * _PATIENCE
        if is_last:
            returns.append(total)
            total, weight = 0.0, 1.0
    return returns


def _is_worse(some: Sequence[float], others: Sequence[float]) -> bool:
    """By over two standard errors."""
    variance = sum(statistics.variance(one) / len(one) for one in (some, others))
    return statistics.mean(some) < statistics.mean(others) - 2 * math.sqrt(variance)


def ranges(inputs: Sequence[Input], rows: Sequence[Sequence[float]]) -> Seen:
    """Where nearly all of each input's values lie, to a hundredth of that range."""
    for numbers in rows:
        observations.check(inputs, numbers)
    found = []
    for column in np.array(rows, float).T:
        finite = column[np.isfinite(column)] if np.isfinite(column).any() else np.zeros(1)
        low, high = np.quantile(finite, [_TAIL, 1 - _TAIL], method="nearest").tolist()
        if low == high:
            low, high = float(finite.min()), float(finite.max())
        decimals = 2 - math.floor(math.log10(high - low or abs(low) or 1))
        found.append((round(low, decimals) + 0.0, round(high, decimals) + 0.0))
    return tuple(found)
