"""A study over many problems: which algorithm ranks best, and which differences are shown."""

import dataclasses
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics import ranks
from experiments.analysis.statistics.differences import holm
from experiments.analysis.statistics.means import LEVEL, Floats
from experiments.analysis.tables import formats
from experiments.analysis.tables.answers import Answer, evidence
from experiments.analysis.tables.comparison import NOT_SHOWN
from experiments.errors import Refused
from experiments.text import counted, listed
from xcs.environments.regression import ERROR
from xcs.inspection.notebook import html_of
from xcs.measures import RETURN, TIMES_TO_SOLVE

ALPHA = round(1 - LEVEL, 9)
MEANS = "Each algorithm's mean over seeds. An arrow points the better way, and * marks the best."
RELATIVE = "As the problems' units differ, it takes each difference relative to the two means."
# Each task has its own scale of rewards, or its own target.
_UNITS_OF_A_TASK = {RETURN.unit, ERROR.unit}
_TINY = np.finfo(float).tiny


@dataclasses.dataclass(frozen=True)
class Ranking:
    """`means` has a row for each problem and a column for each algorithm. `pairs` has the tests."""

    means: pd.DataFrame
    mean_ranks: dict[str, float]
    friedman_p: float
    pairs: pd.DataFrame
    method: str
    notes: list[str]
    # For each problem: the measure, and each algorithm's runs, signed so that higher is better.
    measured: dict[str, str] = dataclasses.field(repr=False)
    runs: dict[str, dict[str, Floats]] = dataclasses.field(repr=False)

    def _repr_html_(self) -> str:
        tables = [formats.as_rows(self.starred), formats.as_rows(self.pairs)]
        return html_of("Ranking", tables, " ".join([MEANS, self.overall, self.method, *self.notes]))

    @property
    def starred(self) -> pd.DataFrame:
        """The means for people, with a star on each problem's best and the mean ranks below."""
        rows = []
        for problem, scores in zip(self.runs, _scores(self.runs), strict=True):
            means = zip(
                self.means.loc[[problem]].to_numpy()[0], scores == scores.max(), strict=True
            )
            cells = [formats.number(mean) + ("*" if is_best else "") for mean, is_best in means]
            rows.append([problem, self.measured[problem], *cells])
        rows.append(["Mean rank", "", *(f"{rank:.2f}" for rank in self.mean_ranks.values())])
        table = pd.DataFrame(rows, columns=["Problem", "Measure", *self.mean_ranks])
        return formats.as_written(table, self.mean_ranks)

    @property
    def exact(self) -> pd.DataFrame:
        """The means with every digit, and the problems as a column."""
        return self.means.rename_axis(
            "problem" if "problem" not in self.means else "(problem)"
        ).reset_index()

    @property
    def overall(self) -> str:
        """What Friedman's test says."""
        if math.isnan(self.friedman_p):
            return "Friedman's test needs three algorithms, so Wilcoxon's alone decides."
        shown = "The algorithms differ" if self.friedman_p <= ALPHA else NOT_SHOWN.capitalize()
        p = formats.p_value(self.friedman_p)
        return f"{shown} overall: Friedman's test gives a p-value of {p}."

    def as_data(self) -> dict[str, Any]:
        """Everything, for JSON."""
        return {
            "mean_ranks": self.mean_ranks,
            "friedman_p": None if math.isnan(self.friedman_p) else self.friedman_p,
            "means": self.means.to_dict("index"),
            "pairs": formats.records(self.pairs),
            "notes": self.notes,
        }


