"""Scores a candidate, one set of parameter values, with a number for each seed."""

import dataclasses
import math
import statistics
from collections.abc import Iterable

from experiments import trials
from experiments.errors import Refused
from experiments.trials import Plan
from tracking import Trial
from xcs.environments import measures_of
from xcs.measures import TO_SOLVE, WHOLE_RUN, whole_run
from xcs.settings import declare


@dataclasses.dataclass
class Scores:
    """One metric of every trial seen. A trial that failed, or lacks it, scores NaN.

    One that was never solved scores its budget as `problems_to_solve`, and is counted as unsolved.
    """

    metric: str
    maximize: bool
    # The values that the metric can take, and so where its intervals end.
    limits: tuple[float, float] = (-math.inf, math.inf)
    _values: dict[tuple[str, int], float] = dataclasses.field(default_factory=dict)
    _unsolved: set[tuple[str, int]] = dataclasses.field(default_factory=set)

    @classmethod
    def of(cls, metric: str, direction: str | None, plan: Plan) -> "Scores":
        """Refuses a metric that the plan's trials won't have, or whose direction is unknown."""
        specs = [configuration.spec for configuration, _ in plan]
        if metric == TO_SOLVE and not all(map(trials.goal, specs)):
            raise Refused(
                f"--metric: {metric} needs solved.level, since this problem has no usual one"
            )
        for spec in specs if metric not in (WHOLE_RUN, TO_SOLVE) else []:
            learner = trials.learner(spec, 0).train(1)  # a user's measure needs a population
            results = learner.summary() | learner.evaluate() | {"cpu_seconds": 0.0}
            known = [name for name, value in results.items() if isinstance(value, int | float)]
            if metric not in known:
                hint = declare.suggestion(metric, [*known, WHOLE_RUN, TO_SOLVE], cutoff=0)
                raise Refused(f"--metric: {learner.environment.name} has no {metric!r}{hint}")
        kinds = [measures_of(spec["environment"])[metric] for spec in specs]
        limits = min(kind.limits[0] for kind in kinds), max(kind.limits[1] for kind in kinds)
        if direction:
            return cls(metric, direction == "maximize", limits)
        lower_is_better, *others = {kind.lower_is_better for kind in kinds}
        if others:
            raise Refused(f"env: less {metric} is better in some of these, so they can't be mixed")
        if lower_is_better is None:
            raise Refused(f"--metric: say with --direction whether more {metric} is better")
        return cls(metric, not lower_is_better, limits)

    def note(self, trial: Trial) -> None:
        """Take in a trial."""
        key, results = (trial.configuration, trial.seed), trial.results
        value = whole_run(results) if self.metric == WHOLE_RUN else results.get(self.metric)
        if self.metric == TO_SOLVE and TO_SOLVE in results and value is None:
            value = results["problems"]
            self._unsolved.add(key)
        self._values[key] = math.nan if value is None else value

    def unsolved(self, plan: Plan) -> int:
        """How many of the plan's trials score their budget because they were never solved."""
        return sum((one.id, seed) in self._unsolved for one, seeds in plan for seed in seeds)

    def by_seed(self, plan: Plan) -> list[float]:
        """Each seed's mean over the plan's configurations."""
        values: dict[int, list[float]] = {}
        for configuration, seeds in plan:
            for seed in seeds:
                values.setdefault(seed, []).append(self._values[configuration.id, seed])
        return [statistics.fmean(own) for _, own in sorted(values.items())]

    def loss(self, values: Iterable[float]) -> float:
        """Lower is better, and one failed seed is worse than any result."""
        mean = statistics.fmean(values)
        return math.inf if math.isnan(mean) else -mean if self.maximize else mean
