"""The cells of a data file, as text or stored numbers, with what it says about its columns."""

import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from xcs.data.table import MOST_CELLS, MOST_COLUMNS
from xcs.settings.declare import SettingError

Kind = Literal["number", "category", "date"]

_CELLS_AT_ONCE = 100_000


@dataclasses.dataclass
class Cells:
    names: list[str]
    columns: list[pa.ChunkedArray]
    # Where each row is in the file: "line" and its number or, in Parquet, "row".
    unit: str
    numbers: NDArray[np.int64]
    separator: str | None = None
    notes: list[str] = dataclasses.field(default_factory=list)
    # Whether the file has no header, so that the names are 1, 2, 3 and so on.
    is_numbered: bool = False
    # The numbers of the rows that hold no data, such as those of bare separators.
    left_out: list[int] = dataclasses.field(default_factory=list)
    # A file that declares its columns' kinds also has its own mark for a missing value, here null.
    kinds: dict[str, Kind] = dataclasses.field(default_factory=dict)
    # The columns that the file names as those to learn from, and as those to predict.
    inputs: list[str] | None = None
    outputs: list[str] = dataclasses.field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def leave_out(self, rows: Sequence[int], what: str) -> None:
        self.notes.append(f"{what} is left out: {listed([self.place(row) for row in rows], str)}")
        is_kept = ~np.isin(np.arange(len(self.numbers)), rows)
        self.left_out += self.numbers[~is_kept].tolist()
        self.columns = [column.filter(is_kept) for column in self.columns]
        self.numbers = self.numbers[is_kept]


def refusal(problem: str) -> SettingError:
    return SettingError("path", problem)


def listed(texts: Sequence[str], shown: Callable[[str], str] = repr) -> str:
    more = f" and {len(texts) - 5:,} more" if len(texts) > 5 else ""
    return ", ".join(map(shown, texts[:5])) + more


def composed(text: str) -> str:
    """One spelling for texts that look the same."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\u200b", "").split()))


def loosely(name: str) -> str:
    """The same for names that differ only in letter case, or in what joins their words."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def gathered(
    rows: Iterator[tuple[int, Sequence[str | None]]], width: int
) -> tuple[list[pa.ChunkedArray], NDArray[np.int64]]:
    """Rows as columns, a few at a time: Python's texts take ten times the file's memory."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    numbers: list[int] = []
    while batch := list(itertools.islice(rows, _CELLS_AT_ONCE // width)):
        numbers += (number for number, _ in batch)
        check_size(width, len(numbers) * width)
        # Going through Python's texts in the order in which they lie in memory is much quicker.
        texts = pa.array([*itertools.chain.from_iterable(row for _, row in batch)], pa.string())
        places = np.arange(len(texts)).reshape(len(batch), width)
        for column, own in zip(chunks, places.T, strict=True):
            column.append(texts.take(own))
    return [pa.chunked_array(column, pa.string()) for column in chunks], np.array(numbers)


def check_size(n_columns: int, n_cells: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise refusal(f"has {n_columns:,} columns, and the most is {MOST_COLUMNS:,}")
    if n_cells > MOST_CELLS:
        raise refusal(f"has over {MOST_CELLS:,} cells, the most that is read")
