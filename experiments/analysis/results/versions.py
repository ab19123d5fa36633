"""The versions of a user's functions and files in one folder.

Each is known by the name that the user typed, and its latest version is the one that was last asked
for. A merged folder has several histories, and each has a latest version of its own. A
configuration is "superseded" if every request for it has an earlier version of something.
"""

import collections
import dataclasses
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from experiments import trials
from experiments.settings import OWN
from experiments.text import counted, listed
from tracking import Configuration, Folder, FolderError
from tracking.views import View


class _Request(NamedTuple):
    """One command's wish for one configuration, whose functions have the names typed then."""

    number: int
    configuration: Configuration
    # The hashes of each function and file. Two that share any hash are the same version.
    versions: dict[str, frozenset[str]]
    # A hash of the settings, less the inputs and the parameters that an edit may add or drop.
    settings: str
    # A hash of those that the user chose. Defaults may follow from a file's content.
    choices: str

    @property
    def own(self) -> dict[str, object]:
        return {k: v for k, v in self.configuration.settings.items() if k.startswith(OWN)}

    @property
    def hashes(self) -> dict[str, frozenset[str]]:
        """Equal choices with other inputs show an edit too, also of a file that has no hash."""
        inputs = frozenset({self.configuration.settings["inputs"]})
        return self.versions | {self.choices: inputs}


class Versions:
    """`superseded` has configurations by id, each with what has been edited since."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._requests = sorted(_requests(folder), key=lambda request: request.number)
        by_number = collections.defaultdict(list)
        for one in self._requests:
            by_number[one.number].append(one)
        self._histories = [[one for n in row for one in by_number[n]] for row in folder.histories]
        edits: dict[tuple[int, str], set[str]] = collections.defaultdict(set)
        for history in self._histories:
            for one, names in _edits(history):
                edits[one.number, one.configuration.id] |= names
        self._current = {
            one.configuration.id: one
            for one in self._requests
            if not edits[one.number, one.configuration.id]
        }
        self.superseded = {
            key: sorted(names) for (_, key), names in edits.items() if key not in self._current
        }

    def replaced(self) -> set[str]:
        """The superseded configurations whose every trial has a successor.

        That is a finished trial of the latest version, with the same settings, seed and history.
        """
        seeds, done = collections.defaultdict(set), collections.defaultdict(set)
        for trial in self._folder.trials():
            seeds[trial.configuration].add(trial.seed)
            if trial.error is None:
                done[trial.configuration].add(trial.seed)
        found = set()
        for history in self._histories:
            alike = collections.defaultdict(list)
            for one in history:
                alike[one.settings].append(one)
            for old in (one for one in history if one.configuration.id in self.superseded):
                successors = (
                    done[new.configuration.id]
                    for new in alike[old.settings]
                    if new.configuration.id in self._current
                    and new.number > old.number
                    and old.own | new.own == new.own | old.own
                )
                if any(some and seeds[old.configuration.id] <= some for some in successors):
                    found.add(old.configuration.id)
        return found

    def latest(self) -> Folder:
        """The folder without its superseded configurations."""
        kept = [one for one in self._named() if one.id not in self.superseded]
        if not self.superseded:
            is_same = kept == list(self._folder.configurations.values())
            return self._folder if is_same else View(self._folder, kept)
        counts = self._folder.counts()
        hidden = sum(counts[key].done + counts[key].failed for key in self.superseded)
        names = list(dict.fromkeys(name for names in self.superseded.values() for name in names))
        note = (
            f"{counted(hidden, 'trial')} of {counted(len(self.superseded), 'configuration')} "
            f"ran an earlier version of {listed(names)}, and "
            f"{'is' if hidden == 1 else 'are'} left out. --all-versions, or all_versions=True "
            "in Python, includes them, and `xcslab prune` removes them."
        )
        return View(self._folder, kept, note=note)

    def numbered(self) -> Folder:
        """The whole folder, with a `version` that counts up among those of the same files."""
        if not self.superseded:
            return self.latest()
        shown = {one.configuration.id: one for one in self._requests} | self._current
        families: dict[frozenset[str], list[_Request]] = collections.defaultdict(list)
        places = {}
        for key, one in sorted(shown.items(), key=lambda item: item[1].number):
            family = families[frozenset(one.versions)]
            if not any(self._is_same_version(one, other) for other in family):
                family.append(one)
            place = [self._is_same_version(one, other) for other in family].index(True)
            places[key] = {"version": place + 1}
        return View(self._folder, (_with(one, places.get(one.id, {})) for one in self._named()))

    def _is_same_version(self, one: _Request, other: _Request) -> bool:
        standings = {each.configuration.id in self._current for each in (one, other)}
        return len(standings) == 1 and all(v & other.versions[k] for k, v in one.versions.items())

    def _named(self) -> Iterator[Configuration]:
        """Each configuration, under the names by which it is current."""
        for key, one in self._folder.configurations.items():
            yield self._current[key].configuration if key in self._current else one


def chosen(folder: Folder, all_versions: bool = False) -> Folder:
    found = Versions(folder)
    return found.numbered() if all_versions else found.latest()


def _edits(history: list[_Request]) -> Iterator[tuple[_Request, set[str]]]:
    """Each request, with the names of which the history has a later version."""
    last = {name: one.number for one in history for name in one.hashes}
    latest: dict[str, set[str]] = collections.defaultdict(set)
    for one in history:
        for name, hashes in one.hashes.items():
            if one.number == last[name]:
                latest[name] |= hashes
    for one in history:
        edited = {name for name, hashes in one.hashes.items() if not hashes & latest[name]}
        if edited and edited.isdisjoint(one.versions):
            paths = map(os.path.normpath, trials.data_files(one.configuration).values())
            yield one, {*paths, *one.versions}
        else:
            yield one, edited & one.versions.keys()


def _with(one: Configuration, settings: Mapping[str, object]) -> Configuration:
    return dataclasses.replace(one, settings={**one.settings, **settings})


def _requests(folder: Folder) -> Iterator[_Request]:
    typed = {*folder.named, "variant", "algorithm", "env"}
    for key, one in folder.configurations.items():
        if "inputs" not in one.settings:
            continue
        try:
            codes = {name: folder.restored(code) for name, code in trials.functions(one).items()}
        except FolderError:  # MLflow keeps no large input.
            continue
        functions = {
            k: trials.fingerprint(trials.with_effective_code(code)) for k, code in codes.items()
        }
        files = trials.data_files(one)
        for number, asked in folder.requests(key):
            named = _with(one, {k: asked[k] for k in asked.keys() & {*functions, *files}})
            names = {k: os.path.normpath(str(named.settings.get(k))) for k in (*functions, *files)}
            versions = {names[k]: frozenset({version}) for k, version in functions.items()}
            for path, content in one.read:
                versions[path] = versions.get(path, frozenset()) | {content}
            for k in files:
                if content := asked.get(trials.hash_key(k), ""):
                    # An edit that leaves the table or the map as it was makes no new version.
                    versions[names[k]] = frozenset({content, one.settings["inputs"]})
            settings = {**one.settings, **names, "inputs": None}
            plain = {k: v for k, v in settings.items() if not k.startswith(OWN)}
            choices = {k: v for k, v in settings.items() if k in typed or k.startswith("env.")}
            yield _Request(
                number, named, versions, *map(trials.fingerprint, (plain, choices | names))
            )
