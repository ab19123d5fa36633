"""The work on which speed is measured."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import xcs

# Where xcsf 1.5.0 differs from our defaults and has no switch, we do as it does.
_AS_XCSF: dict[str, Any] = {
    "explore_regime": "alternating",
    "update_order": "error_first",
    "initial_prediction": 0.0,
    "crossover": "uniform",
    "inheritance": "mean_if_crossed",
    "ga_subsumers": "niche",
}
_OPERATORS = Path(__file__).with_name("xcsf_mutation.py")
XCSF_MUTATION = {"own_mutation": f"{_OPERATORS}:mutate", "own_birth": f"{_OPERATORS}:birth"}


class Workload(NamedTuple):
    """A task for both xcslab and xcsf: standard XCS, exploring every other problem."""

    env: str
    population_size: int
    p_hash: float
    problems: int

    def learner(self, seed: int, **changes: Any) -> "xcs.Learner":
        # Only the declared defaults, with no environment's own.
        sizes = {"population_size": self.population_size, "p_hash": self.p_hash}
        return xcs.Learner(self.env, xcs.Parameters(**_AS_XCSF | sizes), seed=seed, **changes)


class Preset(NamedTuple):
    """A task for xcslab alone, with the defaults that a user gets."""

    env: str
    algorithm: str
    problems: int
    changes: Mapping[str, Any] = {}

    def learner(self, seed: int) -> "xcs.Learner":
        return xcs.Learner(self.env, self.algorithm, seed=seed, **self.changes)


WORKLOADS = {
    "mux11": Workload("mux11", 800, 0.33, 20_000),
    "mux20": Workload("mux20", 2_000, 0.5, 100_000),
    "mux37": Workload("mux37", 5_000, 0.65, 100_000),
    "woods2": Workload("woods2", 800, 0.5, 10_000),
}
# Release 0.2.0 can't stop exploring now and then, as today's `xcsm` and `xcsmh` do.
_UNSETTLED = {"settle_every": None}
TASKS: dict[str, Workload | Preset] = {
    "xcsm": Preset("maze7", "xcsm", 15_000, _UNSETTLED),
    "xcsmh": Preset("maze10", "xcsmh", 15_000, _UNSETTLED),
    "xcs1995": Preset("woods2", "xcs1995", 10_000),
    **WORKLOADS,
    "rmux11": Preset("rmux11", "xcs", 200_000),
    "mux70": Preset("mux70", "xcs", 4_000_000),
}


def sampled_sets(learner: "xcs.Learner", problems: int, every: int = 101) -> Iterator[Any]:
    """Train, and give the slots of [M] and [A] every so many steps. Odd ones meet both kinds."""
    from xcs.kernel.trial import loop

    trial = learner.frozen.trial
    sets = trial.agent.matcher.match_set, trial.agent.action_set
    while learner.problems < problems:
        loop.run(trial, problems, every)
        yield tuple(one.slots[: one.size].copy() for one in sets)
