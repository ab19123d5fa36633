"""The answer to a sweep: which configuration is best, by how much, and how sure that is.

The terminal, the report, MLflow, `compare` and `rank` all present what is worked out here.
"""

import collections
import dataclasses
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from experiments.analysis.results import labels, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.means import LEVEL
from experiments.analysis.tables import earlier, formats, wording
from experiments.analysis.tables.samples import Sample, Window
from experiments.analysis.tables.standings import Row, Standing, standing
from experiments.errors import Refused
from experiments.text import listed
from xcs.inspection.notebook import html_of
from xcs.measures import TIMES_TO_SOLVE, WHOLE_RUN

if TYPE_CHECKING:
    import pandas as pd


class Evidence(NamedTuple):
    """`problems` has each one's samples, under the labels of their configurations."""

    results: Results
    problems: dict[str, dict[str, Sample]]
    notes: list[str]


@dataclasses.dataclass(frozen=True)
class Answer:
    """A `Standing` for each problem. `results` has the folds of a data set as one configuration."""

    results: Results = dataclasses.field(repr=False)
    standings: list[Standing]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        note = " ".join([*self.sentences, *self.notes])
        return html_of("The answer", [formats.as_rows(self.rows.head(40))], note)

    @property
    def evidence(self) -> Evidence:
        """What it was worked out from."""
        problems = {one.problem: {r.label: r.sample for r in one.rows} for one in self.standings}
        return Evidence(self.results, problems, self.notes)

    @property
    def headline(self) -> str:
        """The whole answer in a sentence or two."""
        return wording.headline(self.standings)

    @property
    def sentences(self) -> list[str]:
        """The answer in each problem, after what can be said of all together."""
        each = [wording.verdict(one) for one in self.standings]
        return (
            each if any(one.startswith(self.headline) for one in each) else [self.headline, *each]
        )

    @functools.cached_property
    def rows(self) -> "pd.DataFrame":
        """A row for each configuration, with the best of each problem first."""
        import pandas as pd

        rows = (_record(one, row) for one in self.standings for row in one.rows)
        return pd.DataFrame(rows).dropna(axis="columns", how="all")

    @property
    def table(self) -> "pd.DataFrame":
        """The rows, with the ends of each interval as columns of their own."""
        return formats.flat(self.rows)


def answer(
    results: Results, measure: str | None = None, *, window: Window = None, level: float = LEVEL
) -> Answer:
    """Say which configuration is best in each problem, and which can't be told from it.

    By default it judges what was learnt: the frozen policy, on held-out rows where there are any.
    `window` takes the mean of a learning curve over a range of problems, or of steps where the
    budget is in steps.
    """
    if not 0.5 <= level < 1:
        raise Refused(f"The level must be at least 0.5 and under 1, such as 0.95, not {level}.")
    results, problems, notes = evidence(results, measure, window)
    standings = []
    for problem, samples in problems.items():
        found = dataclasses.replace(standing(problem, samples, level), window=window)
        is_whole = window or found.leader.sample.measure in TIMES_TO_SOLVE
        standings.append(found if is_whole else _completed(found, level))
    return Answer(results, standings, notes)


def evidence(results: Results, measure: str | None = None, window: Window = None) -> Evidence:
    """What `answer` judges by, before any test or interval."""
    results, notes = results.with_folds_pooled(), list[str]()
    if measure := measure or ("performance" if window else None):
        results, notes = _having(results, measure)
    problems = {
        problem: _samples(groups, measure or _usual_measure(list(groups.values())), window)
        for problem, groups in _problems(results).items()
    }
    return Evidence(results, problems, notes)


def _usual_measure(groups: list[Group]) -> str:
    """Trials that stop when they are solved all end alike, so their time tells them apart.

    Where the task changes, the time to recover is what the sweep asks for.
    """
    finished = [group for group in groups if group.counts.done] or groups
    if all((group.stops or group.switch_at) and group.goal for group in finished):
        return groups[0].to_solve
    test = groups[0].declared.of_policy[0]
    is_tested = all(test in group.measures or not group.counts.done for group in finished)
    return test if is_tested else "performance"


def _samples(groups: Mapping[str, Group], measure: str, window: Window = None) -> dict[str, Sample]:
    horizon = min(group.horizon(measure) for group in groups.values())
    return {label: Sample.of(group, measure, horizon, window) for label, group in groups.items()}


def _completed(found: Standing, level: float) -> Standing:
    """With who got there first, and with the standing at the smallest budget."""
    soonest = at_smallest = None
    if len(equals := found.equals) > 1 and (speed := _measure_of_speed(equals)):
        times = _samples({row.label: row.group for row in equals}, speed)
        soonest = standing(found.problem, times, level)
    if len(found.budgets) > 1 and (samples := earlier.at_smallest_budget(found)):
        at_smallest = standing(found.problem, samples, level)
    return dataclasses.replace(found, soonest=soonest, at_smallest_budget=at_smallest)


def _measure_of_speed(rows: list[Row]) -> str | None:
    """The time to solve. Without one, the mean over all of training, if that was equally long."""
    if all(row.once_solved for row in rows):
        return rows[0].group.to_solve
    groups = [row.group for row in rows]
    is_known = all(not one.stops and np.isfinite(one.values(WHOLE_RUN)).all() for one in groups)
    return WHOLE_RUN if is_known and len({one.budget for one in groups}) == 1 else None


def _having(results: Results, measure: str) -> tuple[Results, list[str]]:
    """The configurations that have a measure, and a note on any others."""
    targets.check_known(measure, results.groups)
    without = {g for g in results.groups if g.counts.done and measure not in g.measures}
    if not without:
        return results, []
    names = [
        label
        for name, part in results.by_problem().items()
        for lacking in [[results.label(group) for group in part.groups if group in without]]
        for label in ([name] if len(lacking) == len(part.groups) else lacking)
    ]
    kept = results.among([group for group in results.groups if group not in without])
    return kept, [f"These don't have the measure {measure}, and are left out: {listed(names)}."]


def _problems(results: Results) -> dict[str, dict[str, Group]]:
    """Each problem's configurations. Their labels have only the keys that vary within a problem."""
    by_problem = collections.defaultdict(list)
    for group in results.groups:
        by_problem[group.problem].append(group)
    within = {key for some in by_problem.values() for key in results.among(some).swept}
    keys = [key for key in results.swept if key in within]
    telling = labels.telling_keys(results.groups, keys)
    found: dict[str, dict[str, Group]] = {}
    for name, part in results.by_problem().items():
        problems = dict.fromkeys(group.problem for group in part.groups)
        options = [key for key in part.swept if key.startswith("env.") or key == "inputs"]
        for problem in problems:
            some = by_problem[problem]
            words = [
                f"{part.short_key(k)}={labels.shown(some[0].settings.get(k))}" for k in options
            ]
            title = ", ".join([name, *words] if len(problems) > 1 else [name])
            if title in found:
                title += f" ({problem[:8]})"
            named = labels.labels(some, keys, results.renamings, telling)
            found[title] = {label: group for group, label in named.items()}
    return found


def _record(one: Standing, row: Row) -> dict[str, Any]:
    verdict = row.verdict
    return {
        "problem": one.problem,
        "place": row.place,
        "configuration": row.label,
        "measure": one.measure.name,
        "value": row.value,
        "median": row.median,
        "difference": verdict and verdict.difference.interval(),
        "p_corrected": verdict and verdict.p,
        "verdict": wording.of_row(one, row),
        "seeds": len(row.sample.by_seed),
        "budget": row.group.budget,
        "ends_solved": row.ends_solved,
        "once_solved": row.once_solved,
    }
