"""Configurations compared in pairs, with one correction for all the pairs."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from experiments.analysis.results import targets
from experiments.analysis.results.loading import Results
from experiments.analysis.results.pools import Pool
from experiments.analysis.statistics import unseen
from experiments.analysis.statistics.differences import FEWEST_TO_TEST, holm
from experiments.analysis.statistics.means import LEVEL
from experiments.analysis.tables import formats, pairs
from experiments.analysis.tables.contrast import Contrast, Window
from experiments.errors import Refused
from experiments.text import listed
from xcs.inspection.notebook import html_of
from xcs.measures import TO_SOLVE

TOO_FEW = "too few seeds to tell"
NOT_SHOWN = "no difference shown"


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A row for each pair, what was measured, and what a reader should know."""

    rows: pd.DataFrame
    method: str
    notes: list[str]
    pairs: "list[pairs.Pair]" = dataclasses.field(default_factory=list, repr=False)

    def _repr_html_(self) -> str:
        note = " ".join([self.method, *self.notes])
        return html_of("Comparisons", [formats.as_rows(self.for_people)], note)

    @property
    def table(self) -> pd.DataFrame:
        """The rows, with the ends of each interval as columns of their own."""
        return formats.flat(self.rows)

    @property
    def for_people(self) -> pd.DataFrame:
        """The rows, without the column of improvements if no pair has one."""
        is_empty = all(math.isnan(found.value) for found in self.rows["improvement"])
        return self.rows.drop(columns="improvement") if is_empty else self.rows


def compare(
    results: Results,
    measure: str = "performance",
    *,
    baseline: str | Iterable[str] | None = None,
    window: Window = None,
    margin: float | None = None,
    level: float = LEVEL,
) -> Comparison:
    """Compare the configurations of each environment, or each with a baseline.

    `baseline` is a selection such as `"algorithm=xcs"`. `window` takes the mean over a range of
    problems in place of the final value. `margin` adds a test that the means differ by less.
    """
    if not 0.5 <= level < 1:
        raise Refused(f"The level must be at least 0.5 and under 1, such as 0.95, not {level}.")
    if margin is not None and not 0 < margin < math.inf:
        raise Refused(f"The margin must be a number above 0, not {margin}.")
    results, lacking = having(results.with_folds_pooled(), measure)
    chosen = pairs.against(results, baseline) if baseline else pairs.within_problems(results)
    if not chosen:
        why = (
            ["The folds of a data set count as one."] if isinstance(results.groups[0], Pool) else []
        )
        alone = "A comparison takes two configurations, and there is none to compare with."
        raise Refused(" ".join([alone, *why, *lacking]))
    contrasts = [Contrast(pair, measure, window) for pair in chosen]
    rows = pd.DataFrame(_row(results, each, measure, level) for each in contrasts)
    rows["p_holm"] = holm(rows["p"])
    if margin is not None:
        rows["p_equivalent"] = holm([each.p_equivalent(margin) for each in contrasts])
    rows["verdict"] = [
        _verdict(row, each, 1 - level)
        for row, each in zip(rows.to_dict("records"), contrasts, strict=True)
    ]
    notes = [
        *lacking,
        *_design_notes(results, contrasts, measure, window),
        *_seed_notes(results, contrasts),
        *_verdict_notes(list(rows["verdict"]), contrasts, margin, 1 - level),
    ]
    method = _method(contrasts, measure, window, margin, level, int(rows["p"].count()))
    return Comparison(rows, method, notes, chosen)


def having(results: Results, measure: str) -> tuple[Results, list[str]]:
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


def _row(results: Results, contrast: Contrast, measure: str, level: float) -> dict[str, Any]:
    difference = contrast.tested
    first, second = difference.first, difference.second
    censored = dict(zip(("unsolved_a", "unsolved_b"), contrast.censored, strict=True))
    return {
        "a": results.label(contrast.pair[0]),
        "b": results.label(contrast.pair[1]),
        "design": "folds" if difference.held_out else "paired" if difference.paired else "unpaired",
        "n_a": len(first),
        "n_b": len(second),
        **(censored if measure == TO_SOLVE else {}),
        "mean_a": first.mean() if len(first) else math.nan,
        "mean_b": second.mean() if len(second) else math.nan,
        "difference": difference.interval(level),
        "improvement": contrast.improvement(level),
        "p": difference.p_different(),
    }


def _verdict(row: dict[Any, Any], contrast: Contrast, alpha: float) -> str:
    if math.isnan(row["p"]):
        return TOO_FEW
    if row.get("p_equivalent", 1) <= alpha:
        return "equivalent"
    if row["p_holm"] > alpha:
        return TOO_FEW if "p_equivalent" in row else NOT_SHOWN
    if contrast.lower_is_better is None:
        return "different"
    is_lower = row["difference"].value < 0
    return "B is better" if is_lower == contrast.lower_is_better else "B is worse"


