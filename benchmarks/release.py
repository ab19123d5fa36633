"""Measuring this checkout against release 0.2.0. The two take turns, since machines drift."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

COMMIT = "87f216a"
HERE = Path(__file__).resolve().parents[1]


class Pair(NamedTuple):
    """A figure of the release, and the same of this checkout."""

    before: float
    now: float


def checkout() -> Path:
    """The release's source, unpacked on first use. It runs with this checkout's libraries."""
    folder = HERE / "build" / f"release-{COMMIT}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=HERE)
        unpacked = Path(tempfile.mkdtemp(dir=folder.parent))
        subprocess.run(["tar", "x"], input=archive, cwd=unpacked, check=True)
        unpacked.rename(folder)
    return folder


def environment(source: Path) -> dict[str, str]:
    """Makes Python import xcslab from there, and keep its bytecode as an installation would."""
    kept = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    return kept | {"PYTHONPATH": str(source)}


def each_in_turn(measure: Callable[[Path], Sequence[float]], rounds: int) -> list[list[Pair]]:
    """`measure` gets a source's folder, and gives several figures. Each gets a list of its own."""
    turns = [list(map(Pair, measure(checkout()), measure(HERE))) for _ in range(rounds)]
    return [list(pairs) for pairs in zip(*turns, strict=True)]


def spread(figures: Iterable[float]) -> str:
    """The median, with the least and the greatest."""
    ordered = sorted(figures)
    middle, least, most = statistics.median(ordered), ordered[0], ordered[-1]
    return f"{_rounded(middle)} ({_rounded(least)} to {_rounded(most)})"


def compared(pairs: Sequence[Pair]) -> tuple[str, str, str]:
    """A table's cells for the release, for this checkout, and for the first over the second."""
    before, now = zip(*pairs, strict=True)
    return spread(before), spread(now), spread(pair.before / pair.now for pair in pairs)


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:#.3g}"
