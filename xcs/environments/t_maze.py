"""The T-maze (Bakker 2002), the usual test of remembering one bit for a long time."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from xcs.environments.base import Environment
from xcs.mazes.grid import FOOD
from xcs.settings.declare import SettingError, setting

MOVES = ("N", "E", "S", "W")
# What is sensed at the start, by the turn that it asks for.
CUES = {"N": "011", "S": "110"}
CORRIDOR, JUNCTION = "101", "010"
RIGHT_TURN, WRONG_TURN, BUMP = 4.0, -0.1, -0.1
_ALONG = {"E": 1, "W": -1}
_LEAST_LIMIT, _LIMIT_FOR_A_CELL = 100, 10


class State(NamedTuple):
    """A cell under one cue. For each move it has the next state, or `FOOD` in either arm."""

    sensation: str
    outcomes: list[int]
    rewards: list[float]


@dataclasses.dataclass(frozen=True, kw_only=True)
class TMaze(Environment):
    """A corridor that ends in a junction. A cue, seen only at the start, says which way to turn."""

    kind = "tmaze"
    multi_step = True
    n_actions = len(MOVES)
    payoff_range = RIGHT_TURN
    problems = 20_000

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
        """After how many steps a problem is cut off."""
        return self.max_steps or max(_LEAST_LIMIT, _LIMIT_FOR_A_CELL * self.length)

    @property
    def is_noisy(self) -> bool:
        """Whether a policy's walks under one cue can differ."""
        return bool(self.action_noise or self.irrelevant_bits)

    @property
    def name(self) -> str:
        return f"tmaze{self.length}"

    @property
    def n_bits(self) -> int:
        return len(CORRIDOR) + self.irrelevant_bits

    def defaults(self) -> dict[str, Any]:
        return {"population_size": 800, "gamma": 0.98}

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
