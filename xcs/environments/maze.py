"""Mazes: from a random blank to food, in as few steps as possible."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.base import Memory
from xcs.environments.built_in import source, with_gaps
from xcs.environments.switching import Switchable
from xcs.goals import ANSWER_COST, MOVE_COST, USUAL_EXCESS, Finding, Goal
from xcs.mazes import facts
from xcs.mazes.generator import aliased_maze
from xcs.mazes.grid import BLANK, DIRECTIONS, FOODS, OBSTACLES, Grid
from xcs.mazes.optimum import USUAL_SECONDS, Optimum, optimum, steps_to_aim_at
from xcs.mazes.reading import read_maze
from xcs.measures import WHOLE_RUN, Best, Measure, Measures, share
from xcs.settings.declare import SettingError, setting

if TYPE_CHECKING:
    from xcs.kernel.trial.world import World
    from xcs.simulation.frozen import FrozenPolicy

STEPS = Measure("performance", "Steps to food", "steps", True, (1, math.inf), is_main=True)
POLICY_STEPS = STEPS.of_policy("policy_steps", "Steps of the frozen policy", statistic="median")
ARRIVALS = share("policy_arrivals", "Share of starts that reach food", source="policy")

_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW", "stay")
# Where walks can differ: how many a test makes, and how many a check makes, in growing rounds.
_NOISY_WALKS, _FIRST_WALKS, _GROWTH, _MOST_WALKS = 2_000, 20, 4, 500
_TESTS_IN_ADVANCE = 2
# A walk that never reaches food counts as so many steps, or as so many times the longest way.
_FAILED_STEPS, _FAILED_WAYS = 100, 5
_CELLS = BLANK + OBSTACLES + FOODS


def _is_map(rows: Any) -> bool:
    return (
        isinstance(rows, list | tuple)
        and all(isinstance(row, str) and len(row) == len(rows[0]) for row in rows)
        and {BLANK} <= set("".join(rows)) <= set(_CELLS)
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Maze(Switchable):
    """The animat senses its eight neighbours, and moves to one. Food pays 1000."""

    kind = "maze"
    multi_step = True
    has_null_action = True
    n_actions = len(DIRECTIONS)
    measures = Measures(STEPS, POLICY_STEPS, ARRIVALS)

    rows: tuple[str, ...]
    label: str = dataclasses.field(default="maze", compare=False)
    max_steps: int = setting(
        100,
        "A problem is cut off after this many steps. In a maze whose longest way is over 100, the "
        "default is five times that; in Gymnasium 1,000; and in a T-maze ten times its length, "
        "but at least 100.",
        low=1,
        high=1_000_000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _is_map(self.rows):
            problem = f"must be texts of one length, of {_CELLS}, with a blank among them"
            raise SettingError("rows", problem)
        object.__setattr__(self, "rows", tuple(self.rows))

    @classmethod
    def create(cls, **options: Any) -> Self:
        """Unless the user sets a limit, it lets the animat arrive from every blank."""
        maze = cls(**options)
        is_too_low = "max_steps" not in options and maze.longest_way > maze.max_steps
        return dataclasses.replace(maze, max_steps=maze.failed_steps) if is_too_low else maze

    @functools.cached_property
    def grid(self) -> Grid:
        return Grid(self.rows)

    @functools.cached_property
    def longest_way(self) -> int:
        """The fewest steps to food from the blank that is furthest from it."""
        return max(facts.distances(self.grid).values(), default=0)

    @property
    def failed_steps(self) -> int:
        """What `policy_steps` counts for a start from which the policy never reaches food."""
        return max(_FAILED_STEPS, _FAILED_WAYS * self.longest_way)

    @property
    def name(self) -> str:
        return self.label

    @functools.cached_property
    def sensed_bits(self) -> int:
        return self.grid.n_bits

    @property
    def n_sensations(self) -> int:
        later = self.after.n_sensations if self.after else 0
        return (len(set(self.grid.sensations)) << self.irrelevant_bits) + later

    def defaults(self) -> Defaults:
        return defaults.maze(self.rows)

    def world(self, n_words: int) -> "World":
        grid = self.grid
        tables = {"sensations": grid.sensations, "outcomes": grid.moves, "bits": grid.n_bits}
        return self._world(n_words, kind="maze", max_steps=self.max_steps, **tables)

    def score(self, total: float, steps: int) -> float:
        return steps

    def typical_inputs(self, count: int, problem: int) -> list[Any]:
        return self.sample_inputs(count, problem) if self.irrelevant_bits else self.grid.sensations

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        steps = self._walk(policy)
        return self._results(self._counted(steps).mean(), (steps > 0).mean())

    def meets(self, goal: Goal, evaluation: Mapping[str, float]) -> bool:
        """Without noise, food must also be reached from every blank."""
        arrives = self.is_noisy or evaluation[ARRIVALS.name] == 1
        return arrives and super().meets(goal, evaluation)

    def check(self, policy: "FrozenPolicy", goal: Goal) -> Finding:
        if goal.measure != POLICY_STEPS.name:
            return Finding(self.meets(goal, self.evaluate(policy)), self.test_episodes)
        blanks, (walks, limit) = len(self.cells), self._walks_and_limit(policy)
        walks = min(walks, math.ceil(_MOST_WALKS / blanks))
        rounds = (math.ceil(_FIRST_WALKS / blanks) * _GROWTH**power for power in range(5))
        advance = _TESTS_IN_ADVANCE * ANSWER_COST * walks * blanks * min(goal.level, limit)
        cost = 0.0
        for each in [*(n for n in rounds if n <= walks / _GROWTH), walks]:
            steps = policy.walk(self._test_world(policy), each * blanks, limit)
            lost, total = (listed := steps.tolist()).count(0), sum(listed)
            # Without noise a walk is given up as soon as it goes in a circle.
            cost += MOVE_COST * (total + lost * (limit if self.is_noisy else 4))
            if lost and not self.is_noisy:
                return Finding(False, cost, advance)
            mean = (total + lost * self.failed_steps) / len(steps)
            spread = self._counted(steps).std() if each < walks else 0.0
            if mean > goal.level + policy.margin(spread, len(steps)):
                break
        return Finding(goal.is_met_by(mean), cost, advance)

    def _walks_and_limit(self, policy: "FrozenPolicy") -> tuple[int, int]:
        """How many walks start in each blank, and after how many steps one is given up."""
        if self.is_noisy:
            return -(-_NOISY_WALKS // len(self.cells)), max(self.failed_steps, self.max_steps)
        return 1, len(self.cells) << policy.settings.memory_bits

    def _walk(self, policy: "FrozenPolicy") -> Any:
        """The steps of each walk (rows) from each blank (columns), or 0 if it doesn't arrive."""
        walks, limit = self._walks_and_limit(policy)
        steps = policy.walk(self._test_world(policy), walks * len(self.cells), limit)
        return steps.reshape(walks, -1)

    def _counted(self, steps: Any) -> Any:
        return steps + (steps == 0) * self.failed_steps

    def optimum(self, memory: Memory, briefly: bool = False) -> Optimum | None:
        """It isn't known where there is noise on the actions."""
        if self.action_noise:
            return None
        return optimum(self.rows, memory.bits, None if briefly else USUAL_SECONDS, memory.on_change)

    def usual_level(self, measure: str, memory: Memory) -> float | None:
        if self.measures[measure].unit != STEPS.unit or not (best := self.optimum(memory, True)):
            return None
        return round((1 + USUAL_EXCESS) * steps_to_aim_at(self.grid, best), 12)

    def best(self, measure: str, memory: Memory) -> Best | None:
        """The optimum, or the shortest path where the memory is too small to arrive at all."""
        if measure not in (STEPS.name, POLICY_STEPS.name):
            return super().best(measure, memory)
        best = self.optimum(memory)
        if best is None or best.steps is None:
            steps = facts.shortest_steps(self.grid)
            return Best(steps, f"shortest path {steps:.4g}", is_attained=False)
        if best.proved:
            return Best(best.steps, f"optimum {best.steps:.4g}")
        found = f", best found {best.found:.4g}" if best.found else ""
        return Best(best.steps, f"optimum at least {best.steps:.4g}{found}", is_attained=False)

    def most(self, measure: str) -> float:
        if measure in (STEPS.name, WHOLE_RUN):
            return self.max_steps
        return self.failed_steps if measure == POLICY_STEPS.name else super().most(measure)

    def action_text(self, action: int) -> str:
        return f"{action} {_COMPASS[action]}"

    def spaced(self, text: str) -> str:
        width = self.sensed_bits // len(DIRECTIONS)
        return with_gaps(text, range(width, self.sensed_bits + 1, width))

    @property
    def cells(self) -> list[tuple[int, int]]:
        return self.grid.blanks

    def policy_table(self, policy: "FrozenPolicy") -> dict[str, Any]:
        import numpy as np

        walks = self._walk(policy)
        with np.errstate(invalid="ignore"):
            steps = walks.sum(axis=0) / np.count_nonzero(walks, axis=0)
        rows, columns = np.array(self.cells).T
        inputs = [sensation.ljust(self.n_bits, "0") for sensation in self.grid.sensations]
        return {"row": rows, "column": columns, "input": inputs, "steps": steps}

    def caveats(self) -> list[str]:
        if self.max_steps >= self.longest_way:
            return []
        return [
            f"{self.name} has a blank that is {self.longest_way:,} steps from food, but problems "
            f"are cut off after env.max_steps={self.max_steps}, so `performance` looks too good"
        ]


@dataclasses.dataclass(frozen=True, kw_only=True)
class MazeFile(Maze):
    """A maze from a file of yours."""

    path: str | None = source(None, "The file of the maze or the data set.")

    @classmethod
    def create(cls, **options: Any) -> Self:
        path = cls.sources(options, required=("path",))["path"]
        return super().create(
            **options | {"path": path}, rows=read_maze(path), label=Path(path).stem
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class RandomMaze(Maze):
    """A generated maze of corridors, in which cells that look alike need different moves."""

    maze_seed: int = source(0, "Which maze is generated.", low=0, high=2**63 - 1)
    height: int = source(3, "The generated maze's junctions from north to south.", low=3, high=50)
    width: int = source(3, "Its junctions from west to east.", low=3, high=50)

    @classmethod
    def create(cls, **options: Any) -> Self:
        given = cls.sources(options, required=())
        rows = aliased_maze(given["maze_seed"], given["height"], given["width"])
        return super().create(
            **options | given, rows=rows, label=f"random_maze{given['maze_seed']}"
        )
