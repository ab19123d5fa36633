"""A row for each configuration: final results, and how soon and how often it succeeds."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from experiments.analysis.results import solving, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.intervals import Estimate, Statistic, estimates, proportion
from experiments.analysis.statistics.means import LEVEL, Floats
from experiments.analysis.tables.samples import Sample
from xcs.measures import WHOLE_RUN

if TYPE_CHECKING:
    import pandas as pd

_STATISTICS: tuple[Statistic, ...] = ("mean", "median", "iqm")


def final_estimates(
    groups: Sequence[Group], measure: str, statistic: Statistic = "mean"
) -> list[Estimate]:
    """A statistic of each group's final values, within what the measure can be."""
    return _estimates(groups, [measure], statistic)[measure]


def final_mean(group: Group, measure: str) -> float:
    """The mean alone, which takes no resampling."""
    if measure not in group.means:
        values = _known(group, measure).tolist()
        group.means[measure] = math.fsum(values) / len(values) if values else math.nan
    return group.means[measure]


def ranked(results: Results, measure: str = "performance") -> list[Group]:
    """The best final mean first. Of equals the faster learner leads; those with none come last."""
    return sorted(
        results.groups, key=lambda group: order(group, measure, final_mean(group, measure))
    )


def order(group: Group, measure: str, mean: float) -> tuple[float, ...]:
    """What sorts the best first: the mean, then the time to solve, then the whole run."""
    means = {name: final_mean(group, name) for name in (group.to_solve, WHOLE_RUN)}
    pairs = [(measure, float(f"{mean:.12g}")), *means.items()]
    costs = (value if group.about(name).lower_is_better else -value for name, value in pairs)
    return tuple(math.inf if math.isnan(cost) else cost for cost in costs)


def final_tables(
    results: Results, measures: Sequence[str], groups: list[Group]
) -> dict[str, "pd.DataFrame"]:
    """For each measure, a table of its mean, median and interquartile mean."""
    import pandas as pd

    found = {name: _estimates(groups, measures, name) for name in _STATISTICS}
    return {
        measure: pd.DataFrame(
            {
                "configuration": list(map(results.label, groups)),
                "seeds": [len(_known(group, measure)) for group in groups],
                **_unfinished(groups),
                **{str(name): found[name][measure] for name in _STATISTICS},
            }
        )
        for measure in measures
    }


def target_table(results: Results, target: float | None, groups: list[Group]) -> "pd.DataFrame":
    """Success rates, and the median problems to solve, with all tried seeds counted."""
    import pandas as pd

    timed = {group: found for group in groups if (found := solving.times(group, target))}
    medians = estimates((found.values for found in timed.values()), "median")
    rows = []
    for (group, (goal, times)), median in zip(timed.items(), medians, strict=True):
        reached, solved = int(np.isfinite(times).sum()), targets.solved(group)
        horizon = group.horizon(group.to_solve)
        rows.append(
            {
                "configuration": results.label(group),
                "measure": goal.measure,
                "target": goal.level,
                "budget": horizon,
                "reached": reached,
                "censored": len(times) - reached,
                "success_rate": proportion(reached, len(times)),
                # Of a censored trial it is known only that it takes longer than its budget.
                f"median_{group.unit}": median._replace(low=float(np.minimum(median.low, horizon))),
                "optimal_policy": None if solved is None else proportion(solved, len(times)),
            }
        )
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _estimates(
    groups: Sequence[Group], measures: Sequence[str], statistic: Statistic
) -> dict[str, list[Estimate]]:
    """They are worked out all at once, so that they share resamples.

    Groups keep their means, which the figures need again.
    """
    known = {group: group.estimates if statistic == "mean" else {} for group in groups}
    lacking = {name: [group for group in groups if name not in known[group]] for name in measures}
    samples = (group.values(name) for name, some in lacking.items() for group in some)
    found = iter(estimates(samples, statistic))
    for name, some in lacking.items():
        for group in some:
            value = next(found)
            if statistic == "mean" and len(group.parts) > 1:
                value = Sample(group, name).over_folds(LEVEL) or value
            known[group][name] = value.within(*limits(group, name, _known(group, name)))
    return {name: [known[group][name] for group in groups] for name in measures}


def limits(group: Group, measure: str, values: Iterable[float]) -> tuple[float, float]:
    """Where an interval of these values ends."""
    about = group.about(measure)
    least, most = about.limits
    if (
        about.source == "policy"
        and about.lower_is_better
        and (best := targets.reference(measure, group))
    ):
        # Noise and step caps can leave a seed below the optimum.
        least = min([best.value, *values])
    return least, most


def _known(group: Group, measure: str) -> Floats:
    values = group.values(measure)
    return values[~np.isnan(values)]


def _unfinished(groups: Sequence[Group]) -> dict[str, list[int]]:
    """Columns for failed and missing trials, if any configuration has them."""
    columns = {name: [getattr(g.counts, name) for g in groups] for name in ("failed", "missing")}
    return {name: column for name, column in columns.items() if any(column)}
