"""Joining results folders. Each trial keeps the record of the command that made it."""

import collections
import contextlib
import dataclasses
import tempfile
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tracking.folder import Folder
from tracking.origin import now
from tracking.records import FolderError, Trial
from tracking.storage import checkpoints, inputs
from tracking.storage.layout import INPUTS, SHARDS
from tracking.writer import Writer


class Conflict(NamedTuple):
    """A trial that ended differently in two folders, with the folder and outcome that were kept."""

    kept_from: Folder
    kept: Trial
    dropped_from: Folder
    dropped: Trial


@dataclasses.dataclass
class Merged:
    """How many trials were copied, and how many were there already."""

    added: int = 0
    duplicates: int = 0
    conflicts: list[Conflict] = dataclasses.field(default_factory=list)


def merge(sources: Sequence[Folder], writer: Writer, whole: bool = True) -> Merged:
    """Copy what the writer's folder lacks. Unless `whole`, curves and rules stay behind.

    Of two copies of a trial the fuller is kept, and otherwise the one that is met first.
    """
    target, merged = Folder(writer.path), Merged()
    sources = [each for each in sources if not each.path.samefile(target.path)]
    tasks = {s for s in sources if s.path.resolve().parent == target.path.resolve() / SHARDS}
    _refuse_other_files([target, *(source for source in sources if source not in tasks)])
    copied = {each["id"] for each in target.invocations}
    kept = {source: _unpruned(source, target, copied) for source in sources}
    wanted = _choose(target, kept, merged)
    planned, asked = collections.defaultdict(set, target.planned), set(_requests(target))
    new = {source: collections.defaultdict[int, dict[str, Any]](dict) for source in sources}
    for source in sources:
        # The command that submitted a task has asked already, and perhaps been superseded since.
        keys = kept[source] - (target.configurations.keys() if source in tasks else set())
        for request, (number, key, names) in _requests(source).items():
            if key in keys and (request not in asked or source in tasks):
                new[source][number][key] = names
                asked.add(request)
    for source, invocation in _in_order(sources, wanted):
        number = invocation["number"]
        trials, requests = wanted[source, number], new[source][number]
        keys = {key for key in kept[source] if source.planner(key)["number"] == number}
        keys |= requests.keys() | {trial.configuration for trial in trials.values()}
        seeds = {key: some - planned[key] for key, some in source.planned.items() if key in keys}
        if invocation.get("id") in copied and not (requests or trials or any(seeds.values())):
            continue
        copied.add(invocation.get("id"))
        dropped = ("number", "follows") if source in tasks else ("number",)
        writer.begin({k: v for k, v in invocation.items() if k not in dropped} | {"merged": now()})
        plan = (
            (dataclasses.replace(source.configurations[key], spec=source.spec(key)), some)
            for key, some in seeds.items()
        )
        writer.plan(plan, source.named)
        writer.ask(requests)
        for key, some in seeds.items():
            planned[key] = planned[key] | some
        for trial in source.trials(ids=trials, curves=whole, rules=whole):
            writer.add(trial)
    for source in sources:
        if _inputs(source) - _inputs(target):  # such as a table that a bundle left out
            for key in kept[source]:
                inputs.store(writer.path, source.spec(key))
        for id, content in checkpoints.contents(source.path):
            if writer.load_checkpoint(id) is None:
                writer.save_checkpoint(id, content if whole else b"")
    return merged


@contextlib.contextmanager
def joined(sources: Sequence[Folder]) -> Iterator[tuple[Folder, list[Conflict]]]:
    """Several folders as a temporary one, which has no curves and no rules."""
    with tempfile.TemporaryDirectory() as directory:
        with Writer(directory, {}) as writer:
            conflicts = merge(sources, writer, whole=False).conflicts
        yield Folder(directory), conflicts


def _refuse_other_files(folders: Sequence[Folder]) -> None:
    """A file that is opened only while a trial runs is no part of its configuration's id."""
    first: dict[str, Folder] = {}
    for folder in folders:
        for key, one in folder.configurations.items():
            holder = first.setdefault(key, folder) if one.read else folder
            if holder is not folder and (paths := one.differing_files(holder.configurations[key])):
                raise FolderError(
                    f"The trials of {folder.label(key)} read one {paths[0]} in {holder.path} and "
                    f"another in {folder.path}, so they can't be joined. `xcslab compare` keeps "
                    "folders apart."
                )


def _unpruned(source: Folder, target: Folder, copied: Container[str]) -> set[str]:
    """Its configurations, less those that were merged before and then removed on purpose."""
    removed = source.configurations.keys() & target.removed
    return source.configurations.keys() - {k for k in removed if source.planner(k)["id"] in copied}


def _choose(
    target: Folder, sources: Mapping[Folder, set[str]], merged: Merged
) -> Mapping[tuple[Folder, int], dict[str, Trial]]:
    """The trials to copy of the sources' configurations, under their folders and invocations."""
    best = {trial.id: (target, trial) for trial in target.trials()}
    fullness = {folder: folder.fullness() for folder in (target, *sources)}
    for source, keys in sources.items():
        for trial in source.trials(key for key in source.configurations if key in keys):
            other = source, trial
            held = best.setdefault(trial.id, other)
            if held is other:
                continue
            if fullness[source][trial.id] > fullness[held[0]][trial.id]:
                best[trial.id], held, other = other, other, held
                if other[1].error:
                    continue
            if other[1].error or held[1].results.get("digest") == other[1].results.get("digest"):
                merged.duplicates += 1
            else:
                merged.conflicts.append(Conflict(*held, *other))
    wanted: dict[tuple[Folder, int], dict[str, Trial]] = collections.defaultdict(dict)
    for source, trial in best.values():
        if source is not target:
            wanted[source, trial.invocation][trial.id] = trial
            merged.added += 1
    return wanted


def _inputs(folder: Folder) -> set[str]:
    return {path.name for path in (folder.path / INPUTS).glob("*.json")}


def _in_order(
    sources: Sequence[Folder], needed: Iterable[tuple[Folder, int]]
) -> list[tuple[Folder, dict[str, Any]]]:
    """The invocations as they began. One whose log is lost still has its number."""
    found: dict[tuple[Folder, int], dict[str, Any]] = {key: {"number": key[1]} for key in needed}
    found |= {(source, each["number"]): each for source in sources for each in source.invocations}
    steps = ((source, each) for (source, _), each in found.items())
    return sorted(steps, key=lambda step: (step[1].get("started", ""), step[1]["number"]))


def _requests(folder: Folder) -> dict[str, tuple[int, str, dict[str, str]]]:
    """Each request's invocation, configuration and names, under a text that its copies share."""
    ids = {each["number"]: each["id"] for each in folder.invocations}
    return {
        repr([ids[number], key, sorted(names.items())]): (number, key, names)
        for key in folder.configurations
        for number, names in folder.requests(key)
    }
