"""The fewest mean steps that a deterministic policy with a register can reach in a maze."""

import contextlib
import functools
import hashlib
import json
import math
import os
import time
from pathlib import Path
from typing import NamedTuple

from xcs.installation.version import source_hash
from xcs.mazes import facts, long_searches
from xcs.mazes.grid import Grid
from xcs.mazes.long_searches import Searched
from xcs.mazes.search import NEVER, Search

USUAL_SECONDS = 10.0
# What a run can wait for: about a second. It is counted in work, so that a trial's goal is the same
# on every machine. A harder maze gets a bound, and `xcslab maze` takes the time for a proof.
_BRIEF_WORK = 1_000_000
_WORTH_KEEPING = 0.1  # seconds of search


class Optimum(NamedTuple):
    """Mean steps from every blank, with the register at zero. None is "never arrives".

    No policy takes fewer than `steps`, and one takes `found`. They differ where time ran out.
    """

    steps: float | None
    found: float | None

    @property
    def proved(self) -> bool:
        return self.steps == self.found

    def __str__(self) -> str:
        if self.steps is None:
            return "none"
        if self.proved:
            return f"{self.steps:.3f}"
        return f"at least {self.steps:.3f}" + (
            f", best found {self.found:.3f}" if self.found else ""
        )


@functools.cache
def optimum(
    rows: tuple[str, ...],
    memory_bits: int,
    seconds: float | None = USUAL_SECONDS,
    write_on_change: bool = False,
) -> Optimum:
    """Search for at most so many seconds, or with None briefly, unless such a search was kept."""
    grid = Grid(rows)
    path = _cache_path([rows, memory_bits, write_on_change, seconds is None])
    known = long_searches.known(long_searches.searches_of(rows), memory_bits, write_on_change)
    with contextlib.suppress(OSError, ValueError, TypeError):
        known = known.joined(Searched(*json.loads(path.read_bytes())))
    if known.low < known.best and known.seconds < (1 if seconds is None else seconds):
        start = time.monotonic()
        search = Search(grid, 2**memory_bits, write_on_change)
        limits = (math.inf, _BRIEF_WORK) if seconds is None else (start + seconds, math.inf)
        known = known.joined(
            Searched(*search.run(known.best, *limits), 1 if seconds is None else seconds)
        )
        if time.monotonic() - start > _WORTH_KEEPING:
            with contextlib.suppress(OSError):  # a half-written file is no JSON, and is ignored
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(known))
    return Optimum(*(total / len(grid.blanks) if total < NEVER else None for total in known[:2]))


def steps_to_aim_at(grid: Grid, best: Optimum) -> float:
    """The optimum, or what stands in for it when a learner is judged.

    After a long search that is the best policy found, and after a short one the lower bound. Where
    no policy arrives from every start, it is the shortest path.
    """
    found = best.found if long_searches.searches_of(grid.rows) else None
    return found or best.steps or facts.shortest_steps(grid)


def _cache_path(question: object) -> Path:
    import platformdirs

    root = os.environ.get("XCSLAB_CACHE_DIR") or platformdirs.user_cache_dir("xcslab")
    solver = source_hash("mazes/search.py", "mazes/facts.py", "mazes/grid.py")
    key = hashlib.sha256(json.dumps([solver, question]).encode()).hexdigest()[:24]
    return Path(root, "optima", f"{key}.json")
