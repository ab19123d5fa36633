"""A row for each configuration: final results, and how soon and how often it succeeds."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from experiments.analysis.results import solving, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.intervals import (
    Estimate,
    Statistic,
    estimate,
    estimates,
    proportion,
)
from experiments.measures import WHOLE_RUN

_STATISTICS: tuple[Statistic, ...] = ("mean", "median", "iqm")


def final_estimates(
    groups: Sequence[Group], measure: str, statistic: Statistic = "mean"
) -> list[Estimate]:
    """A statistic of each group's final values, within what the measure can be."""
    _work_out(groups, [measure], statistic)
    return [group.estimates[measure, statistic] for group in groups]


def final_mean(group: Group, measure: str) -> float:
    """The mean alone, which takes no resampling."""
    values = _known(group, measure)
    return math.fsum(values) / len(values) if values else math.nan


def ranked(results: Results, measure: str = "performance") -> list[Group]:
    """The best final mean first. Of equals the faster learner leads; those with none come last."""

    def cost(group: Group, measure: str) -> float:
        mean = final_mean(group, measure)
        if math.isnan(mean):
            return math.inf
        return mean if group.about(measure).lower_is_better else -mean

    return sorted(results.groups, key=lambda group: (cost(group, measure), cost(group, WHOLE_RUN)))


def final_tables(
    results: Results, measures: Sequence[str], groups: list[Group]
) -> dict[str, pd.DataFrame]:
    """For each measure, a table of its mean, median and interquartile mean."""
    for statistic in _STATISTICS:
        _work_out(groups, measures, statistic)
    return {
        measure: pd.DataFrame(
            {
                "configuration": list(map(results.label, groups)),
                "seeds": [len(_known(group, measure)) for group in groups],
                **_unfinished(groups),
                **{name: final_estimates(groups, measure, name) for name in _STATISTICS},
            }
        )
        for measure in measures
    }


def target_table(results: Results, target: float | None, groups: list[Group]) -> pd.DataFrame:
    """Success rates, and the median problems to solve, with all tried seeds counted."""
    rows = []
    for group in groups:
        if (found := solving.times(group, target)) is None:
            continue
        goal, times = found
        reached, solved = int(np.isfinite(times).sum()), targets.solved(group)
        median = estimate(times, "median")
        rows.append(
            {
                "configuration": results.label(group),
                "measure": goal.measure,
                "target": goal.level,
                "budget": group.budget,
                "reached": reached,
                "censored": len(times) - reached,
                "success_rate": proportion(reached, len(times)),
                # Of a censored trial it is known only that it takes longer than its budget.
                "median_problems": median._replace(low=float(np.minimum(median.low, group.budget))),
                "optimal_policy": None if solved is None else proportion(solved, len(times)),
            }
        )
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _work_out(groups: Sequence[Group], measures: Sequence[str], statistic: Statistic) -> None:
    """Give the groups the estimates that they lack, all at once so that they share resamples."""
    lacking = [(g, m) for g in groups for m in measures if (m, statistic) not in g.estimates]
    found = estimates((_known(group, measure) for group, measure in lacking), statistic)
    for (group, measure), each in zip(lacking, found, strict=True):
        least, most = group.about(measure).limits
        if measure == "policy_steps" and (best := targets.reference(measure, group)):
            # Noise and step caps can leave a seed below the optimum.
            least = min([best.value, *_known(group, measure)])
        group.estimates[measure, statistic] = each.within(least, most)


def _known(group: Group, measure: str) -> list[float]:
    return [value for value in group.final(measure).values() if not math.isnan(value)]


def _unfinished(groups: Sequence[Group]) -> dict[str, list[int]]:
    """Columns for failed and missing trials, if any configuration has them."""
    columns = {name: [getattr(g.counts, name) for g in groups] for name in ("failed", "missing")}
    return {name: column for name, column in columns.items() if any(column)}
