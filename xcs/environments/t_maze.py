"""The T-maze (Bakker 2002), the usual test of remembering one bit for a long time."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.base import Memory
from xcs.environments.built_in import Compiled
from xcs.goals import MOVE_COST, ONLINE, USUAL_ACCURACY, Finding, Goal
from xcs.mazes.grid import FOOD
from xcs.measures import POLICY_LENGTH, POLICY_RETURN, Best, Measures, share
from xcs.settings.declare import SettingError, setting

if TYPE_CHECKING:
    from xcs.kernel.trial.world import World
    from xcs.simulation.frozen import FrozenPolicy

TURNS = share("performance", "Share of right turns", is_main=True)
RIGHT_TURNS = TURNS.of_policy("right_turns", "Right turns of the frozen policy")

MOVES = ("N", "E", "S", "W")
# What is sensed at the start, by the turn that it asks for.
CUES = {"N": "011", "S": "110"}
CORRIDOR, JUNCTION = "101", "010"
RIGHT_TURN, WRONG_TURN, BUMP = 4.0, -0.1, -0.1
_ALONG = {"E": 1, "W": -1}
_LEAST_LIMIT, _LIMIT_FOR_A_CELL = 100, 10
# Where walks can differ: how many a test makes, and how many a check makes before that.
_NOISY_WALKS, _FIRST_WALKS = 1_000, 20
_TESTS_IN_ADVANCE = 2


class State(NamedTuple):
    """A cell under one cue. For each move it has the next state, or `FOOD` in either arm."""

    sensation: str
    outcomes: list[int]
    rewards: list[float]


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMaze(Compiled):
    """A corridor that ends in a junction. A cue, seen only at the start, says which way to turn."""

    kind = "tmaze"
    multi_step = True
    n_actions = len(MOVES)
    payoff_range = RIGHT_TURN
    measures = Measures(TURNS, RIGHT_TURNS, POLICY_RETURN, POLICY_LENGTH)

    length: int = setting(
        10, "The moves from the T-maze's start to its junction.", low=1, high=100_000
    )
    max_steps: int | None = setting(
        None,
        "A problem is cut off after this many steps. Null is ten times the length, or 100 if more.",
        low=1,
        high=1_000_000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.step_limit <= self.length:
            problem = f"is {self.max_steps}, but the corridor and the turn take {self.length + 1:,}"
            raise SettingError("max_steps", problem)

    @property
    def step_limit(self) -> int:
        return self.max_steps or max(_LEAST_LIMIT, _LIMIT_FOR_A_CELL * self.length)

    @property
    def name(self) -> str:
        return f"tmaze{self.length}"

    @functools.cached_property
    def sensed_bits(self) -> int:
        return len(CORRIDOR)

    def defaults(self) -> Defaults:
        return defaults.named("tmaze")

    def world(self, n_words: int) -> "World":
        sensations, outcomes, rewards = zip(*self.states(), strict=True)
        tables = {"sensations": sensations, "outcomes": outcomes, "move_rewards": rewards}
        starts = (1.0,) * len(CUES)
        return self._world(
            n_words, kind="tmaze", weights=starts, max_steps=self.step_limit, **tables
        )

    def typical_inputs(self, count: int, problem: int) -> list[Any]:
        """Its problems begin with only two of its sensations."""
        rests = {first[len(CORRIDOR) :]: None for first in self.sample_inputs(count, problem)}
        return [seen + rest for seen in (*CUES.values(), CORRIDOR, JUNCTION) for rest in rests]

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        return self._walk(policy, self._n_walks)

    def check(self, policy: "FrozenPolicy", goal: Goal) -> Finding:
        advance, cost = _TESTS_IN_ADVANCE * MOVE_COST * self._n_walks * self.length, 0.0
        if self.is_noisy and goal.measure == RIGHT_TURNS.name:
            sample = self._walk(policy, _FIRST_WALKS)
            cost = MOVE_COST * _FIRST_WALKS * sample[POLICY_LENGTH.name]
            margin = policy.margin(math.sqrt(goal.level * (1 - goal.level)), _FIRST_WALKS)
            if sample[goal.measure] < goal.level - margin - 1 / _FIRST_WALKS:
                return Finding(False, cost, advance)
        results = self.evaluate(policy)
        cost += MOVE_COST * self._n_walks * results[POLICY_LENGTH.name]
        return Finding(self.meets(goal, results), cost, advance)

    @property
    def _n_walks(self) -> int:
        return _NOISY_WALKS if self.is_noisy else len(CUES)

    def _walk(self, policy: "FrozenPolicy", walks: int) -> dict[str, float]:
        world = self._test_world(policy)
        world.reward_deviation = 0.0
        return self._results(*policy.play(world, walks))

    def goal_measures(self, memory: Memory) -> list[str]:
        """With two cues, one test of a policy that guesses can be lucky. So training leads."""
        return sorted(super().goal_measures(memory), key=lambda name: name not in ONLINE)

    def usual_level(self, measure: str, memory: Memory) -> float | None:
        return USUAL_ACCURACY if self.best(measure, memory) else None

    def best(self, measure: str, memory: Memory) -> Best | None:
        """With noise on the actions, even the best policy is sometimes pushed the wrong way."""
        return None if self.action_noise else super().best(measure, memory)

    def action_text(self, action: int) -> str:
        return f"{action} {MOVES[action]}"

    def states(self) -> Iterator[State]:
        """From west to east, each cell under each cue. So the first two are the starts."""
        for cell in range(self.length + 1):
            for number, (turn, cue) in enumerate(CUES.items()):
                sensation = JUNCTION if cell == self.length else CORRIDOR if cell else cue
                here = cell * len(CUES) + number
                results = [self._result(here, move, turn) for move in MOVES]
                yield State(sensation, [to for to, _ in results], [paid for _, paid in results])

    def _result(self, state: int, move: str, right_turn: str) -> tuple[int, float]:
        cell = state // len(CUES)
        if move in _ALONG and 0 <= cell + _ALONG[move] <= self.length:
            return state + _ALONG[move] * len(CUES), 0.0
        if move in CUES and cell == self.length:
            return FOOD, RIGHT_TURN if move == right_turn else WRONG_TURN
        return state, BUMP
