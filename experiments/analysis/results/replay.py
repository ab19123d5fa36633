"""Any moment of a recorded trial, by running it again."""

import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from experiments import trials as specs
from experiments.analysis.results.groups import Group
from experiments.errors import Refused
from tracking import Configuration, Trial
from xcs.environments.data_set import DataSet

if TYPE_CHECKING:
    from xcs import Learner

_PROBLEMS_AT_ONCE = 10_000
_TELLING_CURVES = ("steps", "macroclassifiers", "performance_total")


def replay(
    group: Group, trial: Trial, problems: int | None = None, run_code: bool = False
) -> "Learner":
    """The trial's learner after so many problems, with a warning if it departs from the record."""
    until = trial.results.get("problems", group.budget) if problems is None else problems
    return next(replays(group, trial, [until], run_code))


def replays(
    group: Group, trial: Trial, moments: Sequence[int], run_code: bool = False
) -> Iterator["Learner"]:
    """One learner, as it reaches each of these numbers of problems in turn."""
    length = trial.results.get("problems", group.budget)
    for until in (until for until in moments if not 0 <= until <= length):
        raise Refused(f"The trial has {length:,} problems, so there is none at {until:,}.")
    spec = group.folder.spec(group.id)
    for code, file in specs.code_files(Configuration(group.id, group.settings, spec)).items():
        if run_code or code.is_trusted:
            code.trust(file)
    learner = specs.learner(spec, trial.seed)
    for until in moments:
        _train(learner, until, "Replaying")
        if trial.error is None and not _agrees(learner, trial):
            warnings.warn(
                f"Trial {trial.id} doesn't repeat here, so this isn't the recorded run. "
                "`xcslab verify` shows what differs.",
                stacklevel=3,
            )
        yield learner


def refitted(learner: "Learner") -> "Learner":
    """The learner of one fold of a data set, as it would be had no row been held out."""
    env = learner.environment
    assert isinstance(env, DataSet)
    whole = dataclasses.replace(env, fold=None, validation_fold=None)
    again = type(learner)(whole, learner.parameters, seed=learner.seed)
    _train(again, learner.problems, "Learning from all rows")
    return again


def _train(learner: "Learner", until: int, doing: str) -> None:
    with tqdm(total=until, desc=doing, unit=" problems", delay=2, disable=None) as bar:
        while learner.problems < until:
            learner.train(min(_PROBLEMS_AT_ONCE, until - learner.problems))
            bar.update(learner.problems - bar.n)


def _agrees(learner: "Learner", trial: Trial) -> bool:
    if learner.problems == trial.results["problems"]:
        return bool(learner.digest() == trial.results["digest"])
    if not trial.curves:  # A bundle leaves them out.
        return True
    curves = learner.curves()
    _, now, then = np.intersect1d(curves["problems"], trial.curves["problems"], return_indices=True)
    return all(np.array_equal(curves[n][now], trial.curves[n][then]) for n in _TELLING_CURVES)
