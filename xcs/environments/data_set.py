"""Data sets: one training row, one class, one reward."""

import dataclasses
import functools
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from xcs.encoding.shape import MOST_VALUES
from xcs.environments.base import BINNED, EXACT, Environment, source
from xcs.settings.declare import Need, SettingError, setting

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from xcs.data.features import Encoder
    from xcs.data.table import Column, Table

    Numbers = NDArray[np.float64]
else:  # NumPy is imported only once there are data.
    Table = Numbers = Any

ONE_FILE = Need("no test file", lambda env: not env.test_rows)
HELD_OUT = Need("a fold", lambda env: env.fold is not None)
REAL = Need("real-valued inputs", lambda env: env.has_real_column)
_FEW_CLASSES = 6


@dataclasses.dataclass(frozen=True, kw_only=True)
class DataSet(Environment):
    """A CSV, ARFF, KEEL or Parquet file of yours, with a class or a number to predict per row."""

    kind = "csv"

    table: Table
    label: str = dataclasses.field(default="data", compare=False)
    remarks: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    # The target of each row of `table`, if the file has numbers there. It isn't stored.
    target_numbers: "Numbers | None" = dataclasses.field(default=None, compare=False, repr=False)
    # How many of the table's last rows come from a test file. They then stand in for fold 0.
    test_rows: int = 0
    # For `XCSClassifier`, which holds no row out: how often each row is drawn, and the earlier rows
    # from which the bins and categories were made.
    weights: tuple[float, ...] = ()
    first_batch: "Table | None" = None

    path: str | None = source(None, "The file of the maze or the data set.")
    test_path: str | None = source(None, "A file of test rows, in place of a fold.")
    target: str | None = source(
        None, "The column to predict. Null is the output of an ARFF or KEEL file."
    )
    task: Literal["auto", "classification", "regression"] = source(
        "auto", "Whether a target of numbers is taken as classes. With auto, only `xcsf` regresses."
    )
    ignore: str = source("", "Columns to leave out: `[id,date]`.")
    categories: str = source("", "Columns of categories, though they hold numbers, dates or `NA`.")
    header: bool | None = source(
        None,
        "Whether a line names the columns. If not, they count from 1. "
        "Null is true, but refuses a header that looks like a row.",
    )
    decimal: Literal["auto", "point", "comma"] = source("auto", "The decimal mark.")
    encoding: str | None = source(None, "The file's encoding. Null is Unicode, or Windows-1252.")

    fold: int | None = setting(
        0,
        "The part of the rows kept for testing, from 0. Null keeps none.",
        ONE_FILE,
        low=0,
        high=999,
    )
    folds: int = setting(
        5,
        "How many parts there are, all alike in their classes.",
        ONE_FILE,
        HELD_OUT,
        low=2,
        high=1000,
    )
    split_seed: int = setting(
        0, "The seed of that split.", ONE_FILE, HELD_OUT, low=0, high=2**32 - 1
    )
    bins: int = setting(
        32,
        "Into how many bins a real input is cut. In Gymnasium the default is 16.",
        REAL,
        BINNED,
        low=2,
        high=MOST_VALUES,
    )
    exact: bool = setting(False, EXACT, REAL)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "weights", tuple(self.weights))
        if bool(self.table.classes) == self.is_regression:
            raise ValueError("its table is damaged")
        if self.weights and (self.fold is not None or len(self.weights) != len(self.table.answers)):
            raise SettingError("weights", "must be one for each row, with none held out")
        if not 0 <= self.test_rows < len(self.table.answers):
            raise SettingError("test_rows", "must leave some rows of the table for training")
        if self.test_rows:
            object.__setattr__(self, "fold", 0)
        if self.fold is None or self.test_rows:
            return
        if self.fold >= self.folds:
            raise SettingError("fold", f"is {self.fold}, but {self.folds} folds count from 0")
        if self.folds > len(self.table.answers):
            raise SettingError("folds", f"is {self.folds}, for {len(self.table.answers)} rows")

    @classmethod
    def create(cls, **options: Any) -> Self:
        from xcs.data.options import Options, listed_names
        from xcs.data.reading import read_table

        lists = {key: listed_names(options.get(key, "")) for key in ("ignore", "categories")}
        options |= {key: ",".join(names) for key, names in lists.items()}
        if isinstance(options.get("target"), int):
            options["target"] = str(options["target"])
        given = cls.sources(options, required=("path",))
        reading = read_table(given["path"], Options.of(given | lists), given["test_path"])
        read: dict[str, Any] = {
            "table": reading.table,
            "remarks": reading.notes,
            "target_numbers": reading.target.numbers,
            "test_rows": reading.test_rows,
            "target": given["target"] or reading.target.name,
            "header": given["header"] is not False,
            "label": Path(given["path"].removesuffix(".gz")).stem,
        }
        return cls(**options | given | read)

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        from xcs.data.table import Table

        tables = {k: Table.unpacked(values[k]) for k in ("table", "first_batch") if k in values}
        return cls(**{**values, **tables})

    def to_dict(self) -> dict[str, Any]:
        values = super().to_dict() | {"table": self.table.packed}
        values["first_batch"] = self.first_batch and self.first_batch.packed
        del values["remarks"], values["target_numbers"]
        optional = ("weights", "first_batch", "test_rows")
        return {k: v for k, v in values.items() if v or k not in optional}

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"table": self.table.digest}

    @functools.cached_property
    def held_out(self) -> "NDArray[np.bool_]":
        """Whether each row is a test row."""
        import numpy as np

        from xcs.data.fitting import fold_numbers

        if self.test_rows:
            return np.arange(len(self.table.answers))[::-1] < self.test_rows
        numbers = fold_numbers(self._strata(), self.folds, self.split_seed)
        return numbers == (-1 if self.fold is None else self.fold)  # type: ignore[no-any-return]

    def _strata(self) -> "NDArray[np.int64]":
        return self.table.answers

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.data.features import Encoder
        from xcs.data.fitting import fitted

        columns = self.first_batch.inputs if self.first_batch else self.training_inputs()
        return Encoder([fitted(column, None if self.exact else self.bins) for column in columns])

    def training_inputs(self) -> "Iterator[Column]":
        return (column.rows(~self.held_out) for column in self.table.inputs)

    @functools.cached_property
    def has_real_column(self) -> bool:
        return any(
            _described(column)[0] in ("real", "date")
            for column in (self.first_batch or self.table).inputs
        )

    @property
    def name(self) -> str:
        return self.label

    @property
    def n_actions(self) -> int:
        return len(self.table.classes)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.table.classes

    @property
    def problems(self) -> int:
        return min(max(60_000, 30 * len(self.table.answers), 10_000 * self.n_actions), 1_000_000)

    def defaults(self) -> dict[str, Any]:
        """docs/how-to/own-data.md says on which data these were chosen."""
        n_inputs, n_classes = len(self.table.inputs) + self.irrelevant_bits, self.n_actions
        for_inputs = min(max(600, 150 * n_inputs, len(self.table.answers)), 5_000)
        for_classes = max(min(1_500 * (n_classes - 3), 50_000), 4 * n_classes)
        return {
            "population_size": max(for_inputs, for_classes),
            "p_hash": round(max(1 - 5 / n_inputs, 0.2), 4),  # about five tests in a new rule
            "mu": round(min(1 / n_inputs, 0.3), 4),
            "cover_spread": 0.6,
            # Among many classes a random one is seldom right, and the GA would work on wrong ones.
            "p_random": round(min(max(3 / n_classes, 0.2), 1.0), 4),
            "exploit_updates": "none",
            "selection": "tournament",
            "tournament_size": 0.2,
            "crossover": "uniform",
        }

    def sizes(self) -> dict[str, Any]:
        """Also the share of random answers, which follows from the number of classes."""
        return super().sizes() | {k: v for k, v in self.defaults().items() if k == "p_random"}

    def supervised_defaults(self) -> dict[str, Any]:
        """docs/results/ucs.md says on which data these were chosen."""
        usual = self.defaults() | {"fitness_sharing": True, "tournament_size": 0.1}
        if self.n_actions <= _FEW_CLASSES or not self.has_real_column:
            return usual
        # Many classes lie close together, and need many small changes to the intervals.
        mu = round(min(usual["mu"] * self.n_actions / _FEW_CLASSES, 0.3), 4)
        return usual | {"mu": mu, "mutation_step": 0.1}

    def _target_note(self) -> tuple[str, list[str]]:
        import numpy as np

        counts = np.bincount(self.table.answers, minlength=self.n_actions)
        classes = zip(self.table.classes, counts, strict=True)
        return f"classes of {self.table.target.name}", [f"{name} ({n:,})" for name, n in classes]

    def notes(self) -> list[str]:
        table = self.table
        kinds: dict[str, list[str]] = {}
        for column in table.inputs:
            kind, text = _described(column)
            kinds.setdefault(kind, []).append(text)
        kinds.update([self._target_note()])
        lines = [f"{self.path or self.label} has {len(table.answers) - self.test_rows:,} rows"]
        if self.test_rows:
            lines[0] += f", and {self.test_path or 'its test file'} has {self.test_rows:,}"
        for kind, texts in kinds.items():
            listed = f"{kind}: {', '.join(texts)}"
            lines.append(textwrap.fill(listed, 100, initial_indent="  ", subsequent_indent="    "))
        return ["\n".join(lines), *(f"{self.path}: {remark}" for remark in self.remarks)]


def _described(column: "Column") -> tuple[str, str]:
    import numpy as np

    from xcs.data import dates

    known = column.values[~np.isnan(column.values)]
    distinct, n_missing = len(np.unique(known)), len(column.values) - len(known)
    kind = "binary" if distinct == 2 else "real" if column.labels is None else "category"
    kind = "date" if kind == "real" and column.is_date else kind
    details = [f"{distinct:,} values"] * (kind == "category")
    if kind == "date" and distinct:
        details.append(f"{dates.text(known.min())} to {dates.text(known.max())}")
    details += [f"{known.min():g} to {known.max():g}"] if kind == "real" and distinct else []
    details += [f"{n_missing:,} missing"] * bool(n_missing)
    return kind, f"{column.name} ({', '.join(details)})" if details else column.name
