"""The lines that `xcslab run` ends with: a table for each problem, and the answer."""

import collections
import itertools
from collections.abc import Iterator, Sequence

from experiments.analysis.tables import wording
from experiments.analysis.tables.answers import Answer
from experiments.analysis.tables.standings import Row, Standing
from experiments.analysis.tables.summaries import final_mean
from experiments.cli.chance import near_chance
from experiments.text import aligned, paragraph
from tracking import Folder
from xcs.mazes.optimum import Optimum
from xcs.measures import Measure

_WIDTH, _MOST_ROWS, _MOST_ERRORS = 100, 20, 5
_TEXTS = ("configuration", "verdict")
# What goes first where a table is too wide.
_SPARE = ("training", "rules", "budget", "median", "once solved")


def summary(found: Answer) -> str:
    """Failed and missing trials are counted. The answer comes last, where the eye is."""
    parts = []
    if len(found.standings) > 1 and all(len(one.rows) == 1 for one in found.standings):
        for measure, some in itertools.groupby(found.standings, lambda one: one.measure):
            cells = [
                _cells(one, one.leader) | {"configuration": found.results.label(one.leader.group)}
                for one in some
            ]
            parts.append(_table(measure, "", cells, len(cells)))
    else:
        for one in found.standings:
            cells = [_cells(one, row) for row in one.rows[:_MOST_ROWS]]
            parts.append(_table(one.measure, f"{one.problem}: ", cells, len(one.rows)))
            if len(one.rows) > 1:
                parts.append(paragraph(wording.verdict(one)))
        if sum(len(one.rows) > 1 for one in found.standings) > 1:
            parts.append(paragraph(found.headline))
    if remarks := [*_unfinished(found), *near_chance(found)]:
        parts.append("\n".join(map(paragraph, remarks)))
    return "\n\n".join(parts)


def _cells(standing: Standing, row: Row) -> dict[str, str]:
    group, measure, declared = row.group, standing.measure, row.group.declared
    cells = {"configuration": row.label, "seeds": f"{group.counts.done:,}"}
    cells["folds"] = f"{len(group.parts):,}" if len(group.parts) > 1 else ""
    cells |= {
        name: f"{n:,}" if (n := getattr(group.counts, name)) else ""
        for name in ("failed", "missing")
    }
    cells["budget"] = f"{group.budget:,}" if len(standing.budgets) > 1 else ""
    cells[measure.name] = wording.with_interval(row.value, measure)
    if measure.statistic == "median":
        cells["median"] = wording.number(row.median, measure) if group.counts.done > 1 else ""
        best = group.environment.optimum(group.memory, briefly=True) if group.environment else None
        cells["optimum"] = _optimum(best, measure)
    further = {name: name for name in declared.of_policy if declared[name].is_main}
    for heading, name in (
        further | {"training": "performance", "rules": "macroclassifiers"}
    ).items():
        if name != measure.name and name in group.measures:
            cells[heading] = wording.number(final_mean(group, name), declared[name])
    for name, count in row.solved.items():
        cells[name.replace("_", " ")] = "" if count is None else f"{count:,}"
    return cells | {"verdict": wording.of_row(standing, row)}


def _optimum(best: Optimum | None, measure: Measure) -> str:
    """`none` where no policy with that memory always arrives, and `>=` where it isn't proved."""
    if best is None or best.steps is None:
        return "" if best is None else "none"
    return ("" if best.proved else ">=") + wording.number(best.steps, measure)


def _table(measure: Measure, start: str, rows: Sequence[dict[str, str]], total: int) -> str:
    rows = rows[:_MOST_ROWS]
    columns = [name for name in max(rows, key=len) if any(row.get(name) for row in rows)]
    for spare in (None, *_SPARE):
        columns = [name for name in columns if name != spare]
        # A heading of two words takes two lines.
        headings = zip(*(name.rpartition(" ")[::2] for name in columns), strict=True)
        lines = [*filter(any, headings), *([row.get(name, "") for name in columns] for row in rows)]
        table = aligned(lines, [name in _TEXTS for name in columns])
        if max(map(len, table.splitlines())) <= _WIDTH:
            break
    else:  # The labels are too long, so each gets a line of its own.
        cells = aligned(
            [["", *line[1:]] for line in lines], [name in _TEXTS for name in columns]
        ).splitlines()
        named = zip(rows, cells[-len(rows) :], strict=True)
        table = "\n".join(
            [
                *cells[: -len(rows)],
                *(f"{paragraph(row['configuration'])}\n{line}" for row, line in named),
            ]
        )
    way = {True: ", lower is better", False: ", higher is better", None: ""}[
        measure.lower_is_better
    ]
    title = f"{start}{measure.title}{way}"
    title += ", with 95% intervals" if "[" in "".join(row[measure.name] for row in rows) else ""
    more = [f"... and {total - len(rows):,} more, in the report"] if total > len(rows) else []
    return "\n".join([paragraph(title), table, *more])


def _unfinished(found: Answer) -> Iterator[str]:
    """The table may be cut short, so these are counted for all."""
    for name, text in (("failed", "failed"), ("missing", "have not run")):
        if count := sum(getattr(group.counts, name) for group in found.results.groups):
            yield f"Trials that {text}, and are in no mean or test: {count:,}."


def failures(folder: Folder) -> list[str]:
    """The distinct errors of the folder's failed trials, each with one trial that had it."""
    failing = [key for key, counts in folder.counts().items() if counts.failed]
    errors = collections.defaultdict(list)
    for trial in folder.trials(failing):
        if trial.error:
            errors[trial.error].append((trial.id, trial.configuration, trial.seed))
    found = []
    for error, victims in list(errors.items())[:_MOST_ERRORS]:
        trial_id, configuration, seed = victims[0]
        others = f", and {len(victims) - 1:,} more alike" if len(victims) > 1 else ""
        name = f"{trial_id} ({folder.label(configuration)}, seed {seed})"
        found.append(f"Trial {name} failed{others}:\n{error.rstrip()}")
    if len(errors) > _MOST_ERRORS:
        found.append(f"The folder holds {len(errors) - _MOST_ERRORS:,} further errors.")
    return found
