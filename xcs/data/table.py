"""A table of examples, whatever it was read from."""

import base64
import collections
import dataclasses
import functools
import hashlib
import json
import numbers
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

MOST_COLUMNS = 2_000
MOST_CELLS = 20_000_000

# Whole numbers below 255 take a byte each, and 255 stands for a missing one.
_NO_BYTE = 255


class Column(NamedTuple):
    """Numbers, or with `labels` the positions of categories among them. NaN is missing.

    The numbers of a column that `is_date` are days since 1970. A `unit`, such as % or kg, is
    what stood after each number.
    """

    name: str
    values: NDArray[np.float64]
    labels: tuple[str, ...] | None = None
    is_date: bool = False
    unit: str = ""

    @classmethod
    def of_texts(cls, name: str, texts: Sequence[str | None]) -> Self:
        labels = tuple(sorted({text for text in texts if text is not None}, key=_natural))
        position: dict[str | None, float] = {label: place for place, label in enumerate(labels)}
        return cls(name, np.array([position.get(text, np.nan) for text in texts], float), labels)

    @classmethod
    def of_objects(cls, name: str, cells: Iterable[Any], is_category: bool) -> Self:
        """From an array or a Series, where None, NaN and pandas' NA are missing."""
        array = np.asarray(cells)
        if is_category:
            return cls.of_texts(name, [None if is_missing(c) else label(c) for c in array.tolist()])
        if (kind := getattr(cells, "dtype", array.dtype).kind) in "Mm":
            ticks = np.asarray(cells, f"{kind}8[us]")
            days = np.where(np.isnat(ticks), np.nan, ticks.astype(np.int64) / 864e8)
            return cls(name, days, is_date=kind == "M")
        if array.dtype.kind not in "biuf":
            array = np.array([np.nan if is_missing(cell) else cell for cell in array.tolist()])
        try:
            values = array.astype(float)
        except ValueError as error:
            raise ValueError(f"Column {name!r} must hold numbers: {error}") from None
        if np.isinf(values).any():
            raise ValueError(f"Column {name!r} holds infinity")
        return cls(name, values)

    @property
    def is_measured(self) -> bool:
        """Whether it has many different numbers."""
        return self.labels is None and not self.is_date and len(np.unique(self.values)) >= 20

    def rows(self, which: NDArray[Any]) -> Self:
        return self._replace(values=self.values[which])

    def spelt_as(self, known: Collection[str]) -> Self:
        """With the known categories' spelling, wherever they have just one."""
        counts = collections.Counter(map(folded, known))
        usual = {folded(text): text for text in known if counts[folded(text)] == 1}
        labels = [usual.get(folded(text), text) for text in self.labels or ()]
        if labels == list(self.labels or ()):
            return self
        positions = np.nan_to_num(self.values, nan=-1).astype(np.int64)
        return self.of_texts(self.name, [*labels, None]).rows(positions)

    def joined(self, other: Self) -> Self:
        """With the other's rows below its own."""
        if self.labels is None:
            return self._replace(values=np.concatenate([self.values, other.values]))
        return self.of_texts(self.name, [*self.objects(), *other.objects()])

    def objects(self) -> NDArray[np.object_]:
        """The numbers or labels themselves, with None where one is missing."""
        present = ~np.isnan(self.values)
        cells = np.full(len(present), None)
        known = self.values[present]
        cells[present] = np.array(self.labels, object)[known.astype(int)] if self.labels else known
        return cells


def is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def label(cell: Any) -> str:
    """A category's text: the same for 1 and 1.0, and for each spelling of true."""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        return repr(float(cell)).removesuffix(".0")
    text = str(cell)
    return text.lower() if text.lower() in ("true", "false") else text


def folded(text: str) -> str:
    """The same for spellings that differ only in their letters' case or width, or a last period."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _natural(text: str) -> tuple[int, str]:
    """Puts 2 before 10."""
    return (len(text) if text.isdecimal() else 10**9, text)


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    inputs: tuple[Column, ...]
    target: Column
    # Rows with the same number here stay together. It has the name of any column of subjects.
    groups: Column | None = None
    # When each row was taken, if they are a series in time.
    times: Column | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Table of {len(self.answers):,} rows and {len(self.inputs):,} inputs>"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels or ()

    @functools.cached_property
    def answers(self) -> NDArray[np.int64]:
        return self.target.values.astype(np.int64)

    @functools.cached_property
    def packed(self) -> list[dict[str, Any]]:
        """As plain data, with the target after the inputs, and then any column that has a role."""
        roles = {"groups": self.groups, "times": self.times}
        further = [_pack(column) | {"role": role} for role, column in roles.items() if column]
        return [*map(_pack, (*self.inputs, self.target)), *further]

    @functools.cached_property
    def digest(self) -> str:
        hashed = hashlib.sha256()
        for column in self.packed:
            hashed.update(json.dumps(column, sort_keys=True).encode())
        return hashed.hexdigest()

    @classmethod
    def unpacked(cls, packed: Sequence[Mapping[str, Any]]) -> Self:
        *inputs, target = (_unpack(column) for column in packed if "role" not in column)
        roles = {column["role"]: _unpack(column) for column in packed if "role" in column}
        is_whole = len({len(column.values) for column in (*inputs, target, *roles.values())}) == 1
        if not (is_whole and inputs) or np.isnan(target.values).any():
            raise ValueError("its table is damaged")
        return cls(tuple(inputs), target, **roles)


def _pack(column: Column) -> dict[str, Any]:
    is_absent = np.isnan(column.values)
    known = column.values[~is_absent]
    if np.all((known >= 0) & (known < _NO_BYTE) & (known == np.floor(known))):
        stored = np.where(is_absent, _NO_BYTE, column.values).astype("u1")
    else:  # with one NaN and one zero, so that equal tables have equal bytes
        stored = np.where(is_absent, np.nan, column.values + 0.0).astype("<f8")
    return {
        "name": column.name,
        "labels": None if column.labels is None else list(column.labels),
        "type": "byte" if stored.itemsize == 1 else "double",
        "values": base64.b64encode(stored.tobytes()).decode(),
    } | {key: value for key in ("is_date", "unit") if (value := getattr(column, key))}


def _unpack(packed: Mapping[str, Any]) -> Column:
    stored = np.frombuffer(
        base64.b64decode(packed["values"]), {"byte": "u1", "double": "<f8"}[packed["type"]]
    )
    values = np.where(stored == _NO_BYTE, np.nan, stored) if stored.itemsize == 1 else stored
    labels = None if packed["labels"] is None else tuple(map(str, packed["labels"]))
    if labels is not None and np.any((values < 0) | (values >= len(labels))):
        raise ValueError("its table is damaged")
    is_date, unit = bool(packed.get("is_date")), str(packed.get("unit", ""))
    return Column(str(packed["name"]), values, labels, is_date, unit)