def rank(results: Results | Answer, measure: str | None = None) -> Ranking:
    """Rank the algorithms by their means over seeds, in each problem that all of them ran on.

    An algorithm is a name together with any swept parameters. Folds count as one problem. The
    measure is by default that of `answer`, which may also be given in place of the results.
    """
    found = results.evidence if isinstance(results, Answer) else evidence(results, measure)
    notes, samples = list(found.notes), found.problems
    labels = {one.group: label for row in samples.values() for label, one in row.items()}
    algorithms = list(dict.fromkeys(labels[g] for g in found.results.groups if g in labels))
    runs = {
        problem: {
            name: np.array([*one.by_seed.values()]) for name, one in row.items() if one.by_seed
        }
        for problem, row in samples.items()
    }
    gaps = {p: [name for name in algorithms if name not in row] for p, row in runs.items()}
    if missing := [
        f"{problem} (no {listed(names, 3)})" for problem, names in gaps.items() if names
    ]:
        notes.append(f"These problems lack an algorithm, and are left out: {listed(missing)}.")
    runs = {p: {name: row[name] for name in algorithms} for p, row in runs.items() if not gaps[p]}
    if len(runs) < 2 or len(algorithms) < 2:
        have = f"{counted(len(algorithms), 'algorithm')} on {counted(len(runs), 'problem')}"
        raise Refused(
            " ".join([f"A ranking takes two algorithms on two problems, not {have}.", *notes])
        )

    firsts = {problem: samples[problem][algorithms[0]] for problem in runs}
    about = {problem: one.group.about(one.measure) for problem, one in firsts.items()}
    for one in (one for one in about.values() if one.lower_is_better is None):
        raise Refused(
            f"Neither more nor less {one.name} is known to be better, so it ranks nothing."
        )
    means = [[statistics.fmean(seeds) for seeds in row.values()] for row in runs.values()]
    signs = {problem: -1 if one.lower_is_better else 1 for problem, one in about.items()}
    runs = {p: {name: signs[p] * seeds for name, seeds in row.items()} for p, row in runs.items()}
    scores = _scores(runs)
    friedman_p = ranks.friedman(scores)
    units = {one.unit for one in about.values()}
    is_relative = len(units) > 1 or bool(units & _UNITS_OF_A_TASK)
    pairs = _pairs(algorithms, scores, is_relative)
    used = [one.group for problem in runs for one in samples[problem].values()]
    method = (
        f"Each pair's wins, ties and losses over the {len(runs):,} problems, counted for A, and "
        "Wilcoxon's signed-rank test."
    )
    if is_relative:
        method += f" {RELATIVE}"
    if len(pairs) > 1:
        method += f" Holm's method corrects for one family: these {len(pairs):,} tests."
    return Ranking(
        pd.DataFrame(means, index=list(runs), columns=algorithms),
        dict(zip(algorithms, ranks.mean_ranks(scores).tolist(), strict=True)),
        friedman_p,
        pairs,
        method,
        [*notes, *_notes(used, {one.name for one in about.values()}, len(runs), len(pairs))],
        {p: f"{one.title} {'↓' if one.lower_is_better else '↑'}" for p, one in about.items()},
        runs,
    )


def _scores(runs: dict[str, dict[str, Floats]]) -> Floats:
    """The means. Two that differ only by rounding are made equal, so that they tie."""
    scores = np.array(
        [[statistics.fmean(seeds) for seeds in row.values()] for row in runs.values()]
    )
    for row in scores:
        row[:] = row[np.isclose(row[:, None], row, rtol=1e-12, atol=0).argmax(axis=1)]
    return scores


def _pairs(algorithms: Sequence[str], scores: Floats, is_relative: bool) -> pd.DataFrame:
    columns, rows = dict(zip(algorithms, scores.T, strict=True)), []

    def sides(a: str, b: str) -> tuple[Floats, Floats]:
        first, second = columns[a], columns[b]
        size = np.maximum(abs(first) + abs(second), _TINY) if is_relative else 1
        return first / size, second / size

    for a, b in itertools.combinations(algorithms, 2):
        first, second = sides(a, b)
        counts = map(np.count_nonzero, (first > second, first == second, first < second))
        rows.append((a, b, *counts, ranks.wilcoxon(first, second)))
    table = pd.DataFrame(rows, columns=["a", "b", "wins", "ties", "losses", "p"])
    table["p_holm"] = holm(table["p"])
    table["verdict"] = [
        NOT_SHOWN if p > ALPHA else f"{'A' if ranks.leads(*sides(a, b)) else 'B'} is better"
        for a, b, p in zip(table["a"], table["b"], table["p_holm"], strict=True)
    ]
    return table


def _notes(groups: Sequence[Group], measures: set[str], problems: int, pairs: int) -> Iterator[str]:
    if pairs * 2 ** (1 - problems) > ALPHA:
        fewest = math.ceil(1 + math.log2(pairs / ALPHA))
        yield (
            f"With {problems} problems no pair can be shown to differ, even if one algorithm wins "
            f"them all. That takes at least {fewest}."
        )
    if lost := sum(group.counts.failed + group.counts.missing for group in groups):
        yield f"The means leave out {counted(lost, 'trial')} that failed or didn't run yet."
    if len({(group.problem, group.budget) for group in groups}) > problems:
        yield "In some problems the algorithms have different budgets."
    if measures.intersection(TIMES_TO_SOLVE):
        yield "An unsolved trial counts as the shortest budget, so the means are lower bounds."
