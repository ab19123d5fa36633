"""From a claim and the results to a verdict."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from experiments.analysis.results.groups import Group
from experiments.analysis.results.replay import replay
from experiments.analysis.statistics import unseen
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.statistics.means import FEWEST_TO_RESAMPLE
from experiments.replication.estimation import Sample, measured
from experiments.replication.measures import BySeed
from experiments.replication.paper import Claim, Quantity, within
from xcs import Learner

REPLICATED, NOT_REPLICATED, INCONCLUSIVE = "replicated", "not replicated", "inconclusive"


class Finding(NamedTuple):
    """`reason` says what kept the interval from deciding, if anything did."""

    claim: Claim
    measured: Estimate
    verdict: str
    reason: str


def verdict(found: Estimate, least: float, most: float) -> str:
    """Whether the interval lies inside the tolerance, outside it, or across it."""
    if least <= found.low and found.high <= most:
        return REPLICATED
    return NOT_REPLICATED if found.high < least or found.low > most else INCONCLUSIVE


class Judge:
    """Measures claims in a folder's configurations, and replays a trial just once for them."""

    def __init__(self, groups: Mapping[str, Group]) -> None:
        self._groups = groups
        self._replayed: dict[tuple[str, int], dict[int, Learner]] = {}

    def finding(self, claim: Claim) -> Finding:
        with within(f"claim {claim.text!r}"):
            sides = [self._sample(side) for side in (claim.quantity, claim.over) if side]
        found = measured(sides, claim.statistic)
        if reason := self._lacking_evidence(claim, found):
            return Finding(claim, found, INCONCLUSIVE, reason)
        word = verdict(found, claim.least, claim.most)
        return Finding(claim, found, word, _why(claim, sides) if word == INCONCLUSIVE else "")

    def _sample(self, quantity: Quantity) -> Sample:
        groups, measure = [self._groups[id] for id in quantity.configurations], quantity.measure
        limits = measure.limits or groups[0].limits(quantity.options.get("curve", quantity.name))
        longest = max(groups, key=lambda group: group.budget)
        # An unsolved trial needs more than it had: all its problems, or those that explored.
        exploited = longest.final("exploit_problems") if measure.reads == "groups" else {}
        least = longest.budget - max(exploited.values(), default=0)
        return Sample(self._values(quantity), limits, least, measure.is_exact)

    def _lacking_evidence(self, claim: Claim, found: Estimate) -> str:
        sides = filter(None, (claim.quantity, claim.over))
        groups = [self._groups[id] for side in sides for id in side.configurations]
        if any(group.counts.failed or group.counts.missing for group in groups):
            return "some trials have no result"
        shared = set.intersection(*({trial.seed for trial in group.trials} for group in groups))
        if len(shared) < (fewest := FEWEST_TO_RESAMPLE + (claim.statistic == "median")):
            return f"a {claim.statistic} needs {fewest} seeds"
        return "a seed has no value" if math.isnan(found.low) else ""

    def _values(self, quantity: Quantity) -> BySeed:
        groups = [self._groups[id] for id in quantity.configurations]
        if not all(group.counts.done for group in groups):
            return {}
        function, options = quantity.measure.function, dict(quantity.options)
        if quantity.measure.reads != "learner":
            return dict(
                function(groups if quantity.measure.reads == "groups" else groups[0], **options)
            )
        learners = self._learners(groups[0], options.pop("at", groups[0].budget))
        return {seed: function(learner, **options) for seed, learner in learners.items()}

    def _learners(self, group: Group, problems: int) -> dict[int, Learner]:
        if (group.id, problems) not in self._replayed:
            trials = group.folder.trials([group.id], curves=True)
            self._replayed[group.id, problems] = {
                trial.seed: replay(group, trial, problems) for trial in trials if not trial.error
            }
        return self._replayed[group.id, problems]


def _why(claim: Claim, sides: list[Sample]) -> str:
    """What would decide an interval that lies across the tolerance, if not just more seeds."""
    if any(side.is_censored for side in sides):
        return "some trials ended before they got there, so a larger budget may decide"
    if claim.statistic == "mean" and any(side.may_hide_a_failure for side in sides):
        return (
            f"the mean of fewer than {unseen.ENOUGH} seeds, or of seeds that all agree, can hide a "
            "rare failure; run more, or claim the median with `statistic: median`"
        )
    return ""
