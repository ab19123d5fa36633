"""What long searches found in the hardest published mazes, so that no run has to wait for them.

`benchmarks/maze_searches.py` runs the searches, and writes their record.
"""

import functools
import json
from pathlib import Path
from typing import NamedTuple

from xcs.mazes.published import PUBLISHED
from xcs.mazes.search import NEVER

RECORD = Path(__file__).with_suffix(".json")


class Searched(NamedTuple):
    """Steps from all starts together: a proved bound, and the best policy's. Then its time."""

    low: int = 0
    best: int = NEVER
    seconds: float = -1.0

    def joined(self, other: "Searched") -> "Searched":
        """All that two searches of one question have shown."""
        low, seconds = max(self.low, other.low), max(self.seconds, other.seconds)
        return Searched(low, min(self.best, other.best), seconds)


# By the register's bits, and whether it is written only when the sensation changes.
Searches = dict[tuple[int, bool], Searched]


@functools.cache
def recorded() -> dict[str, Searches]:
    """The searches of each maze that has any."""
    found: dict[str, Searches] = {}
    for row in json.loads(RECORD.read_bytes()):
        totals = (NEVER if row[name] is None else row[name] for name in ("at_least", "best_found"))
        low, best = totals
        question = row["bits"], row["on_change"]
        found.setdefault(row["maze"], {})[question] = Searched(low, best, row["seconds"])
    return found


def as_record(mazes: dict[str, Searches]) -> str:
    """The text from which `recorded` reads these again."""
    rows = (
        {"maze": name, "bits": bits, "on_change": on_change}
        | {"at_least": one.low if one.low < NEVER else None}
        | {"best_found": one.best if one.best < NEVER else None, "seconds": one.seconds}
        for name, searches in mazes.items()
        for (bits, on_change), one in searches.items()
    )
    return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "\n]\n"


def searches_of(rows: tuple[str, ...]) -> Searches:
    """The recorded searches of a map, which most maps lack."""
    return next((some for name, some in recorded().items() if PUBLISHED[name] == rows), {})


def known(searches: Searches, bits: int, on_change: bool) -> Searched:
    """What these searches say of one register. A policy for a smaller register serves it too."""
    on_change = on_change and bits > 0
    smaller = (searches.get((n, on_change and n > 0), Searched()).best for n in range(bits))
    inherited = Searched(best=min(smaller, default=NEVER))
    return searches.get((bits, on_change), Searched()).joined(inherited)
