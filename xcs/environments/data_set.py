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
    Rows = NDArray[np.bool_]
else:  # NumPy is imported only once there are data.
    Table = Numbers = Outline = Rows = Any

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
    keep: str | None = source(None, "Columns to learn from, though they look like identifiers.")
    categories: str = source("", "Columns of categories, though they hold numbers, dates or `NA`.")
    header: bool | None = source(
        None,
        "Whether a line names the columns. If not, they count from 1. "
        "Null is true, but refuses a header that looks like a row.",
    )
    decimal: Literal["auto", "point", "comma"] = source("auto", "The decimal mark.")
    date_order: Literal["day_first", "month_first", "year_first"] | None = source(
        None, "How to read `01/02/2024`. Null leaves it to the column's other dates."
    )
    encoding: str | None = source(None, "The file's encoding. Null is Unicode, or Windows-1252.")
    groups: str | None = source(
        None, "A column of subjects, whose rows stay together. Null looks for one by its name."
    )
    time: str | None = source(
        None, "A column of times, of which the later are held out. Null looks for a series in time."
    )
    split: Literal["random", "ordered"] | None = source(
        None,
        "With random, rows are dealt out singly, whatever their subjects, copies and times. "
        "With ordered, the file's later rows are held out.",
    )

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
        "Into how many bins a real input is cut.",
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
        if self.table.times and self.split_seed:
            problem = "has no effect, since later rows are held out (see env.split)"
            raise SettingError("split_seed", problem)
        if not self.test_rows:
            self._require_parts("folds", self.folds, self._every_row)
        if self.validation_fold is not None:
            self._require_parts("validation_fold", VALIDATION_FOLDS, self._test_split[0])

    def _require_parts(self, key: str, folds: int, rows: Rows) -> None:
        from xcs.data import splitting

        most, limit = splitting.n_parts(self.table, rows)
        if folds > most:
            way_out = "; env.split=random deals out single rows" if most < rows.sum() else ""
            raise SettingError(key, f"{folds} folds can't be cut from {limit}{way_out}")

    @classmethod
    def create(cls, **options: Any) -> Self:
        from xcs.data.options import LISTS, SINGLES, Options, listed_names
        from xcs.data.reading import read_table

        lists = {key: listed_names(options.pop(key, None) or "") for key in LISTS}
        options |= {key: str(options[key]) for key in SINGLES if isinstance(options.get(key), int)}
        given = cls.sources(options, required=("path",))
        reading = read_table(given["path"], Options.of(given | lists), given["test_path"])
        settled = reading.options._asdict()
        read: dict[str, Any] = {
            "table": reading.table,
            "remarks": reading.notes,
            "target_numbers": reading.target.numbers,
            "test_rows": reading.test_rows,
            "header": given["header"] is not False,
            "label": Path(given["path"].removesuffix(".gz")).stem,
            **{key: settled[key] for key in (*SINGLES, "split")},
            **{key: ",".join(settled[key]) for key in LISTS if settled[key]},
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

    @property
    def training(self) -> Rows:
        """Whether each row is learnt from."""
        return self._split[0]

    @property
    def held_out(self) -> Rows:
        """Whether the policy is tested on each row."""
        return self._split[1]

    @functools.cached_property
    def _split(self) -> tuple[Rows, Rows]:
        if self.validation_fold is None or self.fold is None:
            return self._test_split
        return self.validation_split(self._test_split[0], self.validation_fold)

    def validation_split(self, rows: Rows, fold: int) -> tuple[Rows, Rows]:
        """Of these rows, those to train on and those to hold out, in one of `VALIDATION_FOLDS`."""
        from xcs.data import splitting

        if self.table.times:  # Short periods leave at least half of the rows for training.
            return splitting.in_time(self.table, rows, fold, 2 * VALIDATION_FOLDS)
        return splitting.dealt(self.table, rows, fold, VALIDATION_FOLDS, 0)

    @functools.cached_property
    def _test_split(self) -> tuple[Rows, Rows]:
        from xcs.data import splitting

        rows = self._every_row
        if self.test_rows or self.fold is None:
            rows[len(rows) - self.test_rows :] = False
            return rows, ~rows
        if self.table.times:
            return splitting.in_time(self.table, rows, self.fold, self.folds + 1)
        return splitting.dealt(self.table, rows, self.fold, self.folds, self.split_seed)

    @property
    def _every_row(self) -> Rows:
        import numpy as np

        return np.ones(len(self.table.answers), bool)

    @property
    def independent_tests(self) -> int:
        """How many of the held-out rows, or of their groups or periods, are independent."""
        from xcs.data import splitting

        return int(splitting.units(self.table, self.held_out).max()) + 1

    def _resamples(self, count: int) -> "Iterator[NDArray[np.int64]]":
        from xcs.data import splitting

        return splitting.resamples(self.table, self.held_out, count)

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
    def judged(self, predictions: Any, probabilities: Any) -> dict[str, float]:
        """The tests of any model, from what it gives the held-out rows."""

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
        remarks = (*self.remarks, *self._split_notes())
        return ["\n".join(lines), *(f"{self.path}: {remark}" for remark in remarks)]

    def _split_notes(self) -> list[str]:
        """They are the same for every fold."""
        import numpy as np

        groups, times = self.table.groups, self.table.times
        if self.test_rows and groups:
            shared = np.isin(groups.values[-self.test_rows :], groups.values[: -self.test_rows])
            alike = f"have the same {groups.name!r} as" if groups.name else "are copies of"
            flattering = (
                f"{shared.sum():,} test rows {alike} training rows, which flatters the score"
            )
            return [flattering] if shared.any() else []
        if self.test_rows or self.fold is None:
            return []
        if times:
            clock = repr(times.name) if times.name else "the file's order"
            return [f"the rows are a series in {clock}, so later ones are held out"]
        if not groups:
            return []
        n_groups, n_rows = len(np.unique(groups.values)), len(groups.values)
        if groups.name:
            return [
                f"rows with the same {groups.name!r} are held out together: {n_groups:,} groups"
            ]
        size = f"{n_rows:,} rows are {n_groups:,} groups"
        return [f"copies and near copies of a row are held out together: {size}"]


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
