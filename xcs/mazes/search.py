"""Finds the best possible policy for a maze and a size of register, by branch and bound.

A policy is a table. Each "entry", a sensation with a register value, holds a "choice", a move with
the value to write. A node of the search has filled some entries, and the rest are "open". Its lower
bound on the steps comes from letting the animat cheat: at an open entry it knows its true cell.
Only walks whose first open entry is the same one must still make the same choice there.

Three things keep the search small. A sensation that only one cell gives needs one entry for all
register values, since the best way on from there doesn't depend on the past. Register values that
no filled entry mentions are interchangeable, so one stands for all. And the search branches only on
entries that keep a real policy from meeting the bound.
"""

import heapq
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from xcs.mazes.facts import lookalikes
from xcs.mazes.grid import FOOD, Grid

NEVER = 1 << 40
_FEW_VALUES = 2
_DIVE_EVERY = 200
_MOST_OPEN_NODES = 500_000

State = tuple[int, int]  # a cell and the register
Entry = tuple[int, int]  # a sensation and the register
Choice = tuple[int, int]  # a move and the value written
Policy = dict[Entry, Choice]
Steps = list[list[int]]  # to food, by cell and register; the last row is that of FOOD, which is -1


class Node(NamedTuple):
    bound: int  # on the steps from all starts together
    policy: Policy
    branch: Entry | None  # None if some policy meets the bound


