"""Who is best in one problem, by how much, and who can't be told from it."""

import dataclasses
import functools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from experiments.analysis.results import solving, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.statistics import selection
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.intervals import Estimate, estimates
from experiments.analysis.statistics.means import LEVEL
from experiments.analysis.tables.samples import Sample, Window
from experiments.analysis.tables.summaries import limits, order
from xcs.measures import TO_SOLVE, Best, Measure


class Verdict(NamedTuple):
    """A configuration against the leader. `p` is corrected, and NaN with too few seeds.

    `sign` is -1 if it is shown to be worse. It is 1 in the rare case that its typical seed is shown
    to be better, although its mean is not. `about` says what was shown.
    """

    difference: Difference
    p_alone: float
    p: float
    sign: int
    about: str


@dataclasses.dataclass(frozen=True, eq=False)
class Row:
    """One configuration. Its `value` is the mean, with an interval over its seeds or its folds."""

    label: str
    sample: Sample
    place: int
    value: Estimate
    # None for the leader, and for a configuration that has no value.
    verdict: Verdict | None

    @property
    def group(self) -> Group:
        return self.sample.group

    @property
    def is_contender(self) -> bool:
        """Whether it is the leader, or can't be told from it."""
        return bool(self.sample.by_seed) and not (self.verdict and self.verdict.sign < 0)

    @property
    def median(self) -> float:
        return statistics.median(self.sample.by_seed.values() or [math.nan])

    @property
    def optimum(self) -> Best | None:
        """The best value that there can be for this learner's memory, if that is known."""
        return targets.reference(self.sample.measure, self.group)

    @functools.cached_property
    def ends_solved(self) -> int | None:
        """How many of its trials meet their goal at the end. None if they have no goal."""
        return sum(map(solving.ending_solved, self.group.parts)) if self.group.goal else None

    @functools.cached_property
    def once_solved(self) -> int | None:
        """How many met it at any check."""
        group = self.group
        return int(np.isfinite(group.stored(group.to_solve)).sum()) if group.goal else None

    @property
    def solved_before(self) -> int | None:
        """Where the task changes, how many had met the first one's goal."""
        group = self.group
        is_known = group.switch_at and group.goal
        return int(np.isfinite(group.stored(TO_SOLVE)).sum()) if is_known else None

    @property
    def solved(self) -> dict[str, int | None]:
        """Those counts, under their headings."""
        once = "recovered" if self.group.switch_at else "once_solved"
        return {
            "solved_before": self.solved_before,
            "ends_solved": self.ends_solved,
            once: self.once_solved,
        }

    @property
    def typical_seed(self) -> int:
        """The seed with the median value: of two in the middle, the worse."""
        values, sign = self.sample.by_seed, self.sample.sign
        return sorted(values, key=lambda seed: (-sign * values[seed], seed))[len(values) // 2]


@dataclasses.dataclass(frozen=True)
class Standing:
    """The configurations of one problem, best first."""

    problem: str
    measure: Measure
    rows: list[Row]
    # Where the contenders end equal, they are set against each other by how soon they got there.
    soonest: "Standing | None" = None
    # Where the budgets differ, the standing after the smallest of them.
    at_smallest_budget: "Standing | None" = None
    # The problems or steps over which each value is a mean, if the values aren't the final ones.
    window: Window = None

    @property
    def leader(self) -> Row:
        return self.rows[0]

    @property
    def contenders(self) -> list[Row]:
        """The leader, and those that can't be told from it."""
        return [row for row in self.rows if row.is_contender]

    @property
    def equals(self) -> list[Row]:
        """Those whose mean is the leader's."""
        best = self.leader.value.value
        return [row for row in self.rows if math.isclose(row.value.value, best, rel_tol=1e-12)]

    @property
    def unit(self) -> str:
        """That of the budgets."""
        return self.leader.group.unit

    @functools.cached_property
    def budgets(self) -> list[int]:
        return sorted({row.group.budget for row in self.rows})


def standing(problem: str, samples: Mapping[str, Sample], level: float = LEVEL) -> Standing:
    """Of equal means the quicker learner leads. One that has no value comes last."""
    costs = {label: order(one.group, one.measure, one.mean) for label, one in samples.items()}
    labels = sorted(costs, key=costs.__getitem__)
    leader, *others = ordered = [samples[label] for label in labels]
    known = [one for one in others if one.by_seed]
    verdicts = dict(zip(known, _verdicts(leader, known, 1 - level), strict=True))
    values = _values(ordered, level)
    rows = [
        Row(label, one, place, value, verdicts.get(one))
        for place, (label, one, value) in enumerate(zip(labels, ordered, values, strict=True), 1)
    ]
    return Standing(problem, leader.group.about(leader.measure), rows)


def _verdicts(leader: Sample, others: Sequence[Sample], alpha: float) -> list[Verdict]:
    differences = [leader.difference_to(one) for one in others]
    found = selection.evidence([one.times(leader.sign) for one in differences])
    corrected = selection.against_leader(found, alpha).tolist()
    return [
        Verdict(difference, one.p, p, *decided(one, p, alpha))
        for difference, one, p in zip(differences, found, corrected, strict=True)
    ]


def decided(evidence: selection.Evidence, corrected: float, alpha: float) -> tuple[int, str]:
    """Which way a pair is shown to differ, if at all, and what that holds for."""
    if not corrected <= alpha:
        return 0, ""
    return int(evidence.sign), evidence.about(corrected / max(evidence.p, 1e-300), alpha)


def _values(samples: Sequence[Sample], level: float) -> list[Estimate]:
    over_seeds = estimates((list(one.by_seed.values()) for one in samples), level=level)
    return [
        (one.over_folds(level) or value).within(
            *limits(one.group, one.measure, one.by_seed.values())
        )
        for one, value in zip(samples, over_seeds, strict=True)
    ]
