"""Where a maze's greedy policy leads, from each cell and register value."""

import collections
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from experiments.errors import Refused
from xcs.environments import Environment
from xcs.environments.maze import Maze
from xcs.environments.t_maze import CUES, MOVES, TMaze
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


def is_corridor(env: Environment | None) -> TypeGuard[TMaze]:
    return isinstance(env, TMaze)


def corridor_walks(learner: "Learner", maze: TMaze) -> Iterator[dict[str, str]]:
    """The policy's steps in a T-maze under each cue, without noise. Like steps are one row."""
    states, bits = list(maze.states()), learner.parameters.memory_bits
    on_change = learner.parameters.register_write == "on_change"
    for state, cue in enumerate(CUES):
        register, end = "0" * bits, ""
        seen, steps = {(state, register)}, []
        while not end:
            sensation, outcomes, rewards = states[state]
            situation = [sensation.ljust(maze.n_bits, "0")], register or None
            place = {0: "start", maze.length: "junction"}.get(state // len(CUES), "corridor")
            if (action := int(learner.predict(*situation)[0])) < 0:
                steps.append((place, register, "", "no rule matches"))
                break
            held, state = register, outcomes[action]
            if state == FOOD:
                end = "the right turn" if rewards[action] > 0 else "the wrong turn"
            elif bits and not (on_change and states[state].sensation == sensation):
                register = _written(register, str(learner.predict_internal(*situation)[0]))
            if (state, register) in seen:
                end = "goes round in a loop"
            seen.add((state, register))
            steps.append(
                (
                    place,
                    held,
                    MOVES[action],
                    end or (f"writes {register}" if register != held else ""),
                )
            )
        for (place, held, move, result), alike in itertools.groupby(steps):
            times = f", {count:,} times" if (count := len(list(alike))) > 1 else ""
            memory = {"register": held} if bits else {}
            yield {"cue": cue, "place": place, **memory, "move": move + times, "result": result}


def _written(register: str, write: str) -> str:
    return "".join(old if new == "#" else new for old, new in zip(register, write, strict=True))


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
            register = _written(register, write)
        return Step(action, (to, register))

    def _follow(self, state: State, seen: set[State]) -> tuple[list[State], State]:
        """The new states on the way to food or to a state that was seen, and that end."""
        path = []
        while state[0] != FOOD and state not in seen:
            seen.add(state)
            path.append(state)
            state = self.steps[state].after
        return path, state