class Search:
    """The fewest steps in all from every start, for one maze and one size of register."""

    def __init__(self, grid: Grid, n_values: int, write_on_change: bool) -> None:
        self.n_values = n_values
        self.write_on_change = write_on_change
        self.groups = lookalikes(grid)
        self.sensation = [0] * len(grid.blanks)
        for number, cells in enumerate(self.groups):
            for cell in cells:
                self.sensation[cell] = number
        self.aliased = [len(self.groups[number]) > 1 for number in self.sensation] + [False]
        # Every blocked move does what the null action does, so the last move stands for them all.
        self.moves = [
            [*(to for to in row if to != cell), cell] for cell, row in enumerate(grid.moves)
        ]
        self.neighbours = [sorted(set(row[:-1]) - {FOOD}) for row in self.moves]
        self.by_food = [cell for cell, row in enumerate(self.moves) if FOOD in row]
        self.work = 0  # the states that all nodes so far have gone through

    def run(self, best: int, deadline: float, most_work: float = math.inf) -> tuple[int, int]:
        """A proved lower bound and the best total found, given one that is known to be reached."""

        def is_over() -> bool:
            return self.work > most_work or time.monotonic() > deadline

        order = itertools.count(0, -1)  # of equal bounds the newest first, which goes deep
        root = self._node({})
        heap = [(root.bound, 0, root)]
        for expanded in itertools.count():
            if not heap or heap[0][0] >= best:
                break
            node = heapq.heappop(heap)[2]
            if node.branch is None:
                return node.bound, node.bound
            if is_over() or len(heap) > _MOST_OPEN_NODES:
                return node.bound, best
            if expanded % _DIVE_EVERY == 0:
                best = self._dive(node, best, is_over)
            for child in self._children(node, best):
                heapq.heappush(heap, (child.bound, next(order) - 1, child))
        return best, best

    def _dive(self, node: Node, best: int, is_over: Callable[[], bool]) -> int:
        """Follow the best bounds down, so that a search that is cut short has a policy to show."""
        while node.branch is not None:
            children = self._children(node, best)
            if not children or is_over():
                return best
            node = min(children, key=lambda child: child.bound)
        return node.bound

    def _children(self, node: Node, best: int) -> list[Node]:
        assert node.branch is not None
        choices = self._choices(node.branch, self._width(node.policy))
        children = (self._node(node.policy | {node.branch: choice}) for choice in choices)
        return [child for child in children if child.bound < best]

    def _width(self, policy: Policy) -> int:
        """How many register values matter: those written so far, and a fresh one."""
        return min(self.n_values, 2 + max((value for _, value in policy.values()), default=0))

    def _entry(self, cell: int, register: int) -> Entry:
        return self.sensation[cell], register if self.aliased[cell] else 0

    def _after(self, cell: int, register: int, choice: Choice) -> State:
        to = self.moves[cell][choice[0]]
        if not self.aliased[to]:
            return to, 0
        if self.write_on_change and self.sensation[to] == self.sensation[cell]:
            return to, register
        return to, choice[1]

    def _choices(self, entry: Entry, width: int) -> list[Choice]:
        cells = self.groups[entry[0]]
        moves = self.moves[cells[0]]
        if FOOD in moves:
            return [(moves.index(FOOD), 0)]
        choices = []
        for move in range(len(moves) - 1):
            read = any(self.aliased[self.moves[cell][move]] for cell in cells)
            choices += [(move, value) for value in range(width if read else 1)]
        if len(cells) > 1 and not self.write_on_change:
            choices += [(len(moves) - 1, value) for value in range(width) if value != entry[1]]
        return choices

    def _steps(self, policy: Policy, width: int) -> Steps:
        """Breadth first from the food, through fixed choices and any move of an open entry."""
        self.work += width * len(self.moves)
        steps = [[NEVER] * width for _ in self.moves] + [[0]]
        open_values = [list(range(width if len(cells) > 1 else 1)) for cells in self.groups]
        sources = defaultdict(list)
        for (sensation, register), choice in policy.items():
            open_values[sensation].remove(register)
            for cell in self.groups[sensation]:
                sources[self._after(cell, register, choice)].append((cell, register))
        offered = [False] * len(self.moves)
        queue = [(FOOD, 0)]
        for state in queue:
            cell, register = state
            further = steps[cell][register] + 1
            for source in sources.get(state, ()):
                steps[source[0]][source[1]] = further
                queue.append(source)
            for neighbour in self.by_food if cell == FOOD else self.neighbours[cell]:
                if not offered[neighbour]:
                    offered[neighbour] = True
                    for value in open_values[self.sensation[neighbour]]:
                        steps[neighbour][value] = further
                        queue.append((neighbour, value))
        return steps

    def _node(self, policy: Policy) -> Node:
        width = self._width(policy)
        steps = self._steps(policy, width)
        bound = sum(row[0] for row in steps)
        if bound >= NEVER:
            return Node(NEVER, policy, None)
        frontier = self._frontier(policy)
        agreed: Policy = {}
        worst, branch = 0, None
        for entry, starts in frontier.items():
            if len(starts) > 1:
                regret, agreed[entry] = self._compromise(entry, starts, steps, width)
                bound += regret
                if regret > worst:
                    worst, branch = regret, entry
        if branch is None:
            branch = self._obstacle(frontier, policy | agreed, steps, width)
        return Node(min(bound, NEVER), policy, branch)

    def _frontier(self, policy: Policy) -> dict[Entry, dict[int, int]]:
        """For each open entry, how many starts first meet it in each cell."""
        frontier: dict[Entry, dict[int, int]] = defaultdict(dict)
        for cell in range(len(self.moves)):
            register = 0
            while cell != FOOD:
                entry = self._entry(cell, register)
                if entry not in policy:
                    frontier[entry][cell] = frontier[entry].get(cell, 0) + 1
                    break
                cell, register = self._after(cell, register, policy[entry])
        return frontier

    def _compromise(
        self, entry: Entry, starts: dict[int, int], steps: Steps, width: int
    ) -> tuple[int, Choice]:
        """The fewest steps that these starts lose by choosing alike, and that choice."""
        register = entry[1]

        def regret(choice: Choice) -> int:
            lost = 0
            for cell, count in starts.items():
                to, value = self._after(cell, register, choice)
                lost += count * (1 + steps[to][value] - steps[cell][register])
            return lost

        return min((regret(choice), choice) for choice in self._choices(entry, width))

    def _obstacle(
        self, frontier: dict[Entry, dict[int, int]], trial: Policy, steps: Steps, width: int
    ) -> Entry | None:
        """Try to fill the open entries so as to meet the bound. If that fails, where to branch.

        With one bit that is the entry where no choice will do. With more, a walk could dodge that
        entry through each spare register value in turn, so we branch where the walk began.
        """
        for origin, starts in frontier.items():
            for cell in starts:
                register = origin[1]
                while True:
                    entry = self._entry(cell, register)
                    for choice in [trial[entry]] if entry in trial else self._choices(entry, width):
                        to, value = self._after(cell, register, choice)
                        if steps[to][value] < steps[cell][register]:
                            break
                    else:
                        return entry if self.n_values <= _FEW_VALUES else origin
                    trial[entry], cell, register = choice, to, value
                    if not self.aliased[cell]:  # the food, or a start that is walked in its turn
                        break
        return None
