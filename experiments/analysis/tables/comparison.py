"""Configurations compared in pairs."""

import collections
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from experiments.analysis.results.loading import Results
from experiments.analysis.results.pools import Pool
from experiments.analysis.statistics import unseen
from experiments.analysis.statistics.differences import FEWEST_TO_TEST, holm
from experiments.analysis.statistics.means import LEVEL
from experiments.analysis.tables import formats, pairs
from experiments.analysis.tables.answers import Answer, answer
from experiments.analysis.tables.contrast import Contrast, judge_chosen, judge_within
from experiments.analysis.tables.samples import Sample, Window
from experiments.errors import Refused
from experiments.text import listed
from xcs.inspection.notebook import html_of
from xcs.measures import TIMES_TO_SOLVE

TOO_FEW = "too few seeds to tell"
NOT_SHOWN = "no difference shown"


@dataclasses.dataclass(frozen=True)
class Comparison:
    """A row for each pair, what was measured, what a reader should know, and the answer."""

    rows: pd.DataFrame
    method: str
    notes: list[str]
    answer: Answer = dataclasses.field(repr=False)
    pairs: "list[pairs.Pair]" = dataclasses.field(default_factory=list, repr=False)

    def _repr_html_(self) -> str:
        note = " ".join([*self.answer.sentences, self.method, *self.notes])
        return html_of("Comparisons", [formats.as_rows(self.for_people)], note)

    @property
    def table(self) -> pd.DataFrame:
        """The rows, with the ends of each interval as columns of their own."""
        return formats.flat(self.rows)

    @property
    def for_people(self) -> pd.DataFrame:
        """The rows, with each verdict in full, and without the columns that say least."""
        rows = self.rows.assign(
            verdict=list(map(_in_full, self.rows["verdict"], self.rows["about"]))
        )
        is_empty = all(math.isnan(found.value) for found in rows["improvement"])
        return rows.drop(columns=["about", "improvement"] if is_empty else "about")


def compare(
    results: Results,
    measure: str | None = None,
    *,
    baseline: str | Iterable[str] | None = None,
    window: Window = None,
    margin: float | None = None,
    level: float = LEVEL,
) -> Comparison:
    """Compare the configurations of each environment, or each with a baseline.

    The measure is by default that of `answer`. `baseline` is a selection such as
    `"algorithm=xcs"`. `window` takes the mean over a range of problems in place of the final value.
    `margin` adds a test that the means differ by less.
    """
    if margin is not None and not 0 < margin < math.inf:
        raise Refused(f"The margin must be a number above 0, not {margin}.")
    found = answer(results, measure, window=window, level=level)
    results, contrasts = found.results, _contrasts(found, baseline, window, 1 - level)
    if not contrasts:
        why = (
            ["The folds of a data set count as one."] if isinstance(results.groups[0], Pool) else []
        )
        alone = "A comparison takes two configurations, and there is none to compare with."
        raise Refused(" ".join([alone, *why, *found.notes]))
    rows = pd.DataFrame(_row(results, each, level) for each in contrasts)
    if margin is not None:
        rows["p_equivalent"] = holm([each.p_equivalent(margin) for each in contrasts])
    rows["verdict"] = [
        _verdict(row, each, 1 - level)
        for row, each in zip(rows.to_dict("records"), contrasts, strict=True)
    ]
    rows["about"] = [each.about for each in contrasts]
    notes = [
        *found.notes,
        *_design_notes(results, contrasts, window),
        *_seed_notes(results, contrasts),
        *_verdict_notes(list(rows["verdict"]), contrasts, margin, 1 - level),
    ]
    is_chosen = bool(baseline) or not all(each.is_one_problem for each in contrasts)
    method = _method(found, contrasts, window, margin, level, is_chosen)
    return Comparison(rows, method, notes, found, [each.pair for each in contrasts])


def _contrasts(
    found: Answer, baseline: str | Iterable[str] | None, window: Window, alpha: float
) -> list[Contrast]:
    results, standings = found.results, found.standings
    samples = {row.group: row.sample for one in standings for row in one.rows}
    if baseline or len(standings) == len(results.groups):
        chosen = (
            pairs.against(results, baseline)
            if baseline
            else pairs.within_problems(results, standings)
        )
        contrasts = []
        for first, second in chosen:
            # Where two problems are judged by different measures, they still share this one.
            names = {samples[first].measure, samples[second].measure}
            name = names.pop() if len(names) == 1 else "performance"
            horizon = min(first.horizon(name), second.horizon(name))
            contrasts.append(
                Contrast(*(Sample.of(one, name, horizon, window) for one in (first, second)))
            )
        judge_chosen(contrasts, alpha)
        return contrasts
    by_problem = collections.defaultdict(list)
    for first, second in pairs.within_problems(results, standings):
        by_problem[first.problem].append(Contrast(samples[first], samples[second]))
    for one in standings:
        judge_within(one, by_problem[one.leader.group.problem], alpha)
    return [one for some in by_problem.values() for one in some]


