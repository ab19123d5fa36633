"""The platform's own settings, and the list of every key that can be overridden."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from experiments.errors import Refused
from tracking import addresses
from xcs.environments import CATALOGUE, MEASURES
from xcs.parameters import MOST_PROBLEMS, Parameters
from xcs.presets import Filling
from xcs.settings import declare
from xcs.settings.declare import Declaration, Need, SettingError, setting

MOST_POINTS = 100_000
MOST_SEEDS = 1_000_000
MOST_TRIALS = 10_000_000
LARGEST_SEED = 2**32 - 1

GROUPS = ("algorithm", "env", "executor", "tracking", "experiment")
# The key by which a group's file says what it is built on. The command line can't set it.
BASES = {"algorithm": "preset", "env": "name", "executor": "kind", "tracking": "kind"}
# What the key of a parameter from a user's `PARAMETERS` begins with.
OWN = "algorithm.own."

# Keys whose values are more than one number or word, each with its default.
LISTS: dict[str, tuple[Any, str]] = {
    "seeds": (1, "A count (`10` is seeds 0 to 9), a list (`[3,7]`) or `range(1000,1200)`."),
    "paired": ([], "Keys whose lists are paired off, not crossed: `[a,b]` or `[[a,b],[c,d]]`."),
    "variant": (None, "Which of the experiment's variants to run. Null is all."),
}
# Keys that only an experiment's file has.
OVERLAY: dict[str, tuple[Any, str]] = {
    "sweep": (None, "Overrides, written as on the command line."),
    "variants": (None, "Further overrides for each separately named part of the experiment."),
    "notes": (None, "Anything else. It is recorded, and has no effect."),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunSettings(declare.Checked):
    """The plain keys at the top of the configuration."""

    problems: int | None = setting(
        None,
        "How many problems each trial lasts, explore and exploit. Null is the environment's own.",
        low=1,
        high=MOST_PROBLEMS,
    )
    steps: int | None = setting(
        None,
        "In place of `problems`: a trial ends with the problem in which it reaches so many steps.",
        low=1,
        high=MOST_PROBLEMS,
    )
    env_defaults: Literal["all", "size"] = setting(
        "all",
        "Take all of an environment's defaults, or only its population size, P# and budget.",
    )
    output: str | None = setting(
        None, "The results folder. Null is `results/` and the experiment's or environment's name."
    )
    shard: str | None = setting(
        None, "`K/N` runs only share K of N of the trials, with K from 0. Null runs them all."
    )
    samples: int | None = setting(
        None, "How many sets of values to draw for `interval(...)`.", low=1, high=MOST_POINTS
    )
    sampler: Literal["sobol", "random"] = setting("sobol", "Spread samples evenly, or at random.")
    sampler_seed: int = setting(0, "The seed of those draws.", low=0, high=LARGEST_SEED)


if TYPE_CHECKING:
    _Goal = str
else:
    _Goal = Literal[tuple(MEASURES.goals)]


@dataclasses.dataclass(frozen=True, kw_only=True)
class SolvedSettings(declare.Checked):
    """When a trial counts as having solved its problem (docs/how-to/solved.md)."""

    measure: _Goal | None = setting(  # noqa: RUF009
        None, "What must reach the level. Null is what suits the environment."
    )
    level: float | None = setting(
        None,
        "The value to reach. Null is 0.99 of a function's answers or a T-maze's turns, or 5% above "
        "a maze's optimum.",
        low=-(10**12),
        high=10**12,
    )
    hold: int | None = setting(
        None,
        "For how many exploit problems `performance` or `system_error` must hold the level. "
        "Null is 1,000, or 250 where a problem has many steps.",
        low=50,
        high=MOST_PROBLEMS,
    )
    stop: bool = setting(False, "End each trial as soon as it is solved.")


_RAY = Need("executor=ray or auto", lambda executor: executor.kind != "inline")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExecutorSettings(declare.Checked):
    """Where trials run. None of these changes a result."""

    kind: Literal["auto", "ray", "inline"] = setting("auto", "The executor.")
    workers: int | None = setting(
        None,
        "The most trials at once. Null is one for each core that may be used, or the cluster's.",
        _RAY,
        low=1,
        high=100_000,
    )
    address: str | None = setting(
        None, "The Ray cluster to join, as `HOST:PORT` or `auto`. Null starts a local one.", _RAY
    )
    retries: int = setting(
        2, "How often a trial is tried again if it or its worker fails.", low=0, high=100
    )
    time_limit: float | None = setting(
        None, "Seconds after which a trial is recorded as failed. Null is never.", above=0, high=1e9
    )
    checkpoint_every: float = setting(
        60.0, "Seconds between saves of a long trial, so that it can resume.", low=0, high=10**9
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.address and addresses.public(self.address) != self.address:
            raise SettingError(
                "address", "must be HOST:PORT or auto; put a token in RAY_AUTH_TOKEN"
            )


_MLFLOW = Need("tracking=mlflow", lambda tracking: tracking.kind == "mlflow")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrackingSettings(declare.Checked):
    """Where the results folder is mirrored."""

    kind: Literal["mlflow", "none"] = setting("mlflow", "The tracker.")
    uri: str | None = setting(
        None, "The MLflow store. Null is `MLFLOW_TRACKING_URI`, or your own SQLite store.", _MLFLOW
    )
    experiment: str | None = setting(
        None, "The MLflow experiment. Null is the results folder's name.", _MLFLOW
    )
    runs: Literal["auto", "trials", "configurations"] = setting(
        "auto", "What gets its own run in MLflow. `auto` is trials, up to 100 of them.", _MLFLOW
    )


@functools.cache
def declared() -> dict[str, Declaration]:
    """Every key that takes one number or word, by its name in an override."""
    owners = [
        ("", RunSettings),
        ("algorithm.", Parameters),
        ("algorithm.", Filling),
        *(("env.", entry.cls) for entry in CATALOGUE.values()),
        ("solved.", SolvedSettings),
        ("executor.", ExecutorSettings),
        ("tracking.", TrackingSettings),
    ]
    found: dict[str, Declaration] = {}
    for prefix, owner in owners:
        for name, declaration in declare.declarations(owner).items():
            if name != BASES.get(prefix[:-1]):
                found.setdefault(prefix + name, declaration)  # environments share some names
    return found


def every_key() -> list[str]:
    """Every key that an override can have."""
    return [*GROUPS, *LISTS, *declared()]


def check_key(key: str, where: str = "") -> None:
    """Refuse a key that can't exist. Only a user's class can tell which options it has."""
    if not (
        key.startswith("env.") and key.removeprefix("env.").isidentifier() and key != "env.name"
    ):
        require_known(key, where)


def require_known(key: str, where: str = "") -> None:
    """Refuse a key that isn't declared, offering the nearest that is."""
    if key in GROUPS or key in LISTS or key in declared():
        return
    if key.startswith(OWN) and key.removeprefix(OWN).isidentifier():
        return  # Only the user's files can tell whether it exists.
    if f"{key}." == OWN:
        raise Refused(f"{key}: give each parameter its own key, as in {OWN}tau=0.5")
    if key.startswith("hydra"):
        raise Refused(f"{key}: Hydra only composes here; see output= and executor=")
    # A right name under the wrong group, or under none, is nearer than any spelling.
    namesakes = [known for known in every_key() if known.split(".")[-1] == key.split(".")[-1]]
    hint = declare.suggestion(key, namesakes or every_key(), cutoff=0)
    raise Refused(f"{key}: no such setting{where}{hint}")


def section(values: Mapping[str, Any], group: str) -> dict[str, Any]:
    """The values of one group, without its name in their keys."""
    prefix = f"{group}."
    return {k.removeprefix(prefix): v for k, v in values.items() if k.startswith(prefix)}


@contextlib.contextmanager
def within(group: str) -> Iterator[None]:
    """Refuse a bad setting under the key that the user typed: `algorithm.beta`, not `beta`."""
    try:
        yield
    except SettingError as error:
        key = error.key if group in ("", error.key) else f"{group}.{error.key}"
        raise Refused(f"{key}: {error.problem}") from None


def is_shared(key: str) -> bool:
    """Whether a key belongs to the run as a whole, and so can't be swept."""
    return key.startswith(("output", "shard", "executor", "tracking"))


def names_store(uri: str | None) -> bool:
    """Whether tracking would go to another store than the user's own SQLite file."""
    return bool(uri or os.environ.get("MLFLOW_TRACKING_URI"))
