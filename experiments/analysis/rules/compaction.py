"""A small set of rules that says what the whole population says."""

import collections
import heapq
import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from xcs import Learner

_SAMPLED_INPUTS = 10_000
_COMPARED = ("rule", "prediction", "prediction_error")

_Situation = tuple[Any, str | None]  # an input, and the register if there is one
_Choice = tuple[float, str]  # an external action or a predicted number, and an internal action


class _Niche(NamedTuple):
    """The rules that match one situation with one action."""

    fittest: int
    # The rules whose prediction is within ε0 of the fittest's, and whose error is at most ε0 more.
    agreeing: frozenset[int]
    others: frozenset[int]


def compact(learner: "Learner") -> "Learner":
    """A copy with few rules that chooses as the learner does, and predicts for every action.

    That holds for each of the environment's `typical_inputs` with each register value. In a
    regression, the prediction stays within ε0 there. Call `evaluate()` on both learners to see
    what is lost elsewhere.
    """
    bits = learner.parameters.memory_bits
    registers = ["".join(value) or None for value in itertools.product("01", repeat=bits)]
    count = max(1000, _SAMPLED_INPUTS // len(registers))
    typical = learner.environment.typical_inputs(count, learner.problems)
    inputs = list({repr(each): each for each in typical}.values())
    sample = random.Random(0).sample(inputs, min(count, len(inputs)))
    kept = _representatives(learner, itertools.product(sample, registers))
    # Given no register, `predict` also weighs the classes for which no rule matches.
    wanted = {register: _choices(learner, inputs, register) for register in {None, *registers}}
    numbers = learner.rules()["rule"]
    # Rules vote together, so dropping some can change the winner. This ends, since a situation
    # that has all its rules back has its choice back.
    while True:
        small = learner.subset(np.isin(numbers, list(kept)))
        missed = {
            _most_missed(learner.matching(input, register), kept, old, new)
            for register in wanted
            for input, old, new in zip(
                inputs, wanted[register], _choices(small, inputs, register), strict=True
            )
            if _differ(learner, old, new)
        }
        if not missed:
            return small
        kept |= missed


def _choices(learner: "Learner", inputs: list[Any], register: str | None) -> list[_Choice]:
    parts = learner.predict(inputs, register), learner.predict_internal(inputs, register)
    return list(zip(*(part.tolist() for part in parts), strict=True))


def _differ(learner: "Learner", old: _Choice, new: _Choice) -> bool:
    env = learner.environment
    if env.is_regression:
        return abs(old[0] - new[0]) > learner.parameters.epsilon_0 * env.payoff_range
    return old != new


def _most_missed(rules: Mapping[str, Any], kept: set[int], old: _Choice, new: _Choice) -> int:
    """The fittest rule that isn't kept: for the old choice if there is one, or else for the new."""
    rows = zip(_actions(rules), rules["fitness"], rules["rule"].tolist(), strict=True)
    return int(max((a == old, a == new, fit, n) for a, fit, n in rows if n not in kept)[-1])


def _actions(rules: Mapping[str, Any]) -> list[_Choice]:
    internal = rules.get("internal_action", np.full(len(rules["action"]), ""))
    return list(zip(rules["action"].tolist(), internal.tolist(), strict=True))


def _representatives(learner: "Learner", situations: Iterable[_Situation]) -> set[int]:
    """For each situation and action the fittest rule, or another that always agrees with it."""
    niches = list(_niches(learner, situations))
    doubtful = {rule for niche in niches for rule in niche.others}
    served = collections.defaultdict(set)
    for number, niche in enumerate(niches):
        for rule in (niche.agreeing - doubtful) | {niche.fittest}:
            served[rule].add(number)
    rules = learner.rules()
    return set(_cover(served, dict(zip(rules["rule"].tolist(), rules["fitness"], strict=True))))


def _cover(served: Mapping[int, set[int]], fitness: Mapping[int, float]) -> list[int]:
    """Take the rule that serves most of what is left, and at the end drop any that became idle."""
    heap = sorted((-len(niches), -fitness[rule], rule) for rule, niches in served.items())
    servers: collections.Counter[int] = collections.Counter()
    kept = []
    while heap:
        earlier, tie, rule = heapq.heappop(heap)
        gain = sum(niche not in servers for niche in served[rule])
        if gain == -earlier:
            kept.append(rule)
            servers.update(served[rule])
        elif gain:
            heapq.heappush(heap, (-gain, tie, rule))
    for rule in sorted(kept, key=fitness.__getitem__):
        if all(servers[niche] > 1 for niche in served[rule]):
            kept.remove(rule)
            servers.subtract(served[rule])
    return kept


def _niches(learner: "Learner", situations: Iterable[_Situation]) -> Iterator[_Niche]:
    tolerance, unit = learner.parameters.epsilon_0, learner.environment.payoff_range
    for situation in situations:
        rules = learner.matching(*situation)
        actions = _actions(rules)
        number, prediction, error = (rules[name].tolist() for name in _COMPARED)
        by_action = collections.defaultdict(list)
        for row in np.argsort(-rules["fitness"], kind="stable").tolist():
            by_action[actions[row]].append(row)
        for rows in by_action.values():
            best = rows[0]
            agreeing = frozenset(
                number[row]
                for row in rows
                if abs(prediction[row] - prediction[best]) <= tolerance * unit
                and error[row] <= error[best] + tolerance
            )
            yield _Niche(number[best], agreeing, frozenset(number[row] for row in rows) - agreeing)
