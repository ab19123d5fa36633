"""What a claim can measure. A measure gives one value for each seed.

A measure's keyword arguments are the options that a claim gives it.
"""

import dataclasses
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from experiments.analysis.results import solving
from experiments.analysis.results.groups import Curves, Group
from experiments.analysis.results.targets import WINDOW
from experiments.analysis.rules.walks import as_maze
from experiments.errors import Refused
from xcs import environments
from xcs.kernel.trial.curves import COLUMNS
from xcs.mazes import facts
from xcs.measures import TEST_ACCURACY, TIMES_TO_SOLVE, WHOLE_RUN
from xcs.settings.declare import Need

BySeed = dict[int, float]
Statistic = Literal["mean", "median"]
F = TypeVar("F", bound=Callable[..., Any])

# Each is asked of an environment and a learner's parameters.
MAZE = Need("a maze", lambda env, parameters: env.cells)
STILL = Need(
    "a maze without action noise", lambda env, p: MAZE.holds(env, p) and not env.action_noise
)
SHARE, AMOUNT = (0, 1), (0, math.inf)


@dataclasses.dataclass(frozen=True)
class Gauge:
    """A function of one configuration, of several, or of each seed's replayed learner."""

    function: Callable[..., Any]
    reads: str
    needs: tuple[Need, ...] = ()
    statistic: Statistic = "mean"  # a median, where some seeds may have infinity
    # The values that one seed can have, where they aren't those of the recorded measure it reads.
    limits: tuple[float, float] | None = None
    # Whether it follows from the problem alone, so that no other seed could give another value.
    is_exact: bool = False
    # Whether it goes by the number of problems, which a budget in steps leaves to each seed.
    counts_problems: bool = False

    @property
    def options(self) -> dict[str, bool]:
        """Each option, and whether it must be given."""
        parameters = inspect.signature(self.function).parameters.values()
        own = {p.name: p.default is p.empty for p in parameters if p.kind is p.KEYWORD_ONLY}
        return own | {"at": False} if self.reads == "learner" else own


MEASURES: dict[str, Gauge] = {}


def measure(reads: str, *needs: Need, **traits: Any) -> Callable[[F], F]:
    """Let claims name this function, which reads a `group`, `groups` or a `learner`."""

    def register(function: F) -> F:
        MEASURES[function.__name__] = Gauge(function, reads, needs, **traits)
        return function

    return register


def _recording(name: str) -> Need:
    def holds(env: environments.Environment, parameters: object) -> bool:
        return name in env.recorded(environments.Memory.of(vars(parameters)))

    return Need(f"an environment that measures {name}", holds)


def _final(name: str, *needs: Need) -> Gauge:
    return Gauge(lambda group: group.final(name), "group", needs)


def _time(name: str) -> Gauge:
    return Gauge(lambda group: solving.recorded(group, name), "group", statistic="median")


def of_curve(name: str) -> Gauge:
    """At the end, at one problem, or as a window's mean."""

    def value(
        group: Group, *, at: int | None = None, during: tuple[int, int] | None = None
    ) -> BySeed:
        if not (at or during):
            return group.final(name)
        if during:
            _require_rows(group, name, during)
            return group.over(*during, name)
        problems, seeds, values = _require_rows(group, name, [at or 0])
        return dict(zip(seeds, values[:, problems == at].ravel(), strict=True))

    return Gauge(value, "group")


MEASURES |= {name: of_curve(name) for name in COLUMNS}
MEASURES |= {name: _final(name, _recording(name)) for name in environments.MEASURES.of_policy}
MEASURES[WHOLE_RUN] = _final(WHOLE_RUN)
MEASURES |= {name: _time(name) for name in TIMES_TO_SOLVE}


def _require_rows(group: Group, curve: str, wanted: Sequence[int]) -> Curves:
    curves = group.curves(curve)
    if not curves.seeds:
        raise Refused(f"{curve} is not recorded as a curve")
    for problem in set(wanted) - {0, *curves.moments}:
        step = curves.moments[0]
        raise Refused(f"the curves have a row every {step:,.0f} problems, so none at {problem:,}")
    return curves


def _for_each_seed(group: Group, value: float) -> BySeed:
    return {trial.seed: value for trial in group.trials}


@measure("group", STILL, is_exact=True)
def optimum(group: Group) -> BySeed:
    """The fewest mean steps that the learner's register allows, if that is proved."""
    best = group.optimum
    return _for_each_seed(group, best.steps if best and best.proved and best.steps else math.nan)


@measure("group", MAZE, is_exact=True)
def random_walk(group: Group) -> BySeed:
    """The expected steps of random moves."""
    assert group.environment
    return _for_each_seed(group, facts.random_walk_steps(as_maze(group.environment).grid))


@measure("group")
def peak(group: Group, *, curve: str, during: tuple[int, int] | None = None) -> BySeed:
    """A curve's value where its mean over the seeds is highest, as a figure shows it."""
    start, stop = during or (0, group.budget)
    problems, seeds, values = _require_rows(group, curve, [start, stop])
    inside = values[:, (start < problems) & (problems <= stop)]
    highest = np.nan_to_num(inside.mean(axis=0), nan=-math.inf).argmax()
    return dict(zip(seeds, inside[:, highest], strict=True))


@measure("group", statistic="median", limits=AMOUNT, counts_problems=True)
def problems_to_reach(group: Group, *, level: float) -> BySeed:
    """When performance has first held the level: infinity if it never does."""
    return solving.held(group, level)


@measure("groups", _recording(TEST_ACCURACY.name), limits=AMOUNT, counts_problems=True)
def exploration_needed(groups: Sequence[Group], *, level: float) -> BySeed:
    """Of several budgets, the fewest explore problems after which test accuracy is at the level."""
    fewest: BySeed = {}
    for group in groups:
        exploited = group.final("exploit_problems")
        for seed, accuracy in group.final(TEST_ACCURACY.name).items():
            explored = group.budget - exploited[seed] if accuracy >= level else math.inf
            fewest[seed] = min(explored, fewest.get(seed, math.inf))
    return fewest


@measure(
    "group",
    Need("condense_from", lambda env, p: p.condense_from is not None),
    limits=SHARE,
    counts_problems=True,
)
def condensed(group: Group, *, level: float) -> BySeed:
    """The share of the rules that condensation removes before performance is worse than the level.

    Where it never is, that is the share at the end.
    """
    start = group.settings["algorithm.condense_from"]
    problems, seeds, sizes = _require_rows(group, "macroclassifiers", [start])
    performance = group.curves("performance").values
    drops = (
        performance > level if group.about("performance").lower_is_better else performance < level
    )
    drops &= (problems > start) & (group.curves("exploit_problems").values >= WINDOW)
    last_sound = np.where(drops.any(axis=1), drops.argmax(axis=1), len(problems)) - 1
    left = sizes[np.arange(len(seeds)), last_sound] / sizes[:, np.searchsorted(problems, start)]
    return dict(zip(seeds, 1 - left, strict=True))
