"""What a maze's map alone says: distances, the random walk, and which cells look alike."""

from collections import defaultdict, deque
from typing import NamedTuple

from xcs.mazes.grid import DIRECTIONS, FOOD, Grid


class Alias(NamedTuple):
    """Cells that look alike. They conflict if no one move leads nearer to food from them all."""

    cells: tuple[int, ...]
    conflicting: bool


def distances(grid: Grid) -> dict[int, int]:
    """The fewest steps to food from each blank that can reach any."""
    found = {cell: 1 for cell, moves in enumerate(grid.moves) if FOOD in moves}
    queue = deque(found)
    while queue:
        cell = queue.popleft()
        for neighbour in grid.moves[cell]:  # every move between blanks can be taken back
            if neighbour != FOOD and neighbour not in found:
                found[neighbour] = found[cell] + 1
                queue.append(neighbour)
    return found


def shortest_steps(grid: Grid) -> float:
    """The mean over the blanks of the fewest steps to food."""
    return sum(distances(grid).values()) / len(grid.blanks)


def random_walk_steps(grid: Grid) -> float:
    """The expected steps to food of evenly random moves, from an evenly random blank."""
    import numpy as np
    from scipy.sparse import csc_array, identity
    from scipy.sparse.linalg import spsolve

    moves = np.array(grid.moves)
    n = len(moves)
    cells, directions = np.nonzero(moves != FOOD)
    chances = np.full(len(cells), 1 / len(DIRECTIONS))
    walk = csc_array((chances, (cells, moves[cells, directions])), shape=(n, n))
    return float(np.mean(spsolve(identity(n, format="csc") - walk, np.ones(n))))


def lookalikes(grid: Grid) -> list[tuple[int, ...]]:
    """The blanks of each sensation, in the order of their first."""
    cells = defaultdict(list)
    for cell, sensation in enumerate(grid.sensations):
        cells[sensation].append(cell)
    return [tuple(group) for group in cells.values()]


def aliases(grid: Grid) -> list[Alias]:
    """The sensations that several blanks share."""
    distance = distances(grid) | {FOOD: 0}

    def conflict(cells: tuple[int, ...]) -> bool:
        return not any(
            all(distance[grid.moves[cell][direction]] < distance[cell] for cell in cells)
            for direction in range(len(DIRECTIONS))
        )

    return [Alias(cells, conflict(cells)) for cells in lookalikes(grid) if len(cells) > 1]


def uneven(grid: Grid) -> list[Alias]:
    """Cells that look alike and share a best move, but not their distance to food."""
    distance = distances(grid)
    return [
        alias
        for alias in aliases(grid)
        if not alias.conflicting and len({distance[cell] for cell in alias.cells}) > 1
    ]


def marks(grid: Grid) -> dict[Alias, str]:
    """What drawings write in aliased cells: a number for each sensation, and `!` for a conflict."""
    return {one: f"{n}!" if one.conflicting else str(n) for n, one in enumerate(aliases(grid), 1)}
