"""Where a maze's greedy policy leads, from each cell and register value."""

import collections
from typing import TYPE_CHECKING, NamedTuple

from experiments.errors import Refused
from xcs.environments import Environment
from xcs.environments.maze import Maze
from xcs.mazes.grid import DIRECTIONS, FOOD

if TYPE_CHECKING:
    from xcs import Learner

State = tuple[int, str]  # a blank and the register


class Step(NamedTuple):
    """The action in a state, and the state after it. Where no rule matches the action is -1."""

    action: int
    after: State


def as_maze(env: Environment) -> Maze:
    if not isinstance(env, Maze):
        raise Refused(f"This picture is of a maze, and {env.name} is none.")
    return env


class Walks:
    """The policy as a graph, without noise, and with irrelevant bits at 0."""

    def __init__(self, learner: "Learner") -> None:
        self.maze = as_maze(learner.environment)
        self._on_change = learner.parameters.register_write == "on_change"
        table, blanks = learner.policy(), len(self.maze.grid.blanks)
        columns = (table[name].tolist() for name in ("register", "action", "internal_action"))
        self.steps = {
            (row % blanks, register): self._step(row % blanks, register, action, write)
            for row, (register, action, write) in enumerate(zip(*columns, strict=True))
        }
        self.registers = sorted({register for _, register in self.steps})
        self.visited: set[State] = set()
        for cell in range(blanks):
            self._follow((cell, self.registers[0]), self.visited)
        self._entered = {self.steps[state].after for state in self.visited}
        self._held = collections.defaultdict(list)
        for cell, register in sorted(self.visited):
            self._held[cell].append(register)
        self.arrives: dict[State, bool] = {}
        seen: set[State] = set()
        for state in self.steps:
            path, end = self._follow(state, seen)
            self.arrives |= dict.fromkeys(path, end[0] == FOOD or self.arrives.get(end, False))

    def held(self, cell: int) -> dict[str, bool]:
        """The register's values in a cell, each with whether the animat comes in with it.

        Every problem starts with zeros, so those are in every cell, if only at the start.
        """
        return {register: (cell, register) in self._entered for register in self._held[cell]}

    def _step(self, cell: int, register: str, action: int, write: str) -> Step:
        if action < 0:
            return Step(action, (cell, register))
        grid = self.maze.grid
        to = grid.moves[cell][action] if action < len(DIRECTIONS) else cell
        redrawn = self.maze.irrelevant_bits and to != cell
        same = to != FOOD and grid.sensations[to] == grid.sensations[cell] and not redrawn
        if to != FOOD and not (self._on_change and same):
            pairs = zip(register, write, strict=True)
            register = "".join(old if new == "#" else new for old, new in pairs)
        return Step(action, (to, register))

    def _follow(self, state: State, seen: set[State]) -> tuple[list[State], State]:
        """The new states on the way to food or to a state that was seen, and that end."""
        path = []
        while state[0] != FOOD and state not in seen:
            seen.add(state)
            path.append(state)
            state = self.steps[state].after
        return path, state
