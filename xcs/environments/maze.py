"""Mazes: from a random blank to food, in as few steps as possible."""

import dataclasses
import functools
from pathlib import Path
from typing import Any, Self

from xcs.environments.base import Environment, source
from xcs.mazes import facts
from xcs.mazes.generator import aliased_maze
from xcs.mazes.grid import BLANK, DIRECTIONS, FOODS, OBSTACLES, Grid
from xcs.mazes.optimum import USUAL_SECONDS, Optimum, optimum
from xcs.mazes.published import PUBLISHED
from xcs.mazes.reading import read_maze
from xcs.parameters import Parameters
from xcs.settings.declare import SettingError, setting

_LONG_PATHS = {"population_size": 3000, "p_hash": 0.3, "mu": 0.01, "gradient_descent": True}
# For each maze: the budget and the parameters. Lanzi's mazes have his population sizes.
_SUITED: dict[str, tuple[int, dict[str, Any]]] = {
    "woods1": (4_000, {"population_size": 800, "p_hash": 0.5, "mu": 0.01}),
    "woods2": (10_000, {"population_size": 800, "p_hash": 0.5, "mu": 0.01}),
    "woods101": (15_000, {"population_size": 1600}),
    "woods101half": (15_000, {"population_size": 2800}),
    "woods102": (15_000, {"population_size": 2000}),
    "maze7": (15_000, {"population_size": 1600}),
    "maze10": (15_000, {"population_size": 2000}),
    "woods100": (15_000, {"population_size": 1600}),
    "mazef4": (15_000, {"population_size": 1600}),
    "lab1": (40_000, _LONG_PATHS | {"population_size": 6000}),
    "woods7": (40_000, _LONG_PATHS | {"population_size": 6000}),
}
_SUITED_BY_MAP = {PUBLISHED[name]: suited for name, suited in _SUITED.items()}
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
class Maze(Environment):
    """The animat senses its eight neighbours, and moves to one. Food pays 1000."""

    kind = "maze"
    multi_step = True
    has_null_action = True
    n_actions = len(DIRECTIONS)

    rows: tuple[str, ...]
    label: str = dataclasses.field(default="maze", compare=False)
    max_steps: int = setting(
        100,
        "A problem is cut off after this many steps. In Gymnasium the default is 1,000, and in a "
        "T-maze ten times its length, but at least 100.",
        low=1,
        high=1_000_000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _is_map(self.rows):
            problem = f"must be texts of one length, of {_CELLS}, with a blank among them"
            raise SettingError("rows", problem)
        object.__setattr__(self, "rows", tuple(self.rows))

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
    def is_noisy(self) -> bool:
        """Whether a policy's walks from one blank can differ."""
        return bool(self.action_noise or self.irrelevant_bits)

    @property
    def name(self) -> str:
        return self.label

    @property
    def n_bits(self) -> int:
        return self.grid.n_bits + self.irrelevant_bits

    @property
    def problems(self) -> int:
        return self._suited()[0]

    def defaults(self) -> dict[str, Any]:
        return dict(self._suited()[1])

    def notes(self) -> list[str]:
        if self.max_steps >= self.longest_way:
            return []
        return [
            f"{self.name} has a blank that is {self.longest_way:,} steps from food, but problems "
            f"are cut off after env.max_steps={self.max_steps}, so `performance` looks too good"
        ]

    def _suited(self) -> tuple[int, dict[str, Any]]:
        return _SUITED_BY_MAP.get(self.rows, (20_000, _LONG_PATHS))


@dataclasses.dataclass(frozen=True, kw_only=True)
class MazeFile(Maze):
    """A maze from a file of yours."""

    path: str | None = source(None, "The file of the maze or the data set.")

    @classmethod
    def create(cls, **options: Any) -> Self:
        path = cls.sources(options, required=("path",))["path"]
        return cls(**options | {"path": path}, rows=read_maze(path), label=Path(path).stem)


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
        return cls(**options | given, rows=rows, label=f"random_maze{given['maze_seed']}")


def optimum_for(
    env: Environment, parameters: Parameters, seconds: float = USUAL_SECONDS
) -> Optimum | None:
    """The fewest mean steps that this learner's memory allows, in a maze without action noise."""
    if not isinstance(env, Maze) or env.action_noise:
        return None
    on_change = parameters.memory_bits > 0 and parameters.register_write == "on_change"
    return optimum(env.rows, parameters.memory_bits, seconds, on_change)
