"""Running a folder's trials again, from the folder alone, to see if they repeat."""

import collections
import dataclasses
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import xcs
from experiments import settings, trials
from experiments.errors import Refused
from experiments.execution import causes
from experiments.execution.causes import Circumstances
from experiments.execution.executors import Executor
from experiments.execution.running import provenance
from tracking import Configuration, Folder, Trial
from tracking.records import last_line
from xcs.measures import TO_SOLVE
from xcs.user_code import observing

_UNREPEATABLE = {"cpu_seconds"}


class Mismatch(NamedTuple):
    """A recorded trial that gave other results when it ran again, what differed, and why."""

    trial: Trial
    differences: list[str]
    causes: list[str]


def sample(done: Sequence[Trial], size: int, seed: int) -> list[Trial]:
    """Some trials, spread as evenly as can be over configurations and invocations."""
    groups = collections.defaultdict(list)
    for trial in random.Random(seed).sample(sorted(done, key=lambda trial: trial.id), len(done)):
        groups[trial.configuration, trial.invocation].append(trial)
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*groups.values()))
    return list(itertools.islice(filter(None, in_turn), size))


def verify(folder: Folder, chosen: Iterable[Trial], executor: Executor) -> list[Mismatch]:
    """Compare the digest, and every other result but the time, with a new run's."""
    recorded = {(trial.configuration, trial.seed): trial for trial in chosen}
    mismatches, now = [], provenance([], {})

    def compare(again: Trial) -> None:
        trial = recorded[again.configuration, again.seed]
        one = folder.configurations[trial.configuration]
        if TO_SOLVE in trial.results:
            solved = {TO_SOLVE: trials.solved_at(one.spec, trial.results)}
            trial = dataclasses.replace(trial, results={**trial.results, **solved})
        if differences := list(_differences(trial, again)):
            both = Circumstances.recorded(folder, trial), Circumstances.of(again, now)
            found = [
                f"Likely cause: your code read {path}, which is missing here or has changed."
                for path in observing.changed(one.read)
            ]
            found = found or causes.explained(*both, one.spec)
            mismatches.append(Mismatch(trial, differences, found))

    executor.run(_plan(folder, recorded), on_trial=compare)
    return sorted(mismatches, key=lambda each: (each.trial.configuration, each.trial.seed))


def _plan(folder: Folder, chosen: Iterable[tuple[str, int]]) -> trials.Plan:
    seeds = collections.defaultdict(list)
    for key, seed in chosen:
        seeds[key].append(seed)
    plan = []
    for key, own in seeds.items():
        spec = folder.spec(key)
        try:
            trials.environment(spec), trials.parameters(spec)
            size, unit = trials.budget(spec)
            settings.declared()[unit].checked(size)
        except (xcs.SettingError, KeyError, TypeError) as error:
            then, now = (
                Circumstances.of(None, i) for i in (folder.planner(key), provenance([], {}))
            )
            hints = "".join(f"\n  {line}." for line in causes.changes(then, now, spec))
            raise Refused(f"can't run {folder.label(key)} here: {error}{hints}") from None
        plan.append((Configuration(key, folder.configurations[key].settings, spec), own))
    return plan


def _differences(trial: Trial, again: Trial) -> Iterator[str]:
    if again.error is not None:
        yield "it now fails with " + last_line(again.error)
        return
    # A result that only one of two versions measures is no difference; the digest always counts.
    shared = (name for name in trial.results if name in again.results)
    for name in dict.fromkeys(["digest", *shared]):
        then, now = trial.results.get(name), again.results[name]
        if name not in _UNREPEATABLE and repr(then) != repr(now) and then != now:
            yield f"{name} was {then}, and is now {now}"