def _row(results: Results, contrast: Contrast, level: float) -> dict[str, Any]:
    difference = contrast.tested
    first, second = difference.first, difference.second
    censored = dict(zip(("unsolved_a", "unsolved_b"), contrast.censored, strict=True))
    return {
        "a": results.label(contrast.pair[0]),
        "b": results.label(contrast.pair[1]),
        "design": "folds" if difference.held_out else "paired" if difference.paired else "unpaired",
        "n_a": len(first),
        "n_b": len(second),
        **(censored if contrast.measure.name in TIMES_TO_SOLVE else {}),
        "mean_a": first.mean() if len(first) else math.nan,
        "mean_b": second.mean() if len(second) else math.nan,
        "difference": difference.interval(level),
        "improvement": contrast.improvement(level),
        "p": contrast.p,
        "p_corrected": contrast.p_corrected,
    }


def _verdict(row: dict[Any, Any], contrast: Contrast, alpha: float) -> str:
    if math.isnan(row["p"]):
        return TOO_FEW
    if row.get("p_equivalent", 1) <= alpha:
        return "equivalent"
    if not contrast.sign:
        return TOO_FEW if "p_equivalent" in row else NOT_SHOWN
    if contrast.lower_is_better is None:
        return "different"
    return "B is better" if (contrast.sign < 0) == contrast.lower_is_better else "B is worse"


def _in_full(verdict: str, about: str) -> str:
    return f"{verdict} ({about})" if about and verdict != "equivalent" else verdict


def _method(
    found: Answer,
    contrasts: list[Contrast],
    window: Window,
    margin: float | None,
    level: float,
    is_chosen: bool,
) -> str:
    measures = dict.fromkeys(each.measure for each in contrasts)
    what = " / ".join(
        one.title if one.title == one.name else f"{one.title} ({one.name})" for one in measures
    )
    when = "" if contrasts[0].measure.name in TIMES_TO_SOLVE else " at the end"
    if window:
        units = " or ".join(dict.fromkeys(one.unit for each in contrasts for one in each.pair))
        when = f" over {units} {window[0]:,} to {window[1]:,}"
    by_seed = [each for each in contrasts if not each.tested.held_out]
    tests = sum(not math.isnan(each.p) for each in contrasts)
    sentences = {
        f"{what}{when}: B minus A, with {level * 100:g}% intervals for each pair.": True,
        "A rank test speaks for the typical seed, and a t-test for the mean.": by_seed,
        "Folds are compared by their means over seeds, with Nadeau and Bengio's correction for "
        "the training rows that they share.": len(by_seed) < len(contrasts),
        f"Holm's method corrects for one family of {tests:,} tests: every pair that is compared, "
        "in all environments.": is_chosen and tests > 1,
        "The p-values are corrected within each problem, for having picked the best and the worst "
        "of all its configurations.": not is_chosen and tests > len(found.standings),
        "Improvement is the chance that a trial of B beats a trial of A.": any(
            each.lower_is_better is not None for each in by_seed
        ),
        f"Equivalent means within ±{margin or 0:g}, by two one-sided tests that allow for rare "
        "failures, corrected by Holm's method.": margin is not None,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _named(results: Results, contrasts: Iterable[Contrast]) -> str:
    return listed([" against ".join(map(results.label, each.pair)) for each in contrasts])


def _design_notes(results: Results, contrasts: list[Contrast], window: Window) -> Iterator[str]:
    measure = contrasts[0].measure.name
    groups = dict.fromkeys(itertools.chain(*(each.pair for each in contrasts)))
    if unlike := [each for each in contrasts if not each.is_one_problem]:
        yield f"The problems differ, so neither side is better: {_named(results, unlike)}."
    if measure not in TIMES_TO_SOLVE and any(group.stops for group in groups):
        yield "Trials stopped when they were solved, so each ends after its own number of problems."
    if measure in TIMES_TO_SOLVE and (
        unlike := [c for c in contrasts if c.pair[0].goal != c.pair[1].goal]
    ):
        yield f"What counts as solved differs: {_named(results, unlike)}."
    if window and (moved := {g.recorded(*window) for g in groups if g.counts.done} - {window}):
        ends = ", ".join(f"{start:,} to {stop:,}" for start, stop in sorted(moved))
        units = " or ".join(dict.fromkeys(group.unit for group in groups))
        yield f"The window was moved to the nearest recorded {units}: {ends}."
    if alone := [results.label(group) for group in results.groups if group not in groups]:
        yield f"Compared with nothing: {listed(alone)}."


def _seed_notes(results: Results, contrasts: list[Contrast]) -> Iterator[str]:
    known = {one.group: len(one.by_seed) for each in contrasts for one in each.samples}
    lacking = {
        "failed": {group: group.counts.failed for group in known},
        "have not run yet": {group: group.counts.missing for group in known},
        "have no value of this measure": {g: g.counts.done - known[g] for g in known},
    }
    for why, counts in lacking.items():
        if names := [f"{n:,} of {results.label(group)}" for group, n in counts.items() if n]:
            yield f"These trials {why}, and are in no test: {listed(names)}."
    if any(any(each.censored) for each in contrasts):
        has_switch = any(group.switch_at for group in known)
        budget = "the problems that its task lasted" if has_switch else "the budget"
        yield (
            f"An unsolved trial counts as {budget}, or as the shorter of two. So these means are "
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
