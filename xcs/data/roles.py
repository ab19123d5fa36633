"""What each column is for: to be learnt from, to name subjects, to tell the time, or nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcs.data import identifiers, series
from xcs.data.cells import refusal
from xcs.data.likeness import Likeness
from xcs.data.options import Options, override
from xcs.data.table import Column


class Roles(NamedTuple):
    inputs: tuple[Column, ...]
    # What would give the same roles, with nothing left to be found out.
    options: Options
    times: Column | None
    notes: list[str]


def assigned(columns: Sequence[Column], target: Likeness, options: Options) -> Roles:
    """A column that is ignored still tells which rows belong together."""
    free = [column for column in columns if column.name not in options.keep]
    plainest = max(free, key=identifiers.names_subjects, default=None)
    offered = [column for column in columns if column.name not in options.ignore]
    asked, subject = options, options.groups
    if plainest and not subject and identifiers.names_subjects(plainest):
        subject = plainest.name
    is_open = len(offered) > 1 and not (subject or options.split or options.time)
    if is_open and (found := _unnamed_subjects(free, columns, target)):
        subject = found.name
        if not (identifiers.is_name(found) or subject in options.ignore):  # It may measure.
            options = options._replace(keep=(*options.keep, subject))

    left_out = [
        column.name
        for column in offered
        if column.name not in options.keep
        and (
            column.name == subject
            or identifiers.names_subjects(column) > 1
            or (
                identifiers.names_rows(column, len(offered) == 1, target)
                and not (column.name == options.time and column.labels is None)
            )
        )
    ]
    inputs = tuple(column for column in offered if column.name not in left_out)
    for column in inputs if len(offered) > 1 else ():
        is_settled = column.name in (*options.keep, options.time)
        if not is_settled and identifiers.may_count_rows(column, target):
            raise refusal(
                f"column {column.name!r} goes in even steps, and the target goes with it. If it "
                "only numbers the rows of a sorted file, add "
                f"{override('ignore', [*asked.ignore, column.name])}. If it measures something, "
                f"add {override('keep', [*asked.keep, column.name])}"
            )
    notes = []
    if unasked := [name for name in left_out if name != options.groups]:
        notes.append(
            f"what only names rows or subjects is left out: {', '.join(map(repr, unasked))}. "
            f"Add {override('keep', [*options.keep, *unasked])} to learn from it"
        )
    if not inputs:
        raise refusal("; ".join(["has no column to learn from beside the target", *notes]))

    groups = None if options.split or options.time else subject
    options = options._replace(ignore=(*options.ignore, *left_out), groups=groups)
    times = None
    if options.time:
        times = series.times(next(one for one in columns if one.name == options.time), columns)
    elif not (options.split or groups):
        if times := series.clock(columns, target):
            options = options._replace(time=times.name)
        elif series.is_ordered(inputs, target):
            options = options._replace(split="ordered")
    if options.split == "ordered":
        times = Column("", np.arange(len(inputs[0].values), dtype=float))
    return Roles(inputs, options, times, notes)


def _unnamed_subjects(
    free: Sequence[Column], columns: Sequence[Column], target: Likeness
) -> Column | None:
    if telling := [column for column in free if identifiers.gives_away(column, target)]:
        return max(telling, key=identifiers.is_name)
    likely = [column for column in free if identifiers.holds_subjects(column, columns, target)]
    # The sales of many shops by date are there to be forecast, for the same shops.
    if not likely or series.follows_calendar(columns, target):
        return None
    return max(likely, key=identifiers.is_name)
