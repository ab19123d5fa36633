"""One pair of configurations: their difference, and what is shown of it."""

import collections
import math
from collections.abc import Sequence

from experiments.analysis.statistics import selection
from experiments.analysis.statistics.differences import holm
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables.samples import Sample
from experiments.analysis.tables.standings import Row, Standing, decided


class Contrast:
    """`judge` sets its p-values, and its `sign`: 1 if the second is shown to lie higher."""

    p = p_corrected = math.nan
    sign, about = 0, ""

    def __init__(self, first: Sample, second: Sample) -> None:
        self.samples, self.pair = (first, second), (first.group, second.group)
        self.measure = first.group.about(first.measure)
        self.is_one_problem = first.group.problem == second.group.problem
        self.tested = first.difference_to(second)

    @property
    def lower_is_better(self) -> bool | None:
        """None where neither is better: the measure has no direction, or the problems differ."""
        return self.measure.lower_is_better if self.is_one_problem else None

    @property
    def censored(self) -> list[int]:
        """How many trials of each side weren't solved within the shortest budget."""
        return [one.censored for one in self.samples]

    def improvement(self, level: float) -> Estimate:
        """The chance that a run of B beats one of A. Folds aren't independent, and get none."""
        if self.lower_is_better is None or self.tested.held_out:
            return Estimate(math.nan)
        return self.tested.improvement(self.lower_is_better, level)

    def p_equivalent(self, margin: float) -> float:
        """The larger of the t-tests' p-value and of the one that allows for a rare failure."""
        if math.isnan(usual := self.tested.p_equivalent(margin)):
            return usual
        if any(self.censored):  # An unsolved trial could take any time at all.
            return 1.0
        lows, highs = zip(*(group.limits(self.measure.name) for group in self.pair), strict=True)
        over_trials = self.samples[0].difference_of_trials(self.samples[1])
        return max(usual, over_trials.p_unseen(margin, (min(lows), max(highs))))

    def judge(self, evidence: selection.Evidence, corrected: float, alpha: float) -> None:
        self.p, self.p_corrected = evidence.p, corrected
        self.sign, self.about = decided(evidence, corrected, alpha)


def judge_chosen(contrasts: Sequence[Contrast], alpha: float) -> None:
    """Pairs that were chosen beforehand are one family, for Holm's correction."""
    by_problem = collections.defaultdict(list)
    for one in contrasts:
        by_problem[one.pair[0].problem].append(one)
    ordered = [one for some in by_problem.values() for one in some]
    found = [
        e for some in by_problem.values() for e in selection.evidence([c.tested for c in some])
    ]
    for one, evidence, p in zip(ordered, found, holm([e.p for e in found]).tolist(), strict=True):
        one.judge(evidence, p, alpha)


def judge_within(standing: Standing, contrasts: Sequence[Contrast], alpha: float) -> None:
    """A pair with the leader has the answer's verdict. Any other is one of all there could be."""
    rows: dict[Sample, Row] = {row.sample: row for row in standing.rows}
    others = []
    for one in contrasts:
        first, second = map(rows.__getitem__, one.samples)
        verdict = first.verdict or second.verdict
        if standing.leader not in (first, second) or verdict is None:
            others.append(one)
            continue
        one.p, one.p_corrected, one.about = verdict.p_alone, verdict.p, verdict.about
        one.sign = verdict.sign * first.sample.sign * (1 if first is standing.leader else -1)
    for one, evidence in zip(others, selection.evidence([c.tested for c in others]), strict=True):
        one.judge(evidence, selection.among(evidence.p, len(rows)), alpha)
