"""A small set of rules that says what the whole population says."""

import collections
import heapq
import itertools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xcs.environments.maze import Maze
from xcs.environments.t_maze import TMaze

if TYPE_CHECKING:
    from xcs import Learner

_SAMPLED_INPUTS = 10_000
_COMPARED = ("rule", "prediction", "prediction_error")


class _Niche(NamedTuple):
    """The rules that match one situation with one action."""

    fittest: int
    # The rules whose prediction is within ε0 of the fittest's, and whose error is at most ε0 more.
    agreeing: frozenset[int]
    others: frozenset[int]


def compact(learner: "Learner") -> "Learner":
    """A copy with few rules that still predicts for each situation and action.

    For each situation and action it keeps the fittest rule, or another that always agrees with the
    fittest. The situations are a maze's sensations, or a sample of the training inputs, each with
    every register value. Call `evaluate()` on both learners to see what the copy has lost.
    """
    niches = list(_niches(learner))
    doubtful = {rule for niche in niches for rule in niche.others}
    served = collections.defaultdict(set)
    for number, niche in enumerate(niches):
        for rule in (niche.agreeing - doubtful) | {niche.fittest}:
            served[rule].add(number)
    rules = learner.rules()
    kept = _cover(served, dict(zip(rules["rule"].tolist(), rules["fitness"], strict=True)))
    return learner.subset(np.flatnonzero(np.isin(rules["rule"], kept)))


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


def _niches(learner: "Learner") -> Iterator[_Niche]:
    tolerance, unit = learner.parameters.epsilon_0, learner.environment.payoff_range
    for situation in _situations(learner):
        rules = learner.matching(*situation)
        names = [name for name in ("action", "internal_action") if name in rules]
        actions = list(zip(*(rules[name].tolist() for name in names), strict=True))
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


def _situations(learner: "Learner") -> Iterator[tuple[Any, str | None]]:
    env, bits = learner.environment, learner.parameters.memory_bits
    registers = ["".join(value) or None for value in itertools.product("01", repeat=bits)]
    if isinstance(env, Maze) and not env.irrelevant_bits:
        inputs = env.grid.sensations
    else:
        inputs = learner.sample_inputs(max(1000, _SAMPLED_INPUTS // len(registers)))
    if isinstance(env, TMaze):  # Its problems begin with only two of its sensations.
        sensations = dict.fromkeys(state.sensation for state in env.states())
        inputs = [seen + first[len(seen) :] for seen in sensations for first in inputs]
    return itertools.product({repr(each): each for each in inputs}.values(), registers)
