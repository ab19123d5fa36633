"""What each column is for: to be learnt from, to name subjects, to tell the time, or nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from xcs.data import identifiers, series
from xcs.data.cells import refusal
from xcs.data.options import Options, override
from xcs.data.table import Column
from xcs.data.target import Target


class Roles(NamedTuple):
    inputs: tuple[Column, ...]
    # What would give the same roles, with nothing left to be found out.
    options: Options
    times: Column | None
    notes: list[str]


def assigned(columns: Sequence[Column], target: Target, options: Options) -> Roles:
    """A column that is ignored still tells which rows belong together."""
    free = [column for column in columns if column.name not in options.keep]
    plainest = max(free, key=identifiers.names_subjects, default=None)
    subject = options.groups
    if plainest and not subject and identifiers.names_subjects(plainest):
        subject = plainest.name

    offered = [column for column in columns if column.name not in options.ignore]
    left_out = [
        column.name
        for column in offered
        if column.name not in options.keep
        and (
            column.name == subject
            or identifiers.names_subjects(column) > 1
            or (identifiers.names_rows(column, len(offered) == 1) and not _is_time(column, options))
        )
    ]
    inputs = tuple(column for column in offered if column.name not in left_out)
    notes = []
    if unasked := [name for name in left_out if name != options.groups]:
        notes.append(
            f"what only names rows or subjects is left out: {', '.join(map(repr, unasked))}. "
            f"Add {override('keep', [*options.keep, *unasked])} to learn from it"
        )
    if not inputs:
        raise refusal("; ".join(["has no column to learn from beside the target", *notes]))

    groups = None if options.split or options.time else subject
    times = None if options.split or groups else _times(columns, target, options.time)
    settled = options._replace(
        ignore=(*options.ignore, *left_out), groups=groups, time=times.name if times else None
    )
    return Roles(inputs, settled, times, notes)


def _is_time(column: Column, options: Options) -> bool:
    return column.name == options.time and column.labels is None


def _times(columns: Sequence[Column], target: Target, name: str | None) -> Column | None:
    if name:
        return series.times(next(column for column in columns if column.name == name), columns)
    values = target.classes().values if target.numbers is None else target.numbers
    return series.clock(columns, values, target.numbers is not None)