def _method(
    contrasts: list[Contrast],
    measure: str,
    window: Window,
    margin: float | None,
    level: float,
    tests: int,
) -> str:
    what = " / ".join(dict.fromkeys(g.about(measure).label for c in contrasts for g in c.pair))
    named = "" if what == measure else f" ({measure})"
    when = "" if measure == TO_SOLVE else " at the end"
    if window:
        when = f" over problems {window[0]:,} to {window[1]:,}"
    sentences = {
        f"{what}{named}{when}: B minus A, with {level * 100:g}% intervals for each pair.": True,
        "The t-tests are paired where seeds are shared.": any(
            not c.tested.held_out for c in contrasts
        ),
        "Folds are compared by their means over seeds, with Nadeau and Bengio's correction for "
        "the training rows that they share.": any(each.tested.held_out for each in contrasts),
        f"Holm's method corrects for one family of {tests:,} tests: every pair that is compared, "
        "in all environments.": tests > 1,
        "Improvement is the chance that a trial of B beats a trial of A.": any(
            each.lower_is_better is not None and not each.tested.held_out for each in contrasts
        ),
        f"Equivalent means within ±{margin or 0:g}, by two one-sided tests that allow for rare "
        "failures, also corrected.": margin is not None,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _named(results: Results, contrasts: Iterable[Contrast]) -> str:
    return listed([" against ".join(map(results.label, each.pair)) for each in contrasts])


def _design_notes(
    results: Results, contrasts: list[Contrast], measure: str, window: Window
) -> Iterator[str]:
    groups = dict.fromkeys(itertools.chain(*(each.pair for each in contrasts)))
    if unlike := [each for each in contrasts if not each.is_one_problem]:
        yield f"The problems differ, so neither side is better: {_named(results, unlike)}."
    if unlike := [each for each in contrasts if each.pair[0].budget != each.pair[1].budget]:
        budgets = ", ".join(f"{n:,}" for n in sorted({g.budget for c in unlike for g in c.pair}))
        can_help = not window and measure != TO_SOLVE
        advice = " A window compares them after the same problems." if can_help else ""
        yield f"The budgets differ ({budgets} problems): {_named(results, unlike)}.{advice}"
    if measure != TO_SOLVE and any(group.stops for group in groups):
        yield "Trials stopped when they were solved, so each ends after its own number of problems."
    if measure == TO_SOLVE and (
        unlike := [c for c in contrasts if c.pair[0].goal != c.pair[1].goal]
    ):
        yield f"What counts as solved differs: {_named(results, unlike)}."
    if window and (moved := {g.recorded(*window) for g in groups if g.counts.done} - {window}):
        ends = ", ".join(f"{start:,} to {stop:,}" for start, stop in sorted(moved))
        yield f"The window was moved to the nearest recorded problems: {ends}."
    if alone := [results.label(group) for group in results.groups if group not in groups]:
        yield f"Compared with nothing: {listed(alone)}."


def _seed_notes(results: Results, contrasts: list[Contrast]) -> Iterator[str]:
    values = {group: each.values(group) for each in contrasts for group in each.pair}
    known = {g: sum(not math.isnan(value) for value in values[g].values()) for g in values}
    lacking = {
        "failed": {group: group.counts.failed for group in values},
        "have not run yet": {group: group.counts.missing for group in values},
        "have no value of this measure": {g: g.counts.done - known[g] for g in values},
    }
    for why, counts in lacking.items():
        if names := [f"{n:,} of {results.label(group)}" for group, n in counts.items() if n]:
            yield f"These trials {why}, and are in no test: {listed(names)}."
    if any(any(each.censored) for each in contrasts):
        yield (
            "An unsolved trial counts as the budget, or as the shorter of two. So these means are "
            "lower bounds, and a pair with an unsolved trial is never equivalent."
        )
    by_seed = [each for each in contrasts if not each.tested.held_out]
    trimmed = [
        each
        for each in by_seed
        if each.tested.paired and each.tested.seeds < max(known[group] for group in each.pair)
    ]
    if trimmed:
        yield f"Pairing leaves out the seeds that only one side has: {_named(results, trimmed)}."
    if any(each.tested.seeds < FEWEST_TO_TEST for each in by_seed):
        yield f"A test takes at least {FEWEST_TO_TEST} seeds on each side. Run more."


def _verdict_notes(
    verdicts: list[str], contrasts: list[Contrast], margin: float | None, alpha: float
) -> Iterator[str]:
    if NOT_SHOWN in verdicts:
        yield (
            f'"{NOT_SHOWN.capitalize()}" doesn\'t mean "equal": the seeds may be too few. '
            "The interval says how large a difference remains possible, and a margin tests for "
            "equivalence."
        )
    if margin is None or TOO_FEW not in verdicts:
        return
    yield "Where neither a difference nor equivalence is shown, more seeds would decide."
    if any(c.tested.p_equivalent(margin) <= alpha < c.p_equivalent(margin) for c in contrasts):
        yield (
            f"Some seeds agree within the margin, but fewer than {unseen.ENOUGH} seeds, or seeds "
            "that all give one value, can miss a rare failure that would break it."
        )
