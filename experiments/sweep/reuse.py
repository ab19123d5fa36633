"""After an edit of a user's file, keeping the trials that the edit can't have changed.

A configuration's id is a hash of the whole file, so any edit gives a new one. Where the folder has
a configuration whose code has the same effective source, the plan takes that one's id and so its
trials. It doesn't if a file that those trials read has changed since.
"""

import collections
import contextlib
import dataclasses
from pathlib import Path

import xcs
from experiments import trials
from experiments.sweep.planning import Sweep
from experiments.trials import Plan
from tracking import Configuration, Folder, FolderError, Writer
from tracking.storage.layout import INVOCATIONS, MARKER, SHARDS
from xcs.user_code import observing


class Reuse:
    """What a results folder holds already, if it exists."""

    def __init__(self, path: Path) -> None:
        self._alike: dict[str, list[Configuration]] = collections.defaultdict(list)
        self._used: set[str] = set()
        # Running the sweep will say what is wrong with the folder.
        with contextlib.suppress(FolderError):
            folder = Folder(path)
            self._used = folder.configurations.keys() | folder.removed
            for key in sorted(folder.configurations, key=lambda key: -folder.requests(key)[-1][0]):
                same_engine = folder.planner(key).get("results_version") == xcs.RESULTS_VERSION
                if same_engine and trials.functions(one := folder.configurations[key]):
                    with contextlib.suppress(FolderError):
                        self._alike[_deciding(folder.spec(key))].append(one)

    def plan(self, plan: Plan) -> Plan:
        """The plan with the folder's ids. It keeps its own code, which is what the user trusts."""
        taken, found = {one.id for one, _ in plan}, []
        for one, seeds in plan:
            known = self._known(one) if self._alike and trials.functions(one) else one
            if known.id not in taken:
                taken.add(known.id)
                one = known
            found.append((one, seeds))
        return found

    def _known(self, one: Configuration) -> Configuration:
        if not (alike := self._alike.get(_deciding(one.spec))):
            return one
        for earlier in alike:
            if not observing.changed(earlier.read):
                return dataclasses.replace(one, id=earlier.id)
        # Only a trial shows that it reads these files, so the id that was planned lacks them.
        read = [(path, observing.content_hash(path)) for path in sorted(dict(alike[0].read))]
        contents, id = [content for _, content in read], one.id
        while id == one.id or id in self._used:
            id = trials.fingerprint([id, contents])
        inputs = trials.fingerprint([one.settings["inputs"], contents])[:8]
        return Configuration(id, {**one.settings, "inputs": inputs}, one.spec, read)


def reusing(sweep: Sweep) -> Sweep:
    """The sweep with its folder's ids. A job array's task also leaves out what has been merged."""
    output = sweep.output.absolute()
    whole = output.parent.parent
    is_task = "shard" in sweep.config and output.parent.name == SHARDS and (whole / MARKER).exists()
    if any(trials.functions(one) for one, _ in sweep.plan):
        plan = Reuse(whole if is_task else sweep.output).plan(sweep.plan)
        ids = {was.id: now.id for (was, _), (now, _) in zip(sweep.plan, plan, strict=True)}
        variants = {name: [ids.get(k, k) for k in keys] for name, keys in sweep.variants.items()}
        sweep = dataclasses.replace(sweep, plan=plan, variants=variants)
    if not is_task:
        return sweep
    merged = done(whole)
    left = ((one, [s for s in seeds if (one.id, s) not in merged]) for one, seeds in sweep.plan)
    return dataclasses.replace(sweep, plan=[entry for entry in left if entry[1]])


def done(path: Path) -> set[tuple[str, int]]:
    """The configuration and seed of each trial that a folder has finished, if it exists."""
    # A run makes a results folder of any other, such as one that holds a scheduler's log.
    trials = Folder(path).trials() if path.is_file() or (path / INVOCATIONS).exists() else ()
    return {(trial.configuration, trial.seed) for trial in trials if trial.error is None}


def record(writer: Writer, plan: Plan, named: list[str]) -> None:
    """Put a plan into its folder, whose latest version of each function and file is the plan's."""
    writer.plan(plan, named)
    writer.ask({one.id: names for one, _ in plan if (names := _names(one))})


def _names(one: Configuration) -> dict[str, str]:
    names = {key: one.settings[key] for key in trials.functions(one)}
    for key, path in trials.data_files(one).items():
        names |= {key: path, trials.hash_key(key): observing.content_hash(path)}
    return names


def _deciding(spec: trials.Spec) -> str:
    """A hash of what decides a trial's results."""
    deciding = {key: spec[key] for key in spec if key not in ("from_environment", "bases")}
    return trials.fingerprint(trials.with_effective_code(deciding))
