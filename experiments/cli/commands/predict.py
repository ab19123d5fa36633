"""Print a file's rows as CSV, each with a trial's prediction and the rule that decided it.

xcslab predict results/iris flowers.csv > predictions.csv
xcslab predict results/iris flowers.csv --where env.fold=2 --seed 1
xcslab predict results/iris flowers.csv --max-rules 12

The file needs the columns that the trial learnt from, in any order, but not the target. It is read
with the trial's options, such as env.decimal, unless those below say otherwise. The column `note`
says where a value was filled in.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from experiments import trials
from experiments.cli import chosen_trial
from experiments.errors import Refused
from experiments.text import printable, tell
from tracking.spreadsheet import write_csv
from xcs.environments.data_set import DataSet
from xcs.settings.declare import SettingError

if TYPE_CHECKING:
    from xcs.data.cells import Cells

_OF_THE_FILE = ("header", "decimal", "date_order", "encoding")
_DATE_ORDERS = ("day_first", "month_first", "year_first")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    chosen_trial.add_arguments(parser)
    parser.add_argument("file", metavar="FILE", help="the rows, in any format that env=csv reads")
    parser.add_argument(
        "--max-rules", type=int, metavar="N", help="use a small model, as `rules` prints it"
    )
    add = parser.add_argument_group("how FILE is read").add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether a line names its columns")
    add("--decimal", choices=("point", "comma"), help="its decimal mark")
    add("--date-order", choices=_DATE_ORDERS, help="how to read 01/02/24")
    add("--encoding", help="its encoding")


def main(arguments: argparse.Namespace) -> int:
    from xcs.data import filling
    from xcs.data.formats.opening import contents
    from xcs.data.further_rows import FurtherRows
    from xcs.data.options import Options
    from xcs.predictions import by_small_model, explained

    chosen = chosen_trial.ChosenTrial(arguments)
    env = trials.environment(chosen.group.folder.spec(chosen.group.id))
    if not isinstance(env, DataSet):
        raise Refused(f"Trial {chosen.trial.id} has no data set (env=csv) in this folder.")
    given = {key.removeprefix("env."): value for key, value in chosen.group.settings.items()}
    given |= {key: value for key in _OF_THE_FILE if (value := getattr(arguments, key)) is not None}
    try:
        rows = FurtherRows(contents(arguments.file), env.table, Options.of(given))
        inputs, _ = rows.inputs()
    except SettingError as error:
        flags = re.sub(f"`({'|'.join(_OF_THE_FILE)})`", _as_flag, error.problem)
        raise Refused(f"{arguments.file}: {flags}") from None

    learner = chosen.final(chosen.learner())
    env = cast(DataSet, learner.environment)
    if arguments.max_rules:
        found = by_small_model(learner, arguments.max_rules, inputs)
    else:
        found = explained(learner, env, inputs)
    notes = [f"Note: {arguments.file}: {note}" for note in rows.cells.notes]
    if unexplained := found.get("rule", []).count(None):
        notes.append(f"Note: rows that no rule decided: {unexplained:,}")
    found["note"] = filling.remarks(env.encoder.features, inputs)
    if filled := sum(map(bool, found["note"])):
        notes.append(f"Note: rows in which a value was filled in: {filled:,}")
    tell(*map(printable, [chosen.final_title, *notes]))
    columns = {name: column.to_pylist() for name, column in rows.written.items()}
    for name, values in found.items():
        while name in columns:
            name += "_"
        columns[name] = values
    write_csv(sys.stdout, [list(columns), *_lined_up(list(columns.values()), rows.cells)])
    return 0


def _as_flag(option: re.Match[str]) -> str:
    return f"--{option[1].replace('_', '-')}"


def _lined_up(columns: list[list[Any]], cells: "Cells") -> Iterator[tuple[Any, ...]]:
    """The rows, and one for each line among them without data, so that all keep their place."""
    rows = dict(zip(cells.numbers.tolist(), zip(*columns, strict=True), strict=True))
    gap = (*[None] * (len(columns) - 1), "no data to predict from")
    rows |= {number: gap for number in cells.left_out if number < cells.numbers[-1]}
    return (rows[number] for number in sorted(rows))
