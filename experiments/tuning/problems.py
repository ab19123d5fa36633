"""What each problem of a search is called, and the measure that judges it."""

from collections.abc import Sequence

from experiments import trials
from experiments.analysis.search.record import Problem
from experiments.errors import Refused
from experiments.tuning.space import Space, data_set, has_test_rows
from tracking import Configuration, sweep
from xcs.environments import measures_of
from xcs.measures import WHOLE_RUN, Measure
from xcs.settings import declare


def of(space: Space, metric: str | None, direction: str | None) -> list[Problem]:
    """Refuses a metric that the trials won't have, or whose direction is unknown."""
    first, *others = [
        [one for (one,) in subject.in_full({}).configurations] for subject in space.subjects
    ]
    measures = [_measure(one, metric, direction) for one in first]
    for subject, own in zip(space.subjects[1:], others, strict=True):
        if [_measure(one, metric, direction) for one in own] != measures:
            raise Refused(
                f"algorithm: {subject.name} and {space.subjects[0].name} don't get the same "
                "problems and measures here, so they can't be compared"
            )
    rows = map(_test_rows, first, measures)
    return list(map(Problem, _names(first, space.base.named), measures, rows))


def _test_rows(configuration: Configuration, measure: Measure) -> int:
    is_tested = has_test_rows(configuration) and measure.source == "policy"
    return data_set(configuration).independent_tests if is_tested else 0


def _names(configurations: Sequence[Configuration], named: list[str]) -> list[str]:
    names = [trials.environment(one.spec).name for one in configurations]
    if len(set(names)) == len(names):
        return names
    return list(sweep.labels(configurations, sweep.swept_keys(configurations, named)).values())


def _measure(configuration: Configuration, metric: str | None, direction: str | None) -> Measure:
    spec = configuration.spec
    declared = measures_of(spec["environment"])
    times = trials.horizons(spec)
    if metric in times and not trials.goal(spec):
        raise Refused(f"--metric: {metric} needs solved.level, since this problem has no usual one")
    if metric and metric not in (WHOLE_RUN, *times):
        learner = trials.learner(spec, 0).train(1)  # a user's measure needs a population
        results = learner.summary() | learner.evaluate() | {"cpu_seconds": 0.0}
        learner.close()
        known = [name for name, value in results.items() if isinstance(value, int | float)]
        if metric not in known:
            hint = declare.suggestion(metric, [*known, WHOLE_RUN, *times], cutoff=0)
            raise Refused(f"--metric: {learner.environment.name} has no {metric!r}{hint}")
    # A score on the rows that were learnt from would reward learning them by heart.
    if not metric and configuration.settings.get("env.fold", 0) is None:
        raise Refused("env.fold: a tuning needs held-out rows, on which to confirm its winner")
    usual = declared.of_policy[0] if has_test_rows(configuration) else WHOLE_RUN
    measure = declared[metric or (trials.to_solve(spec) if spec.get("stops") else usual)]
    if direction:
        return measure._replace(lower_is_better=direction == "minimize")
    if measure.lower_is_better is None:
        raise Refused(f"--metric: say with --direction whether more {measure.name} is better")
    return measure
