"""What all data sets share: reading a table, and splitting it into training and test rows."""

import abc
import csv
import dataclasses
import functools
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from xcs.encoding.shape import MOST_VALUES
from xcs.environments.base import Environment, Memory
from xcs.environments.built_in import BINNED, EXACT, Compiled, source
from xcs.measures import Measure
from xcs.settings.declare import Need, SettingError, refuse_unknown, setting

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from xcs.data.features import Encoder
    from xcs.data.outline import Outline
    from xcs.data.table import Column, Table

    Numbers = NDArray[np.float64]
else:  # NumPy is imported only once there are data.
    Table = Numbers = Outline = Any

ONE_FILE = Need("no test file", lambda env: not env.test_rows)
HELD_OUT = Need("a fold", lambda env: env.fold is not None)
VALIDATION_FOLDS = 5
REAL = Need("real-valued inputs", lambda env: env.has_real_column)


@dataclasses.dataclass(frozen=True, kw_only=True)
class DataSet(Compiled):
    """Each problem is one of the training rows."""

    table: Table
    label: str = dataclasses.field(default="data", compare=False)
    remarks: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    # The target of each row of `table`, if the file has numbers there. It isn't stored.
    target_numbers: "Numbers | None" = dataclasses.field(default=None, compare=False, repr=False)
    # How many of the table's last rows come from a test file. They then stand in for fold 0.
    test_rows: int = 0
    # For `XCSClassifier`, which holds no row out: how often each row is drawn, and what earlier
    # rows settled, such as the bins and categories.
    weights: tuple[float, ...] = ()
    outline: "Outline | None" = None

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
    validation_fold: int | None = setting(
        None,
        "Test on this fifth of the training rows, and leave the test rows unused.",
        HELD_OUT,
        low=0,
        high=VALIDATION_FOLDS - 1,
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
        if not (len(self.table.answers) or (self.outline and self.fold is None)):
            raise ValueError("its table is damaged")
        if not 0 <= self.test_rows < max(len(self.table.answers), 1):
            raise SettingError("test_rows", "must leave some rows of the table for training")
        if self.test_rows:
            object.__setattr__(self, "fold", 0)
        if self.fold is None:
            return
        if self.fold >= self.folds:
            raise SettingError("fold", f"is {self.fold}, but {self.folds} folds count from 0")
        if self.folds > len(self.table.answers) and not self.test_rows:
            raise SettingError("folds", f"is {self.folds}, for {len(self.table.answers)} rows")
        if self.validation_fold is not None and (~self._is_test_row).sum() < VALIDATION_FOLDS:
            raise SettingError("validation_fold", f"needs {VALIDATION_FOLDS} training rows")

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
        from xcs.data.outline import Outline
        from xcs.data.table import Table

        values = {**values, "table": Table.unpacked(values["table"])}
        if "outline" in values:
            values["outline"] = Outline.unpacked(values["outline"])
        if "first_batch" in values:  # Up to format 2, those rows stood in for their outline.
            first: dict[str, Any] = {
                "table": Table.unpacked(values.pop("first_batch")),
                "weights": (),
            }
            values["outline"] = cls(**values | first).outlined()
        return cls(**values)

    def outlined(self) -> "Outline":
        from xcs.data.outline import Outline

        return Outline(self.encoder.features, self.has_real_column, self._target_outline)

    def without_rows(self) -> Self:
        """It serves to predict and to list rules, but not to train."""
        import numpy as np

        from xcs.data.table import Column, Table

        inputs = tuple(Column(one.name, np.empty(0)) for one in self.table.inputs)
        table = Table(inputs, self.table.target._replace(values=np.empty(0)))
        return dataclasses.replace(self, table=table, weights=(), outline=self.outlined())

    @property
    @abc.abstractmethod
    def _target_outline(self) -> tuple[float, ...]: ...

    def driver(self, trial: object) -> None:
        self._require_rows()

    def _require_rows(self) -> None:
        if not len(self.table.answers):
            raise ValueError("A pickled estimator holds no rows. To go on, use its `partial_fit`.")

    def to_dict(self) -> dict[str, Any]:
        values = super().to_dict() | {"table": self.table.packed}
        values["outline"] = self.outline and self.outline.packed()
        del values["remarks"], values["target_numbers"]
        if self.validation_fold is None:
            del values["validation_fold"]
        optional = ("weights", "outline", "test_rows")
        return {k: v for k, v in values.items() if v or k not in optional}

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"table": self.table.digest}

    @functools.cached_property
    def held_out(self) -> "NDArray[np.bool_]":
        """Whether the policy is tested on each row."""
        from xcs.data.fitting import fold_numbers

        if self.validation_fold is None or self.fold is None:
            return self._is_test_row
        rows = ~self._is_test_row
        strata = self._strata(rows, VALIDATION_FOLDS)
        rows[rows.copy()] = fold_numbers(strata, VALIDATION_FOLDS, 0) == self.validation_fold
        return rows

    @functools.cached_property
    def training(self) -> "NDArray[np.bool_]":
        """Whether each row is learnt from."""
        return ~(self.held_out | self._is_test_row)

    @functools.cached_property
    def _is_test_row(self) -> "NDArray[np.bool_]":
        import numpy as np

        from xcs.data.fitting import fold_numbers

        if self.test_rows:
            return np.arange(len(self.table.answers))[::-1] < self.test_rows
        numbers = fold_numbers(self._strata(slice(None), self.folds), self.folds, self.split_seed)
        return numbers == (-1 if self.fold is None else self.fold)  # type: ignore[no-any-return]

    def _strata(self, rows: Any, folds: int) -> "NDArray[np.int64]":
        """Of these rows, those with the same number are spread evenly over the folds."""
        return self.table.answers[rows]  # type: ignore[no-any-return]

    def _resamples(self, count: int) -> "Iterator[NDArray[np.int64]]":
        """Draws from the held-out rows, with replacement. Every trial gets the same."""
        import numpy as np

        size, stream = int(self.held_out.sum()), np.random.PCG64(0)
        return ((stream.random_raw(size) % size).astype(np.int64) for _ in range(count))

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.data.features import Encoder
        from xcs.data.fitting import fitted

        if self.outline:
            return Encoder(self.outline.features)
        bins = None if self.exact else self.bins
        return Encoder([fitted(column, bins) for column in self.training_inputs()])

    def training_inputs(self) -> "Iterator[Column]":
        return (column.rows(self.training) for column in self.table.inputs)

    @functools.cached_property
    def has_real_column(self) -> bool:
        if self.outline:
            return self.outline.has_real_column
        return any(_described(column)[0] in ("real", "date") for column in self.table.inputs)

    @property
    def name(self) -> str:
        return self.label

    @property
    def n_columns(self) -> int:
        """Those that are inputs, with one for each irrelevant bit."""
        return len(self.table.inputs) + self.irrelevant_bits

    def encoded(self, as_numbers: bool) -> Environment:
        is_binned = not self.exact and self.has_real_column
        return dataclasses.replace(self, exact=True) if as_numbers and is_binned else self

    def recorded(self, memory: Memory) -> Mapping[str, Measure]:
        """Without held-out rows there is no test."""
        every = self.measures.items()
        return {k: one for k, one in every if self.fold is not None or one.source != "policy"}

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        import numpy as np

        self._require_rows()
        rows = np.random.default_rng(0).integers(np.count_nonzero(self.training), size=count)
        return _rows(column.rows(rows) for column in self.training_inputs())

    def typical_inputs(self, count: int, problem: int) -> list[Any]:
        self._require_rows()
        return _rows(self.training_inputs())

    def parsed(self, text: str) -> Any:
        """Values between commas: in the columns' order, or each as `name=value`."""
        cells = [cell.strip() for cell in next(csv.reader([text], skipinitialspace=True), [])]
        if not all("=" in cell for cell in cells):
            return [None if cell in ("", "?", "NA") else cell for cell in cells]
        names = [feature.name for feature in self.encoder.features]
        given = {
            name.strip(): value.strip() for name, _, value in (c.partition("=") for c in cells)
        }
        refuse_unknown(given, names, "column")
        return dict.fromkeys(names) | given

    @abc.abstractmethod
    def _target_note(self) -> tuple[str, list[str]]:
        """What the target is, and what it holds."""

    def extent(self) -> str:
        table = self.table
        rows = f"{len(table.answers) - self.test_rows:,} rows"
        if self.test_rows:
            rows += f" for training and {self.test_rows:,} for testing"
        kind = f"with {len(table.classes):,} classes" if table.classes else "a number"
        inputs = f"{len(table.inputs):,} input columns" if len(table.inputs) > 1 else "one input"
        return f"{rows}, {inputs} and the target column {table.target.name} ({kind})"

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


def _rows(columns: "Iterator[Column]") -> list[Any]:
    return [list(row) for row in zip(*(column.objects() for column in columns), strict=True)]


def _described(column: "Column") -> tuple[str, str]:
    import numpy as np

    from xcs.data import dates

    known = column.values[~np.isnan(column.values)]
    distinct, n_missing = len(np.unique(known)), len(column.values) - len(known)
    kind = "binary" if distinct == 2 else "real" if column.labels is None else "category"
    kind = "date" if kind == "real" and column.is_date else kind
    details = []
    if kind == "category":
        details.append(f"{distinct:,} values")
    elif kind != "binary" and distinct:
        text = dates.text if kind == "date" else "{:g}".format
        details.append(f"{text(known.min())} to {text(known.max())}")
    if n_missing:
        details.append(f"{n_missing:,} missing")
    return kind, f"{column.name} ({', '.join(details)})" if details else column.name
